//! A profile's two latest copies of its cookies, sealed for the owner.

use std::path::{Path, PathBuf};

use domain::{Code, Failure, Result, Timestamp};
use gate::{Owner, Sealed, SealingKey};
use parking_lot::Mutex;
use platform::files;
use platform::stored::Stored;
use serde::{Deserialize, Serialize};

use crate::{Chrome, Cookie};

/// So that sealing a file anew cannot undo a save.
static WRITING: Mutex<()> = Mutex::new(());

pub struct LoginBackup {
    folder: PathBuf,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct File {
    saved_at: Option<Timestamp>,
    sealed: Sealed,
}

impl Stored for File {
    const VERSION: u32 = 2;
}

/// What is sealed. In format 1 it was the whole file.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Content {
    saved_at: Timestamp,
    cookies: Vec<Cookie>,
}

impl LoginBackup {
    pub fn of(profile_dir: &Path) -> Self {
        Self { folder: Chrome::login_backup_dir(profile_dir) }
    }

    pub fn exists(&self) -> bool {
        self.folder.exists()
    }

    pub fn latest(&self) -> PathBuf {
        self.folder.join("storage-state.json")
    }

    pub fn previous(&self) -> PathBuf {
        self.folder.join("storage-state.previous.json")
    }

    pub fn saved_at(&self) -> Option<Timestamp> {
        File::load(&self.latest()).ok()??.saved_at
    }

    pub fn save(&self, key: SealingKey, cookies: Vec<Cookie>, saved_at: Timestamp) -> Result<()> {
        files::create_folder(&self.folder)?;
        self.seal_anew(Some(key), None)?;
        let _writing = WRITING.lock();
        let (held, _) =
            (File::load_if_sound(&self.latest())?, File::load_if_sound(&self.previous())?);
        // A damaged copy does not push out a good one.
        if let Some(held) = held.filter(|held| held.saved_at.is_some()) {
            held.save(&self.previous())?;
        }
        let plain =
            serde_json::to_vec(&Content { saved_at, cookies }).map_err(Failure::internal)?;
        File { saved_at: Some(saved_at), sealed: key.seal(&plain)? }.save(&self.latest())
    }

    /// The cookies in one of the two files, and when they were saved.
    pub fn open(file: &Path, owner: &Owner) -> Result<(Vec<Cookie>, Timestamp)> {
        let name = file.display();
        if !file.exists() {
            return Err(Code::INVALID_REQUEST.because(format!("There is no backup {name}.")));
        }
        let plain = File::load_if_sound(file)?.and_then(|file| file.sealed.open(Some(owner)));
        let content = plain.and_then(|plain| serde_json::from_slice::<Content>(&plain).ok());
        content.map(|it| (it.cookies, it.saved_at)).ok_or_else(|| {
            Code::STORAGE_ERROR.because(format!(
                "{name} is damaged, or was sealed with a key that this ledger does not have. Sign in again."
            ))
        })
    }

    /// Seals to `key` whatever here is plain, even a file that was cut short, and whatever opens with
    /// a lesser key. A file that fails does not keep the others plain.
    pub fn seal_anew(&self, key: Option<SealingKey>, owner: Option<&Owner>) -> Result<()> {
        let _writing = WRITING.lock();
        let entries = std::fs::read_dir(&self.folder).into_iter().flatten().flatten();
        let found: Vec<_> =
            entries.map(|entry| entry.path()).filter(|path| path.is_file()).collect();
        let outcomes: Vec<_> = found.iter().map(|file| seal_anew(file, key, owner)).collect();
        outcomes.into_iter().collect()
    }
}

fn seal_anew(file: &Path, key: Option<SealingKey>, owner: Option<&Owner>) -> Result<()> {
    let Some(File { saved_at, sealed }) = File::load_if_sound(file)? else {
        let plain = std::fs::read(file).map_err(|error| files::failure("read", file, &error))?;
        let saved_at = serde_json::from_slice::<Content>(&plain).ok().map(|it| it.saved_at);
        let sealed = match key {
            Some(key) => key.seal(&plain)?,
            None => Sealed::until_there_is_an_owner(&plain)?,
        };
        return File { saved_at, sealed }.save(file);
    };
    let Some(key) = key.filter(|key| !sealed.is_for(*key)) else { return Ok(()) };
    let Some(plain) = sealed.open(owner) else { return Ok(()) };
    File { saved_at, sealed: key.seal(&plain)? }.save(file)
}
