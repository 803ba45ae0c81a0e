//! The settings file, its defaults and the site packs.
//!
//! [`Settings`] is the file as one call sees it: the tables that all workers share, and each worker's
//! own, which it declares as a [`Section`]. A [`PackSource`] lays the owner's override over one of the
//! built-in [`packs`]. Both are read through [`Source`], so a mistake always names its line.

mod daemon;
pub mod origin;
pub mod packs;
mod policy;
mod source;

use std::any::Any;
use std::fmt::Debug;
use std::path::PathBuf;
use std::sync::Arc;

use domain::{Code, Result};
use platform::{Home, files};
use serde::de::DeserializeOwned;
use toml::de::{DeTable, Error};

pub use crate::daemon::DaemonSettings;
pub use crate::packs::PackSource;
pub use crate::policy::{Closing, Seconds, SitePolicy};
pub use crate::source::Source;
use crate::source::take;

const VERSION: u32 = 1;
/// The settings file with every default, commented.
pub const TEMPLATE: &str = include_str!("../settings.toml");
const SHARED_TABLES: [&str; 4] = ["browser", "daemon", "gate", "model"];

trait AnyTable: Any + Debug + Send + Sync {}
impl<T: Any + Debug + Send + Sync> AnyTable for T {}
type Table = Arc<dyn AnyTable>;

#[derive(Clone, Debug, Default)]
pub struct Settings {
    pub browser: browser::Settings,
    pub daemon: DaemonSettings,
    pub gate: gate::Settings,
    pub model: model::Settings,
    of_workers: Vec<Table>,
    packs_dir: PathBuf,
}

/// A table of the settings file that belongs to one worker. A file without it gives an empty table.
#[derive(Clone, Copy)]
pub struct Section {
    name: &'static str,
    take: fn(&mut DeTable, &str) -> Result<Table, Error>,
}

impl Section {
    pub const fn of<T: DeserializeOwned + Any + Debug + Send + Sync>(name: &'static str) -> Self {
        Self { name, take: |tables, name| Ok(Arc::new(take::<T>(tables, name)?)) }
    }
}

impl Settings {
    /// The shared tables alone. With no settings file, the defaults.
    pub fn load(home: &Home) -> Result<Self> {
        Self::load_with(home, &[])
    }

    /// The shared tables and these. Any other is passed over.
    pub fn load_with(home: &Home, sections: &[Section]) -> Result<Self> {
        Self::parse(&Source::read(home.settings_file())?, sections)
    }

    /// Given every worker's sections, it refuses a table that nobody owns.
    pub fn load_whole(home: &Home, sections: &[Section]) -> Result<Self> {
        let source = Source::read(home.settings_file())?;
        let known: Vec<_> =
            SHARED_TABLES.into_iter().chain(sections.iter().map(|it| it.name)).collect();
        let tables = source.tables(VERSION)?;
        source.check_names(&tables, &known)?;
        Self::of_file(&source, tables, sections)
    }

    pub fn parse(source: &Source, sections: &[Section]) -> Result<Self> {
        Self::of_file(source, source.tables(VERSION)?, sections)
    }

    fn of_file(source: &Source, mut tables: DeTable, sections: &[Section]) -> Result<Self> {
        let settings = Self::from_tables(&mut tables, sections).map_err(|it| source.locate(&it))?;
        Ok(Self { packs_dir: source.path.with_file_name("packs"), ..settings })
    }

    /// Says what is wrong with settings that are in no file yet.
    pub fn check(text: &str, sections: &[Section]) -> Result<(), String> {
        let checked =
            DeTable::parse(text).and_then(|mut it| Self::from_tables(it.get_mut(), sections));
        checked.map(drop).map_err(|error| error.message().trim().to_owned())
    }

    fn from_tables(tables: &mut DeTable, sections: &[Section]) -> Result<Self, Error> {
        Ok(Self {
            browser: take(tables, "browser")?,
            daemon: take(tables, "daemon")?,
            gate: take(tables, "gate")?,
            model: take(tables, "model")?,
            of_workers: (sections.iter())
                .map(|section| (section.take)(tables, section.name))
                .collect::<Result<_, _>>()?,
            packs_dir: PathBuf::new(),
        })
    }

    /// A worker's own table. Asking for one that was not loaded is a bug, and defaults in its place
    /// would point a sandbox home at the real site.
    pub fn of<T: 'static>(&self) -> &T {
        let found = self.of_workers.iter().find_map(|table| (&**table as &dyn Any).downcast_ref());
        found.expect("a worker declares the sections that it reads")
    }

    /// Writes the commented settings file. It never replaces one.
    pub fn init(home: &Home) -> Result<()> {
        let file = home.settings_file();
        if file.exists() {
            return Err(Code::new("config_exists")
                .because(format!("{} already exists. Edit it.", file.display())));
        }
        file.parent().map_or(Ok(()), files::create_folder)?;
        files::write_private(file, TEMPLATE.as_bytes())
            .map_err(|error| files::failure("write", file, &error))
    }
}

/// The file that `shopsteward sandbox` leaves in its home.
pub fn sandbox_marker(home: &Home) -> PathBuf {
    home.state_dir().join("sandbox.json")
}
