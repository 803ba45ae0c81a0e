//! A keeper's claim on its folder, and what it says there of its Chrome.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use domain::ProfileId;
use platform::stored::Stored;
use platform::{files, socket};
use serde::{Deserialize, Serialize};

use crate::Connection;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Standing {
    /// What the settings asked for when Chrome started.
    pub chosen: Connection,
    /// The pipe, where consent was chosen and cannot be had.
    pub connection: Connection,
    pub awaits_consent: bool,
}

impl Stored for Standing {}

impl Standing {
    /// What to try when a site blocks this profile, if its connection may be the cause.
    pub fn advice_when_blocked(&self, profile: &ProfileId) -> Option<String> {
        let remedy = if self.chosen == Connection::Consent {
            "Consent mode avoids that, but needs a window and Chrome 144 or later.".to_owned()
        } else {
            format!(
                "If the block stays, the owner can switch it to consent mode: set \
                 `profile_connections = {{ {profile} = \"consent\" }}` under [browser] in the settings."
            )
        };
        (self.connection == Connection::Pipe).then(|| {
            format!("This profile's Chrome is on the pipe, so sites see that a program drives it. {remedy}")
        })
    }
}

/// `None` unless a keeper runs on this folder and has started its Chrome.
pub fn standing(folder: &Path) -> Option<Standing> {
    let standing = Standing::load(&standing_file(folder)).ok()??;
    File::open(lock_file(folder)).ok()?.try_lock_shared().err().map(|_| standing)
}

/// Being the folder's one keeper.
pub(super) struct FolderClaim {
    folder: PathBuf,
    pub socket: socket::Listener,
}

impl FolderClaim {
    /// `None` when another keeper has it.
    pub fn take(folder: &Path) -> io::Result<Option<Self>> {
        let Some(lock) = files::try_lock(&lock_file(folder))? else { return Ok(None) };
        files::or_absent(std::fs::remove_file(standing_file(folder)))?;
        let socket = socket::Listener::bind(folder, super::SOCKET, lock)?;
        Ok(Some(Self { folder: folder.to_owned(), socket }))
    }

    /// A full disk must not cost the connection, so a failure is let pass.
    pub fn publish(&self, standing: Standing) {
        drop(standing.save(&standing_file(&self.folder)));
    }

    pub fn is_deleted(&self) -> bool {
        lock_file(&self.folder).try_exists().is_ok_and(|exists| !exists)
    }
}

impl Drop for FolderClaim {
    fn drop(&mut self) {
        drop(std::fs::remove_file(standing_file(&self.folder)));
    }
}

fn standing_file(folder: &Path) -> PathBuf {
    folder.join("keeper.json")
}

fn lock_file(folder: &Path) -> PathBuf {
    folder.join("keeper.lock")
}
