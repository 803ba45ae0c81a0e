//! The manual against the tree: its links, its error codes, its settings and its length.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use regex::Regex;

const PRODUCT_FOLDERS: [&str; 4] = ["config", "crates", "supervisor", "workers"];
const MAX_MANUAL_WORDS: usize = 18_000;

#[test]
fn every_relative_link_and_anchor_resolves() {
    let link = Regex::new(r"\]\(([^)\s]+)\)").unwrap();
    let pages = files(&root(), "md");
    assert!(pages.contains(&root().join("README.md")));

    let mut broken = Vec::new();
    for page in &pages {
        for target in captured(&link, &prose(page)).iter().filter(|it| !it.contains(':')) {
            let (path, anchor) = target.split_once('#').unwrap_or((target, ""));
            let file = if path.is_empty() { page.clone() } else { page.with_file_name(path) };
            if !file.exists() || !(anchor.is_empty() || anchors(&file).contains(anchor)) {
                broken.push(format!("{}: {target}", page.strip_prefix(root()).unwrap().display()));
            }
        }
    }
    assert!(broken.is_empty(), "broken links: {broken:#?}");
}

#[test]
fn errors_md_has_a_row_for_each_code_and_no_other() {
    let declaration = Regex::new(r#"\bCode::new\(\s*"(\w+)""#).unwrap();
    let shared = Regex::new(r#"\bSelf::new\(\s*"(\w+)""#).unwrap();
    let mut declared = captured(&shared, &read(&root().join("crates/domain/src/failure.rs")));
    for file in PRODUCT_FOLDERS.iter().flat_map(|folder| files(&root().join(folder), "rs")) {
        declared.extend(captured(&declaration, &read(&file)));
    }

    let documented = rows("errors.md", "Code").into_keys().collect();
    assert_same("errors.md", &declared, &documented);
}

#[test]
fn settings_md_has_a_row_for_each_key_with_its_default() {
    // Every key is commented out: a default with `#`, and an example with `##`.
    let setting = Regex::new(r#"^#+ +(\w+) = ("[^"]*"|\S+)"#).unwrap();
    let (mut table, mut template) = ("", BTreeMap::new());
    let text = read(&root().join("config/settings.toml"));
    for line in text.lines() {
        if let Some(name) = line.strip_prefix('[') {
            table = name.trim_end_matches(']');
        } else if let Some(found) = setting.captures(line) {
            template.insert(format!("{table}.{}", &found[1]), format!("`{}`", &found[2]));
        }
    }

    let documented = rows("settings.md", "Key");
    let keys = |rows: &BTreeMap<String, String>| rows.keys().cloned().collect();
    assert_same("settings.md", &keys(&template), &keys(&documented));
    // A default that is not a value, such as "None", is given in words.
    for (key, default) in documented.iter().filter(|(_, default)| default.starts_with('`')) {
        assert_eq!(default, &template[key], "the default of {key}");
    }
}

#[test]
fn the_manual_stays_within_its_word_limit() {
    let mut pages = files(&root().join("docs"), "md");
    // These two tables grow with the tools and the codes.
    pages.retain(|page| !page.ends_with("docs/tools.md") && !page.ends_with("docs/errors.md"));
    pages.extend(["README.md", "SECURITY.md", "CONTRIBUTING.md"].map(|name| root().join(name)));

    let words: BTreeMap<_, _> =
        pages.iter().map(|page| (page, read(page).split_whitespace().count())).collect();
    let total: usize = words.values().sum();
    assert!(total <= MAX_MANUAL_WORDS, "{total} words, over {MAX_MANUAL_WORDS}: {words:#?}");
}

fn assert_same(page: &str, in_source: &BTreeSet<String>, on_page: &BTreeSet<String>) {
    let (missing, stale) = (in_source - on_page, on_page - in_source);
    assert!(missing.is_empty() && stale.is_empty(), "{page} lacks {missing:?}, and has {stale:?}");
}

/// In the tables whose first column has this title: each name in that column, with the next cell.
/// Where that cell is a list of values, each name gets its own.
fn rows(page: &str, title: &str) -> BTreeMap<String, String> {
    let name = Regex::new("`([^`]+)`").unwrap();
    let text = prose(&root().join("docs").join(page));
    let tables = text.split("\n\n").filter(|block| block.starts_with(&format!("| {title} |")));
    let mut rows = BTreeMap::new();
    for row in tables.flat_map(str::lines) {
        let cells: Vec<_> = row.split('|').map(str::trim).collect();
        let values: Vec<_> = name.find_iter(cells[2]).map(|found| found.as_str()).collect();
        for (place, found) in name.captures_iter(cells[1]).enumerate() {
            let own = values.get(place).filter(|_| cells[2].starts_with('`'));
            rows.insert(found[1].to_owned(), own.copied().unwrap_or(cells[2]).to_owned());
        }
    }
    rows
}

/// The anchors that GitHub makes of a page's headings.
fn anchors(page: &Path) -> BTreeSet<String> {
    let headings = captured(&Regex::new(r"(?m)^#+ (.+)$").unwrap(), &prose(page));
    let is_dropped = |c: char| !c.is_alphanumeric() && !" -_".contains(c);
    headings.iter().map(|it| it.to_lowercase().replace(is_dropped, "").replace(' ', "-")).collect()
}

/// A page without its fenced code.
fn prose(page: &Path) -> String {
    read(page).split("\n```").step_by(2).collect()
}

fn captured(pattern: &Regex, text: &str) -> BTreeSet<String> {
    pattern.captures_iter(text).map(|found| found[1].to_owned()).collect()
}

/// Leaves out symbolic links, and the folders that tools fill.
fn files(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let mut found = Vec::new();
    for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
        let (path, kind) = (entry.path(), entry.file_type().unwrap());
        let name = entry.file_name().to_string_lossy().into_owned();
        if kind.is_dir() && !name.starts_with('.') && name != "target" && name != "node_modules" {
            found.extend(files(&path, extension));
        } else if kind.is_file() && path.extension().is_some_and(|it| it == extension) {
            found.push(path);
        }
    }
    found
}

fn read(file: &Path) -> String {
    let text = fs::read_to_string(file);
    text.unwrap_or_else(|error| panic!("{}: {error}", file.display())).replace("\r\n", "\n")
}

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap().to_owned()
}
