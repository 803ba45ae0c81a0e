//! The real gate and ledger on a failing disk and clock, judged by a model shop's order book.
//!
//! One seed is one history. It assumes that a synced write survives, that a closed tab sends
//! nothing, and that the order list lags less than the settling time.

mod caller;
mod calm;
mod control;
mod disk;
mod entry;
mod events;
mod fault;
mod hand_off;
mod history;
mod judge;
mod looking;
mod machine;
mod owner;
mod owner_steps;
mod owners_finish;
mod shop;
mod summary;

use std::num::NonZero;
use std::ops::Range;
use std::thread;

use crate::history::History;
use crate::machine::Image;
pub use crate::summary::{Summary, Violation};

/// Plays one history for each seed, on every core, and adds them to `total`.
pub fn run(seeds: Range<u64>, total: &mut Summary) -> Result<(), Violation> {
    let image = &Image::prepare().expect("a disk in memory takes a new ledger");
    let cores = thread::available_parallelism().map_or(1, NonZero::get);
    let play_share = |core| {
        let mut share = Summary::default();
        for seed in seeds.clone().skip(core).step_by(cores) {
            let (summary, violation) = History::new(seed, image, None).play();
            if !violation.problems.is_empty() {
                return Err(History::new(seed, image, None).logged().play().1);
            }
            share.add(summary);
        }
        Ok(share)
    };
    thread::scope(|scope| {
        let shares: Vec<_> = (0..cores).map(|core| scope.spawn(move || play_share(core))).collect();
        for share in shares {
            total.add(share.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?);
        }
        Ok(())
    })
}

/// The seeds in `SHOPSTEWARD_SEEDS`, which are written as `0..100`.
pub fn chosen_seeds() -> Option<Range<u64>> {
    let seeds = std::env::var("SHOPSTEWARD_SEEDS").ok()?;
    let range = seeds.split_once("..").and_then(|(a, b)| Some(a.parse().ok()?..b.parse().ok()?));
    Some(range.expect("SHOPSTEWARD_SEEDS is written as 0..100"))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The seeds are fixed, since another 2,000 may by chance lack a rare case.
    #[test]
    fn every_rule_holds_and_every_case_comes_up() {
        let mut summary = Summary::default();
        run(0..2000, &mut summary).unwrap_or_else(|violation| panic!("{violation}"));
        assert_eq!(summary.never_seen(), [""; 0]);
    }

    #[test]
    fn every_rule_holds_on_the_chosen_seeds() {
        let seeds = chosen_seeds().unwrap_or(2000..2200);
        run(seeds, &mut Summary::default()).unwrap_or_else(|violation| panic!("{violation}"));
    }

    #[test]
    fn a_seed_replays_its_history() {
        let images = [(); 2].map(|()| Image::prepare().unwrap());
        for seed in 0..40 {
            let play = |image| History::new(seed, image, None).logged().play().1.history;
            assert_eq!(play(&images[0]), play(&images[1]), "seed {seed}");
        }
    }
}
