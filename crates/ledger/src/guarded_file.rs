//! Decides when redb's writes reach the file.
//!
//! redb writes when it opens and when it closes. Neither may touch a file that we refuse, or one
//! that someone else has put in our ledger's place.

use std::io::{self, ErrorKind};
use std::ops::Bound;
use std::sync::Arc;

use parking_lot::Mutex;
use redb::{BackendError, StorageBackend};

type Result<T = ()> = std::result::Result<T, BackendError>;

/// Holds writes in memory until they are allowed, and refuses everything once it is given up.
#[derive(Clone, Debug)]
pub(crate) struct GuardedFile {
    file: Arc<dyn StorageBackend>,
    mode: Arc<Mutex<Mode>>,
}

#[derive(Debug)]
enum Mode {
    Holding(Vec<Change>),
    Writing,
    GivenUp,
}

#[derive(Debug)]
enum Change {
    Write(u64, Vec<u8>),
    Resize(u64),
    Sync,
}

impl GuardedFile {
    pub fn holding_writes(file: Box<dyn StorageBackend>) -> Self {
        Self { file: file.into(), mode: Arc::new(Mutex::new(Mode::Holding(Vec::new()))) }
    }

    /// Lets through what was held, in its order and with its syncs.
    pub fn allow_writes(&self) -> Result {
        let mut mode = self.mode.lock();
        if let Mode::Holding(changes) = std::mem::replace(&mut *mode, Mode::GivenUp) {
            for change in changes {
                match change {
                    Change::Write(offset, data) => self.file.write(offset, &data)?,
                    Change::Resize(length) => self.file.set_len(length)?,
                    Change::Sync => self.file.sync_data()?,
                }
            }
            *mode = Mode::Writing;
        }
        Ok(())
    }

    pub fn give_up(&self) {
        *self.mode.lock() = Mode::GivenUp;
    }

    fn change(&self, held: impl FnOnce() -> Change, direct: impl FnOnce() -> Result) -> Result {
        match &mut *self.mode.lock() {
            Mode::Holding(changes) => changes.push(held()),
            Mode::Writing => direct()?,
            Mode::GivenUp => return Err(given_up()),
        }
        Ok(())
    }

    fn length_after(&self, changes: &[Change]) -> Result<u64> {
        Ok(changes.iter().fold(self.file.len()?, |length, change| match change {
            Change::Write(offset, data) => length.max(offset + data.len() as u64),
            Change::Resize(new) => *new,
            Change::Sync => length,
        }))
    }

    fn read_after(&self, changes: &[Change], offset: u64, out: &mut [u8]) -> Result {
        let size = out.len();
        if offset.saturating_add(size as u64) > self.length_after(changes)? {
            return Err(io::Error::from(ErrorKind::UnexpectedEof).into());
        }
        let (stored, beyond) = out.split_at_mut(index_of(self.file.len()?, offset, size));
        beyond.fill(0);
        if !stored.is_empty() {
            self.file.read(offset, stored)?;
        }
        for change in changes {
            match change {
                Change::Write(at, data) => {
                    let source = &data[index_of(offset, *at, data.len())..];
                    let target = &mut out[index_of(*at, offset, size)..];
                    let shared = source.len().min(target.len());
                    target[..shared].copy_from_slice(&source[..shared]);
                }
                Change::Resize(length) => out[index_of(*length, offset, size)..].fill(0),
                Change::Sync => {}
            }
        }
        Ok(())
    }
}

/// Where a file position falls in a buffer of `size` bytes that begins at `start`, kept inside it.
fn index_of(position: u64, start: u64, size: usize) -> usize {
    usize::try_from(position.saturating_sub(start)).map_or(size, |index| index.min(size))
}

fn given_up() -> BackendError {
    io::Error::other("the file was given up").into()
}

impl StorageBackend for GuardedFile {
    fn len(&self) -> Result<u64> {
        match &*self.mode.lock() {
            Mode::Holding(changes) => self.length_after(changes),
            Mode::Writing => self.file.len(),
            Mode::GivenUp => Err(given_up()),
        }
    }

    fn read(&self, offset: u64, out: &mut [u8]) -> Result {
        match &*self.mode.lock() {
            Mode::Holding(changes) => self.read_after(changes, offset, out),
            Mode::Writing => self.file.read(offset, out),
            Mode::GivenUp => Err(given_up()),
        }
    }

    fn set_len(&self, length: u64) -> Result {
        self.change(|| Change::Resize(length), || self.file.set_len(length))
    }

    fn sync_data(&self) -> Result {
        self.change(|| Change::Sync, || self.file.sync_data())
    }

    fn write(&self, offset: u64, data: &[u8]) -> Result {
        self.change(|| Change::Write(offset, data.to_vec()), || self.file.write(offset, data))
    }

    fn close(&self) -> Result {
        self.file.close()
    }

    fn try_lock_range(&self, start: Bound<u64>, end: Bound<u64>) -> Result<bool> {
        self.file.try_lock_range(start, end)
    }

    fn try_lock_shared_range(&self, start: Bound<u64>, end: Bound<u64>) -> Result<bool> {
        self.file.try_lock_shared_range(start, end)
    }

    fn lock_range(&self, start: Bound<u64>, end: Bound<u64>) -> Result {
        self.file.lock_range(start, end)
    }

    fn lock_shared_range(&self, start: Bound<u64>, end: Bound<u64>) -> Result {
        self.file.lock_shared_range(start, end)
    }

    fn unlock_range(&self, start: Bound<u64>, end: Bound<u64>) -> Result {
        self.file.unlock_range(start, end)
    }

    fn query_lock_range(&self, start: Bound<u64>, end: Bound<u64>) -> Result<bool> {
        self.file.query_lock_range(start, end)
    }
}
