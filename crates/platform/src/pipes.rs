//! The two private pipes of Chrome's `--remote-debugging-pipe`.

use std::fs::File;
use std::io;
use std::process::{Child, Command, Stdio};

use tokio::io::{AsyncRead, AsyncWrite};

use crate::process::spawn_apart;

pub struct Pipes {
    pub to_child: Box<dyn AsyncWrite + Send + Unpin>,
    pub from_child: Box<dyn AsyncRead + Send + Unpin>,
}

/// Starts the program detached, reading descriptor 3 and writing descriptor 4.
#[cfg(unix)]
pub fn spawn(command: &mut Command, stderr: File) -> io::Result<(Child, Pipes)> {
    use tokio::net::unix::pipe::{Receiver, Sender};

    let ((child_reads, we_write), (we_read, child_writes)) = (io::pipe()?, io::pipe()?);
    // Safe Rust can give a child only its first three descriptors, so the shell moves them.
    let mut shell = Command::new("/bin/sh");
    shell.args(["-c", r#"exec "$0" "$@" 3<&0 4>&1 </dev/null >/dev/null"#]);
    shell.arg(command.get_program()).args(command.get_args());
    for (name, value) in command.get_envs() {
        match value {
            Some(value) => shell.env(name, value),
            None => shell.env_remove(name),
        };
    }
    let pipes = Pipes {
        to_child: Box::new(Sender::from_owned_fd(we_write.into())?),
        from_child: Box::new(Receiver::from_owned_fd(we_read.into())?),
    };
    shell.stdin(child_reads).stdout(child_writes).stderr(Stdio::from(stderr));
    Ok((spawn_apart(&mut shell)?, pipes))
}

/// Starts the program detached, with the two handles named in its arguments.
#[cfg(windows)]
pub fn spawn(command: &mut Command, stderr: File) -> io::Result<(Child, Pipes)> {
    use std::os::windows::io::{AsRawHandle, OwnedHandle};

    let ((child_reads, we_write), (we_read, child_writes)) = (io::pipe()?, io::pipe()?);
    let handles = [child_reads.as_raw_handle(), child_writes.as_raw_handle()];
    for handle in handles {
        crate::windows::set_inherited(handle, true);
    }
    command.arg(format!("--remote-debugging-io-pipes={},{}", handles[0].addr(), handles[1].addr()));
    let file = |end: OwnedHandle| Box::new(tokio::fs::File::from_std(end.into()));
    let pipes = Pipes { to_child: file(we_write.into()), from_child: file(we_read.into()) };
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(stderr);
    Ok((spawn_apart(command)?, pipes))
}
