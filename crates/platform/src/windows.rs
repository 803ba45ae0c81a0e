//! What Windows needs and std does not offer. It is type-checked, and has never been run.

use std::collections::BTreeSet;
use std::io::{self, ErrorKind};
use std::os::windows::io::{AsRawHandle, RawHandle};
use std::os::windows::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::{Mutex, OnceLock, PoisonError};

use interprocess::local_socket::ListenerOptions;
use interprocess::os::windows::local_socket::ListenerOptionsExt;
use interprocess::os::windows::security_descriptor::SecurityDescriptor;
use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System, UpdateKind};
use widestring::U16CString;
use windows_sys::Win32::Foundation::{HANDLE_FLAG_INHERIT, SetHandleInformation};
use windows_sys::Win32::System::Threading::{
    CREATE_BREAKAWAY_FROM_JOB, CREATE_NEW_PROCESS_GROUP, CREATE_NO_WINDOW,
};

/// The account's SID. Its name would have to come from variables, which MCP clients strip.
pub fn user() -> io::Result<String> {
    static SID: OnceLock<Option<String>> = OnceLock::new();

    let sid = SID.get_or_init(|| {
        let (mut system, us) = (System::new().ok()?, Pid::from_u32(std::process::id()));
        let details = ProcessRefreshKind::nothing().with_user(UpdateKind::Always);
        system.refresh_processes_specifics(ProcessesToUpdate::Some(&[us]), false, details);
        Some(system.process(us)?.user_id()?.to_string())
    });
    sid.clone().ok_or_else(|| io::Error::other("Windows did not say whose process this is"))
}

/// Creates the folder and its parents, and closes the folder itself to other users.
pub fn create_private_dir(path: &Path) -> io::Result<()> {
    static CLOSED: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());

    std::fs::create_dir_all(path)?;
    let mut closed = CLOSED.lock().unwrap_or_else(PoisonError::into_inner);
    // What is made inside a closed folder inherits its one access rule.
    if !closed.iter().any(|folder| path.starts_with(folder)) {
        let mut icacls = Command::new("icacls");
        icacls.arg(path).args(["/inheritance:r", "/grant:r", &format!("*{}:(OI)(CI)F", user()?)]);
        icacls.stdin(Stdio::null()).creation_flags(CREATE_NO_WINDOW);
        if !icacls.output()?.status.success() {
            return Err(io::Error::other("icacls could not close it to other users"));
        }
        closed.insert(path.to_owned());
    }
    Ok(())
}

/// By SID, not "the owner": a pipe made in an elevated terminal belongs to the administrators.
pub fn for_this_user_only(pipe: ListenerOptions<'_>) -> io::Result<ListenerOptions<'_>> {
    let rule = U16CString::from_str_truncate(format!("D:P(A;;GA;;;{})", user()?));
    Ok(pipe.security_descriptor(SecurityDescriptor::deserialize(&rule)?))
}

/// A client may keep its server in a job, whose processes all end with it. Not every job can be left.
pub fn spawn_outside_job(command: &mut Command) -> io::Result<Child> {
    const DETACHED: u32 = CREATE_NEW_PROCESS_GROUP | CREATE_NO_WINDOW;

    match command.creation_flags(DETACHED | CREATE_BREAKAWAY_FROM_JOB).spawn() {
        Err(error) if error.kind() == ErrorKind::PermissionDenied => {
            command.creation_flags(DETACHED).spawn()
        }
        spawned => spawned,
    }
}

/// A child inherits our standard streams even when it is given others. The daemon would then hold
/// our caller's pipe open, and the caller would wait for the daemon's end instead of ours.
pub fn withhold_standard_streams() {
    let streams =
        [io::stdin().as_raw_handle(), io::stdout().as_raw_handle(), io::stderr().as_raw_handle()];
    for stream in streams {
        set_inherited(stream, false);
    }
}

#[expect(unsafe_code, reason = "`CommandExt::inherit_handles` is not stable yet")]
pub fn set_inherited(handle: RawHandle, is_inherited: bool) {
    let flags = if is_inherited { HANDLE_FLAG_INHERIT } else { 0 };
    // SAFETY: The call touches none of our memory, and only fails on a missing handle.
    unsafe { SetHandleInformation(handle, HANDLE_FLAG_INHERIT, flags) };
}

/// Without `/F`, `taskkill` only asks.
pub fn close_windows_of(pid: u32) {
    let mut taskkill = Command::new("taskkill");
    taskkill.args(["/PID", &pid.to_string()]).stdin(Stdio::null());
    drop(taskkill.creation_flags(CREATE_NO_WINDOW).output());
}
