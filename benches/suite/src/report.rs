//! Figures, and the Markdown tables that they are printed in.

use std::fmt::Display;
use std::time::Duration;

use shopsteward_tests::{descendants, processes};

pub fn table(title: &str, columns: &[&str]) {
    println!("\n## {title}\n\n| {} |\n|{}", columns.join(" | "), "---|".repeat(columns.len()));
}

pub fn row(cells: &[&dyn Display]) {
    let cells: Vec<_> = cells.iter().map(ToString::to_string).collect();
    println!("| {} |", cells.join(" | "));
}

/// A missed target is printed as such. It does not fail the run, since machines differ.
pub fn verdict(target: impl Display, is_met: bool) -> String {
    format!("{target}: {}", if is_met { "met" } else { "**missed**" })
}

pub fn tokens(text: &str) -> usize {
    tiktoken_rs::o200k_base_singleton().encode_ordinary(text).len()
}

pub fn median(mut times: Vec<Duration>) -> Duration {
    times.sort();
    times[times.len() / 2]
}

pub fn time(time: Duration) -> String {
    match time.as_secs_f64() {
        seconds @ 1.0.. => format!("{seconds:.2} s"),
        seconds @ 0.02.. => format!("{:.0} ms", seconds * 1000.0),
        seconds => format!("{:.1} ms", seconds * 1000.0),
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Memory {
    pub bytes: u64,
}

impl Memory {
    /// What is resident. A page that two of them share is counted twice.
    pub fn of(pids: &[u64]) -> Self {
        let found = processes().into_iter().filter(|process| pids.contains(&process.pid));
        Self { bytes: found.map(|process| process.resident_bytes).sum() }
    }

    /// The most that was ever resident. Only Linux tells this; elsewhere it is what is resident now.
    pub fn peak(pid: u64) -> Self {
        let kibibytes = || {
            let status = std::fs::read_to_string(format!("/proc/{pid}/status")).ok()?;
            let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?;
            peak.trim().strip_suffix(" kB")?.parse::<u64>().ok()
        };
        kibibytes().map_or_else(|| Self::of(&[pid]), |peak| Self { bytes: peak << 10 })
    }

    /// A shared page is divided among the processes that have it. Only Linux tells this.
    pub fn proportional(pids: &[u64]) -> Option<Self> {
        let kibibytes = |pid| {
            let sums = std::fs::read_to_string(format!("/proc/{pid}/smaps_rollup")).ok()?;
            let share = sums.lines().find_map(|line| line.strip_prefix("Pss:"))?;
            share.trim().strip_suffix(" kB")?.parse::<u64>().ok()
        };
        Some(Self { bytes: pids.iter().map(kibibytes).sum::<Option<u64>>()? << 10 })
    }
}

pub fn with_descendants(pid: u64) -> Vec<u64> {
    descendants(pid).iter().map(|process| process.pid).chain([pid]).collect()
}

impl Display for Memory {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} MiB", self.bytes >> 20)
    }
}
