//! Plays the histories that `SHOPSTEWARD_SEEDS` names. Run it with `scripts/chaos --histories N`.

use std::process::ExitCode;
use std::time::Instant;

use shopsteward_simulation::{Summary, chosen_seeds, run};

const BETWEEN_REPORTS: u64 = 50_000;
/// From this many histories on, a fault that never struck one of its steps fails the run.
const ENOUGH_TO_STRIKE_EVERYTHING: u64 = 200_000;

fn main() -> ExitCode {
    let (seeds, started) = (chosen_seeds().unwrap_or(0..10_000), Instant::now());
    let (mut summary, mut next) = (Summary::default(), seeds.start);
    while next < seeds.end {
        let end = seeds.end.min(next.saturating_add(BETWEEN_REPORTS));
        if let Err(violation) = run(next..end, &mut summary) {
            println!("{violation}");
            return ExitCode::FAILURE;
        }
        next = end;
        let (played, seconds) = (summary.histories, started.elapsed().as_secs());
        eprintln!("simulation: every rule held in {played} histories, after {seconds} s");
    }
    println!("{summary}");
    let mut missed = Vec::new();
    if summary.histories >= ENOUGH_TO_STRIKE_EVERYTHING {
        missed = [summary.never_seen(), summary.never_struck()].concat();
    }
    for case in &missed {
        println!("FAILED: no history had this: {case}");
    }
    ExitCode::from(u8::from(!missed.is_empty()))
}
