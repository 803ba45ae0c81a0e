//! Reading a TOML file that a person edits, with errors that name the line.

use std::io::ErrorKind;
use std::ops::Range;
use std::path::{Path, PathBuf};

use domain::{Code, Failure, Result};
use platform::files;
use serde::de::DeserializeOwned;
use toml::Spanned;
use toml::de::{DeTable, DeValue, Deserializer, ValueDeserializer};

pub struct Source {
    pub path: PathBuf,
    pub text: String,
}

impl Source {
    /// A file that is not there reads as empty.
    pub fn read(path: &Path) -> Result<Self> {
        let bytes = match std::fs::read(path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Vec::new(),
            read => read.map_err(|error| files::failure("read", path, &error))?,
        };
        let text = domain::text::decode(&bytes).ok_or_else(|| {
            Code::INVALID_CONFIG
                .because(format!("{} is not UTF-8 text. Save it as UTF-8.", path.display()))
        })?;
        Ok(Self { path: path.to_owned(), text })
    }

    /// Lays the file over `defaults`, table by table.
    pub(crate) fn parse_over<T: DeserializeOwned>(
        &self,
        defaults: &str,
        newest_version: u32,
    ) -> Result<T> {
        let mut merged = DeTable::parse(defaults).map_err(Failure::internal)?;
        lay_over(merged.get_mut(), self.tables(newest_version)?);
        // The defaults are valid, so any error's position lies in the owner's text.
        T::deserialize(Deserializer::from(merged)).map_err(|error| self.locate(&error))
    }

    /// All but `version`. A file without one is of version 1.
    pub(crate) fn tables(&self, newest_version: u32) -> Result<DeTable<'_>> {
        let mut own = DeTable::parse(&self.text).map_err(|error| self.locate(&error))?.into_inner();
        if let Some(version) = own.remove("version") {
            let number =
                version.get_ref().as_integer().and_then(|number| number.as_str().parse().ok());
            match number {
                Some(number) if number > newest_version => {
                    return Err(platform::stored::newer_format(&self.path, number));
                }
                Some(1..) => {}
                _ => {
                    return Err(self.failure(
                        Some(version.span()),
                        &format!("expected version = {newest_version}"),
                    ));
                }
            }
        }
        Ok(own)
    }

    pub(crate) fn check_names(&self, tables: &DeTable, known: &[&str]) -> Result<()> {
        let Some(name) = tables.keys().find(|name| !known.contains(&name.get_ref().as_ref()))
        else {
            return Ok(());
        };
        let problem =
            format!("unknown field `{}`, expected one of `{}`", name.get_ref(), known.join("`, `"));
        Err(self.failure(Some(name.span()), &problem))
    }

    pub(crate) fn locate(&self, error: &toml::de::Error) -> Failure {
        self.failure(error.span(), error.message())
    }

    fn failure(&self, span: Option<Range<usize>>, problem: &str) -> Failure {
        let before = span.and_then(|span| self.text.get(..span.start));
        let line = before.map(|before| format!(", line {}", before.matches('\n').count() + 1));
        Code::INVALID_CONFIG.because(format!(
            "{}{}: {}.",
            self.path.display(),
            line.unwrap_or_default(),
            problem.trim()
        ))
    }
}

pub(crate) fn take<T: DeserializeOwned>(
    tables: &mut DeTable,
    name: &str,
) -> Result<T, toml::de::Error> {
    let empty = || Spanned::new(0..0, DeValue::Table(DeTable::new()));
    T::deserialize(ValueDeserializer::from(tables.remove(name).unwrap_or_else(empty)))
}

fn lay_over<'t>(base: &mut DeTable<'t>, own: DeTable<'t>) {
    for (key, value) in own {
        let (span, value) = (value.span(), value.into_inner());
        match (base.get_mut(key.get_ref().as_ref()).map(Spanned::get_mut), value) {
            (Some(DeValue::Table(base)), DeValue::Table(own)) => lay_over(base, own),
            (_, value) => drop(base.insert(key, Spanned::new(span, value))),
        }
    }
}
