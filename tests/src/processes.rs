//! What the system says of the processes that a world started.

use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, Signal, System, UpdateKind};

use crate::World;

/// A live process.
pub struct Process {
    pub pid: u64,
    pub parent: Option<u64>,
    pub command_line: String,
    pub resident_bytes: u64,
}

pub fn processes() -> Vec<Process> {
    let mut system = System::new().unwrap();
    let details =
        ProcessRefreshKind::nothing().without_tasks().with_memory().with_cmd(UpdateKind::Always);
    system.refresh_processes_specifics(ProcessesToUpdate::All, true, details);
    let describe = |process: &sysinfo::Process| Process {
        pid: process.pid().as_u32().into(),
        parent: process.parent().map(|parent| parent.as_u32().into()),
        command_line: process.cmd().join(" ".as_ref()).display().to_string(),
        resident_bytes: process.memory(),
    };
    system
        .processes()
        .values()
        .map(describe)
        .filter(|process| !process.command_line.is_empty())
        .collect()
}

/// The children of `root`, their children, and so on.
pub fn descendants(root: u64) -> Vec<Process> {
    let (mut rest, mut found) = (processes(), Vec::<Process>::new());
    loop {
        let is_family = |pid| pid == root || found.iter().any(|member| member.pid == pid);
        let (children, others): (Vec<_>, _) =
            rest.into_iter().partition(|process| process.parent.is_some_and(is_family));
        if children.is_empty() {
            return found;
        }
        found.extend(children);
        rest = others;
    }
}

/// Sends a signal to a process that the caller started, directly or through the daemon.
pub fn signal(pid: u64, signal: Signal) -> bool {
    let pid = Pid::from_u32(pid.try_into().unwrap());
    let mut system = System::new().unwrap();
    system.refresh_processes(ProcessesToUpdate::Some(&[pid]), true);
    system.process(pid).and_then(|process| process.kill_with(signal)) == Some(true)
}

impl World {
    /// The main processes that use the profile's folder.
    pub fn chromes_on(&self, profile: &str) -> Vec<u64> {
        let argument = format!("{} ", self.folder_argument(profile));
        let is_main = |line: &str| line.contains(&argument) && !line.contains("--type=");
        processes()
            .iter()
            .filter(|process| is_main(&process.command_line))
            .map(|process| process.pid)
            .collect()
    }

    pub fn folder_argument(&self, profile: &str) -> String {
        let home = platform::files::real_path(self.home()).unwrap();
        format!("--user-data-dir={}", home.join("profiles").join(profile).join("chrome").display())
    }

    /// The process that holds the connection to the profile's Chrome.
    pub fn keeper_of(&self, profile: &str) -> Option<u64> {
        let home = platform::files::real_path(self.home()).unwrap();
        let argument = format!("--keeps={}", home.join("profiles").join(profile).display());
        processes().iter().find(|it| it.command_line.ends_with(&argument)).map(|it| it.pid)
    }
}
