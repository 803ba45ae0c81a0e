//! Imports between the modules of the sandbox and of the chaos suites run one way.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

const CRATES: [&str; 3] = ["crates/sandbox", "chaos/simulation", "chaos/suite"];

/// The text of each file, by its module's path. The root's path is empty.
type Sources = BTreeMap<Vec<String>, String>;

#[test]
fn no_modules_import_each_other() {
    for folder in CRATES {
        let mut sources = Sources::new();
        let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(folder).join("src");
        read(&root, &[], &mut sources);
        assert!(imports(&sources).len() > 20, "the imports of {folder} were not found");
        assert_eq!(circular(imports(&sources)), [""; 0], "in {folder}");
    }
}

#[test]
fn a_circle_is_found_through_a_folder_and_through_a_parent() {
    let found = |files: &[(&str, &str)]| {
        let path = |name: &str| name.split('/').map(str::to_owned).collect();
        let sources = files.iter().map(|(name, text)| (path(name), (*text).to_owned()));
        circular(imports(&sources.collect()))
    };
    let (a, b) = (("a", "use crate::{c, b::{self, B}};"), ("b", "inner::run()"));
    assert_eq!(found(&[a, b, ("b/inner", ""), ("c", "")]), [""; 0]);
    assert_eq!(found(&[a, b, ("b/inner", "crate::a::run()")]), ["a -> b", "b -> a"]);
    assert_eq!(found(&[b, ("b/inner", "use super::B;")]).len(), 2);
}

fn read(folder: &Path, parent: &[String], sources: &mut Sources) {
    for entry in std::fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        let name = path.file_stem().unwrap().to_str().unwrap().to_owned();
        let is_root = parent.is_empty() && (name == "lib" || name == "main");
        let module = if is_root { Vec::new() } else { [parent, &[name]].concat() };
        if path.is_dir() {
            read(&path, &module, sources);
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            let text = std::fs::read_to_string(path).unwrap();
            let code = text.split("#[cfg(test)]").next().unwrap().lines();
            let code = code.filter(|line| !line.trim_start().starts_with("//"));
            sources.entry(module).or_default().extend(code.flat_map(|line| [line, "\n"]));
        }
    }
}

/// Each import is taken where the two paths part, so a folder counts as one module from outside.
fn imports(sources: &Sources) -> BTreeSet<(String, String)> {
    let mut imports = BTreeSet::new();
    for (from, text) in sources {
        for path in paths(text) {
            let mut to = from.clone();
            for name in path {
                match name {
                    "crate" => to.clear(),
                    "super" => drop(to.pop()),
                    "self" => {}
                    _ if sources.contains_key(&[&to[..], &[name.to_owned()]].concat()) => {
                        to.push(name.to_owned());
                    }
                    _ => break,
                }
            }
            let shared = from.iter().zip(&to).take_while(|(one, other)| one == other).count();
            let name = |module: &[String]| match module.get(..=shared) {
                Some(child) => child.join("::"),
                None => format!("{}::self", module.join("::")),
            };
            imports.extend((to != *from).then(|| (name(from), name(&to))));
        }
    }
    imports
}

/// Every path of several names, with `a::{b, c}` as `a::b` and `a::c`.
fn paths(text: &str) -> Vec<Vec<&str>> {
    let tokens = regex::Regex::new(r"::\{|::\w+|\w+|\}").unwrap();
    let (mut paths, mut groups) = (Vec::<Vec<&str>>::new(), Vec::new());
    for token in tokens.find_iter(text).map(|token| token.as_str()) {
        match token.strip_prefix("::") {
            Some("{") => groups.extend(paths.pop()),
            Some(name) => paths.last_mut().unwrap().push(name),
            None if token == "}" => drop(groups.pop()),
            None => paths.push([groups.last().map_or(&[][..], Vec::as_slice), &[token]].concat()),
        }
    }
    paths.retain(|path| path.len() > 1);
    paths
}

/// The imports that are left once those with a loose end have been taken away.
fn circular(mut imports: BTreeSet<(String, String)>) -> Vec<String> {
    loop {
        let (importers, imported): (BTreeSet<_>, BTreeSet<_>) = imports.iter().cloned().unzip();
        let before = imports.len();
        imports.retain(|(from, to)| imported.contains(from) && importers.contains(to));
        if imports.len() == before {
            return imports.iter().map(|(from, to)| format!("{from} -> {to}")).collect();
        }
    }
}
