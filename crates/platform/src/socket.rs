//! A folder's local socket: a Unix socket or a named pipe, open to this user only.

use std::fs::File;
use std::io;
use std::path::Path;

pub use interprocess::local_socket::tokio::Stream;
use interprocess::local_socket::tokio::prelude::*;
use interprocess::local_socket::{ListenerOptions, Name};

use crate::home::fingerprint;

pub struct Listener {
    // Declared before the lock, so that the socket is removed while the lock is still held.
    socket: interprocess::local_socket::tokio::Listener,
    _lock: File,
}

impl Listener {
    /// A folder has one socket. This replaces any that was left, so `lock` must keep others away.
    pub fn bind(folder: &Path, file: &str, lock: File) -> io::Result<Self> {
        let options = ListenerOptions::new().name(name(folder, file)?).try_overwrite(true);
        #[cfg(windows)]
        let options = crate::windows::for_this_user_only(options)?;
        Ok(Self { socket: options.create_tokio()?, _lock: lock })
    }

    pub async fn accept(&self) -> io::Result<Stream> {
        self.socket.accept().await
    }
}

pub async fn connect(folder: &Path, file: &str) -> io::Result<Stream> {
    Stream::connect(name(folder, file)?).await
}

#[cfg(unix)]
fn name(owner: &Path, file: &str) -> io::Result<Name<'static>> {
    /// macOS allows 104 bytes in a socket's path, Linux 108.
    const MAX_PATH_BYTES: usize = 100;

    let mut path = owner.canonicalize()?.join(file);
    if path.as_os_str().len() > MAX_PATH_BYTES {
        // Not TMPDIR, which differs between the clients that must meet here.
        let folder =
            std::path::PathBuf::from(format!("/tmp/shopsteward-{}", crate::process::user()?));
        if folder.is_symlink() {
            return Err(io::Error::other(format!("{} is a link", folder.display())));
        }
        crate::files::create_private_dir(&folder)?;
        path = folder.join(fingerprint(owner)?);
    }
    path.to_fs_name::<interprocess::local_socket::GenericFilePath>()
}

#[cfg(windows)]
fn name(owner: &Path, _: &str) -> io::Result<Name<'static>> {
    let name = format!("shopsteward-{}", fingerprint(owner)?);
    name.to_ns_name::<interprocess::local_socket::GenericNamespaced>()
}
