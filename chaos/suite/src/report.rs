//! The tables that the suite prints.

use std::collections::BTreeMap;
use std::fmt;

use crate::fault::Fault;
use crate::run::Run;
use crate::verdict::Stage;
use crate::verdict::Verdict;

const PROCESSES: [(Fault, &str); 5] = [
    (Fault::KillDaemon, "Daemon"),
    (Fault::KillKeeper, "Keeper"),
    (Fault::KillChrome, "Chrome"),
    (Fault::CrashRenderers, "Renderers"),
    (Fault::KillServe, "Client's `serve`"),
];

#[derive(Default)]
pub struct Report {
    layers: BTreeMap<&'static str, Row>,
    /// The storms' kills. Each met a live process while a call of the purchase was in flight.
    kills: Vec<(Fault, Stage)>,
    misses: usize,
    findings: Vec<String>,
    problems: Vec<String>,
}

#[derive(Default)]
struct Row {
    runs: usize,
    failed: usize,
    kills: usize,
    other_faults: usize,
    orders: usize,
    not_placed: usize,
    resent: usize,
    duplicates: usize,
}

impl Report {
    pub fn add(&mut self, run: Run, verdict: &Verdict) {
        let row = self.layers.entry(run.layer()).or_default();
        let kills = verdict.faults.iter().filter(|fault| fault.kills_a_process()).count();
        row.runs += 1;
        row.failed += usize::from(!verdict.problems.is_empty());
        row.kills += kills;
        row.other_faults += verdict.faults.len() - kills;
        row.orders += verdict.orders;
        row.not_placed += verdict.not_placed;
        row.resent += verdict.resent;
        row.duplicates += verdict.duplicates;
        self.kills.extend(verdict.faults.iter().copied().zip(verdict.stages.iter().copied()));
        self.misses += verdict.misses;
        self.findings.extend(verdict.finding.clone());
        self.problems.extend(verdict.problems.first().map(|problem| format!("{run}: {problem}")));
    }

    pub fn storm_kills(&self) -> usize {
        self.kills.len()
    }

    pub fn add_problem(&mut self, problem: String) {
        self.problems.push(problem);
    }

    pub fn is_clean(&self) -> bool {
        self.problems.is_empty()
    }

    fn write_kills(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(
            f,
            "\n| Killed in storms | Prepare | Confirm reads | Commit and click | Click at the shop | \
             Looking for the order | All |\n|---|--:|--:|--:|--:|--:|--:|"
        )?;
        let processes = PROCESSES.map(|(fault, name)| (Some(fault), name));
        for (fault, name) in processes.into_iter().chain([(None, "All")]) {
            write!(f, "| {name} |")?;
            for stage in Stage::ALL.map(Some).into_iter().chain([None]) {
                let is_it = |kill: &&(Fault, Stage)| {
                    fault.is_none_or(|it| it == kill.0) && stage.is_none_or(|it| it == kill.1)
                };
                write!(f, " {} |", self.kills.iter().filter(is_it).count())?;
            }
            writeln!(f)?;
        }
        writeln!(f, "\n{} more found no process to kill, and are counted nowhere.", self.misses)
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(
            f,
            "| Layer | Runs | Failed | SIGKILLs | Other faults | Orders | Not placed | Orders by a resend | \
             Orders by a second click |\n|---|--:|--:|--:|--:|--:|--:|--:|--:|"
        )?;
        for (layer, row) in &self.layers {
            let Row { runs, failed, kills, other_faults, orders, not_placed, resent, duplicates } =
                row;
            writeln!(
                f,
                "| {layer} | {runs} | {failed} | {kills} | {other_faults} | {orders} | {not_placed} | \
                 {resent} | {duplicates} |"
            )?;
        }
        if !self.kills.is_empty() {
            self.write_kills(f)?;
        }
        self.findings.iter().try_for_each(|finding| writeln!(f, "\n{finding}"))?;
        self.problems.iter().try_for_each(|problem| writeln!(f, "\nFAILED {problem}"))?;
        if self.is_clean() {
            write!(f, "\nEvery promise held.")
        } else {
            write!(f, "\nReplay a run with --only NAME.")
        }
    }
}
