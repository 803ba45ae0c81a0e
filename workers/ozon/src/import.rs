//! `config import`: the JSON settings of ozon-mcp, written into ours.

use std::path::{Path, PathBuf};

use config::{Settings, Source, TEMPLATE};
use domain::{Code, Failure, Result};
use platform::{Home, files};
use serde::Serialize;
use serde_json::{Map, Value as Json};
use toml_edit::{DocumentMut, Item, Table, TableLike, Value};

use crate::settings::SECTION;

const FOLDER: &str = "~/.config/ozon-mcp";
const SETTINGS_FILE: &str = "settings.json";
const PREFERENCES_FILE: &str = "preferences.json";
const KEY_FILE: &str = "provider.key";

#[derive(Clone, Copy)]
enum Form {
    Same,
    Milliseconds,
    /// A name to find on PATH, or a path.
    Program,
    Path,
    /// A switch that stands for one of Chrome's flags.
    Flag(&'static str),
}

const CARRIED: [(&str, &str, Form); 18] = [
    ("provider.baseURL", "model.base_url", Form::Same),
    ("provider.keyFile", "model.key_file", Form::Path),
    ("provider.timeoutMs", "model.request_seconds", Form::Milliseconds),
    ("models.browserAgent.model", "model.browser_agent.model", Form::Same),
    ("models.browserAgent.reasoningEffort", "model.browser_agent.reasoning_effort", Form::Same),
    ("models.mediaAnalysis.model", "model.media_analysis.model", Form::Same),
    ("models.mediaAnalysis.reasoningEffort", "model.media_analysis.reasoning_effort", Form::Same),
    ("browser.executable", "browser.executable", Form::Program),
    ("browser.disableQuic", "browser.extra_args", Form::Flag("--disable-quic")),
    ("browser.viewportWidth", "browser.window_width", Form::Same),
    ("browser.viewportHeight", "browser.window_height", Form::Same),
    ("browser.navigationTimeoutMs", "ozon.page_seconds", Form::Milliseconds),
    ("agent.timeoutMs", "ozon.operation_seconds", Form::Milliseconds),
    ("agent.maxSteps", "model.max_steps", Form::Same),
    ("agent.snapshotMaxChars", "model.snapshot_max_chars", Form::Same),
    ("consumer.payment", "ozon.preferences.payment", Form::Same),
    ("consumer.deliveryMethod", "ozon.preferences.delivery_method", Form::Same),
    ("consumer.pickupPoint", "ozon.preferences.pickup_point", Form::Same),
];

/// Our key and value for one of the older files' values, or why it is left behind.
type Fate = Result<(&'static str, Value), String>;

/// It names settings, and never shows a value that it left behind.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Imported {
    pub settings_file: PathBuf,
    pub read: Vec<PathBuf>,
    pub carried: Vec<Carried>,
    pub not_carried: Vec<Left>,
}

#[derive(Debug, Serialize)]
pub struct Carried {
    pub from: String,
    pub to: &'static str,
    /// As TOML.
    pub value: String,
}

#[derive(Debug, Serialize)]
pub struct Left {
    pub from: String,
    pub reason: String,
}

/// Takes a file or its folder. Our file keeps its comments and every value that it already has.
pub fn import(home: &Home, from: Option<&Path>) -> Result<Imported> {
    let read = sources(from)?;
    let settings_file = home.settings_file().to_owned();
    let mut own = Source::read(&settings_file)?;
    Settings::parse(&own, &[SECTION])?;
    let text = if settings_file.exists() { &own.text } else { TEMPLATE };
    let has_crlf = text.contains("\r\n");
    let mut document: DocumentMut = text.parse().map_err(Failure::internal)?;

    let (mut carried, mut not_carried) = (Vec::new(), Vec::new());
    for (from, fate) in entries(&read)? {
        match fate {
            Ok((to, value)) if add(document.as_table_mut(), to, value.clone()) => {
                carried.push(Carried { from, to, value: value.to_string() });
            }
            Ok((to, _)) => {
                let reason = format!("{to} is already set, and was kept");
                not_carried.push(Left { from, reason });
            }
            Err(reason) => not_carried.push(Left { from, reason }),
        }
    }

    if !carried.is_empty() {
        let text = document.to_string().replace("\r\n", "\n");
        own.text = if has_crlf { text.replace('\n', "\r\n") } else { text };
        Settings::parse(&own, &[SECTION])?;
        // A link to the file, as from a folder of dotfiles, stays a link.
        let target = files::real_path(&settings_file).ok();
        let folder = settings_file.parent().filter(|_| target.is_none());
        (folder.map_or(Ok(()), files::create_private_dir))
            .and_then(|()| {
                files::write_private(target.as_ref().unwrap_or(&settings_file), own.text.as_bytes())
            })
            .map_err(|error| files::failure("write", &settings_file, &error))?;
    }
    Ok(Imported { settings_file, read, carried, not_carried })
}

/// The files that exist, in the order in which they apply.
fn sources(from: Option<&Path>) -> Result<Vec<PathBuf>> {
    let given = files::expand_tilde(from.unwrap_or(Path::new(FOLDER)));
    let path = std::path::absolute(&given).map_err(|it| files::failure("read", &given, &it))?;
    let settings = if path.is_dir() { path.join(SETTINGS_FILE) } else { path.clone() };
    // That server kept its preferences in its usual folder wherever its settings were.
    let usual = from.is_none().then(|| given.join(PREFERENCES_FILE));
    let mut places = std::iter::once(settings.with_file_name(PREFERENCES_FILE)).chain(usual);
    let mut found = Vec::from_iter(places.find(|file| file.exists()));
    found.extend(Some(settings).filter(|file| file.exists()));
    found.dedup();
    if found.is_empty() || (from.is_some() && !path.exists()) {
        return Err(Code::INVALID_REQUEST.because(format!(
            "There are no settings at {}. Name ozon-mcp's settings.json, or its folder.",
            path.display()
        )));
    }
    Ok(found)
}

/// False when the key has a value already.
fn add(table: &mut dyn TableLike, key: &str, value: Value) -> bool {
    let Some((name, rest)) = key.split_once('.') else {
        return !table.contains_key(key) && table.insert(key, Item::Value(value)).is_none();
    };
    if !table.contains_key(name) {
        let mut inner = Table::new();
        inner.set_implicit(true);
        table.insert(name, Item::Table(inner));
    }
    let inner = table.get_mut(name).and_then(Item::as_table_like_mut);
    inner.is_some_and(|inner| add(inner, rest, value))
}

/// A later file's value replaces an earlier one's.
fn entries(files: &[PathBuf]) -> Result<Vec<(String, Fate)>> {
    let mut entries: Vec<(String, Fate)> = Vec::new();
    for file in files {
        let mut values = Vec::new();
        flatten("", read(file)?, &mut values);
        for (name, value) in values {
            // preferences.json holds the `consumer` keys without their table.
            let as_preference = format!("consumer.{name}");
            let is_preference = CARRIED.iter().any(|(known, ..)| *known == as_preference);
            let name = if is_preference { as_preference } else { name };
            entries.retain(|(earlier, _)| *earlier != name);
            entries.push((name.clone(), fate(&name, &value, file)));
        }
    }
    // Where that server looked for the key when no setting named it.
    let key_file = files.iter().map(|file| file.with_file_name(KEY_FILE)).find(|it| it.is_file());
    let name = "provider.keyFile";
    if let Some(file) = key_file.filter(|_| entries.iter().all(|(it, _)| it != name)) {
        entries.push((name.into(), fate(name, &KEY_FILE.into(), &file)));
    }
    Ok(entries)
}

fn read(file: &Path) -> Result<Map<String, Json>> {
    serde_json::from_str(&Source::read(file)?.text).map_err(|error| {
        // serde quotes a value of the wrong type, and a file given by mistake could be the key.
        let problem =
            if error.is_data() { "it is not an object".into() } else { error.to_string() };
        Code::INVALID_CONFIG
            .because(format!("{} is not ozon-mcp's JSON settings: {problem}.", file.display()))
    })
}

fn flatten(prefix: &str, table: Map<String, Json>, values: &mut Vec<(String, Json)>) {
    for (key, value) in table {
        let name = format!("{prefix}{}", domain::text::clean(&key));
        match value {
            Json::Object(table) => flatten(&format!("{name}."), table, values),
            value => values.push((name, value)),
        }
    }
}

fn fate(name: &str, value: &Json, file: &Path) -> Fate {
    let Some((_, key, form)) = CARRIED.iter().find(|(known, ..)| *known == name) else {
        return Err(String::from(match name {
            "browser.profileDir" | "browser.connectionFile" => {
                "shopsteward has a Chrome profile of its own: run `shopsteward login`"
            }
            "agent.defaultLimit" | "agent.maxLimit" => "a search gives 5 results, or up to 30",
            "adapter.maxSteps" => "known pages are read without a model",
            "priceBasis" | "consumer.priceBasis" => "prices are always those of the Ozon Card",
            _ => "it is not a setting of ozon-mcp",
        }));
    };
    // JavaScript does not tell 90000 from 90000.0.
    let whole = value.as_f64().and_then(|number| number.to_string().parse::<u32>().ok());
    let value: Value = match (form, value, whole) {
        (_, Json::Null, _) | (Form::Flag(_), Json::Bool(false), _) => {
            return Err("it is not set".into());
        }
        (Form::Same, Json::String(text), _) => domain::text::clean(text).into(),
        (Form::Program, Json::String(program), _) => program.into(),
        (Form::Same, _, Some(number)) => i64::from(number).into(),
        (Form::Milliseconds, _, Some(number)) => i64::from(number.div_ceil(1000)).into(),
        (Form::Path, Json::String(path), _) if path.starts_with('~') => path.into(),
        (Form::Path, Json::String(path), _) => {
            file.parent().unwrap_or(file).join(path).display().to_string().into()
        }
        (Form::Flag(flag), Json::Bool(true), _) => std::iter::once(*flag).collect(),
        (Form::Same, ..) => return Err("expected text or a whole number".into()),
        (Form::Milliseconds, ..) => return Err("expected a whole number".into()),
        (Form::Path | Form::Program, ..) => return Err("expected a path".into()),
        (Form::Flag(_), ..) => return Err("expected true or false".into()),
    };
    Settings::check(&format!("{key} = {value}"), &[SECTION])?;
    Ok((key, value))
}
