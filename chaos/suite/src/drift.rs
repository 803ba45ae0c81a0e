//! The drift suite: whole purchases on pages that have changed, judged by the shop's own truth.

mod case;
mod presses;
mod purchase;
mod report;
mod values;

use std::cell::RefCell;
use std::panic::AssertUnwindSafe;

use futures::FutureExt;

pub use self::case::Case;
use self::purchase::Buyer;
pub use self::report::Report;
use self::report::{Ending, Outcome};

/// Then the order list starts short again, so that late purchases cost no more than early ones.
const PURCHASES_IN_A_SANDBOX: usize = 20;

/// The control and `count` purchases, or else those that `only` names. `None` for a wrong name.
pub fn cases(seed: u64, count: u64, only: &[String]) -> Option<Vec<Case>> {
    if !only.is_empty() {
        return only.iter().map(|name| Case::named(name)).collect();
    }
    let first = seed.wrapping_sub(1).wrapping_mul(count);
    let purchases = (0..count).map(|place| Case::numbered(first.wrapping_add(place)));
    Some([Case::control()].into_iter().chain(purchases).collect())
}

/// A replay also prints the tools' replies.
pub async fn run(cases: Vec<Case>, is_replay: bool, lanes: usize, report: &RefCell<Report>) {
    let queue = RefCell::new(cases.into_iter());
    let next = || queue.borrow_mut().next();
    futures::future::join_all((0..lanes).map(|_| lane(&next, is_replay, report))).await;
}

async fn lane(next: &impl Fn() -> Option<Case>, is_replay: bool, report: &RefCell<Report>) {
    let mut kept: Option<(Buyer, usize)> = None;
    while let Some(case) = next() {
        let playing = async {
            let (buyer, served) = match kept.take() {
                Some(kept) => kept,
                None => (Buyer::open().await, 0),
            };
            let outcome = buyer.buy(&case, is_replay).await;
            let is_reusable = buyer.is_clear().await && served + 1 < PURCHASES_IN_A_SANDBOX;
            kept = is_reusable.then_some((buyer, served + 1));
            outcome
        };
        let outcome = AssertUnwindSafe(playing).catch_unwind().await.unwrap_or_else(|_| Outcome {
            ending: Ending::Unfinished("the run panicked".into()),
            offences: Vec::new(),
        });
        eprintln!("{case}: {outcome}");
        report.borrow_mut().add(case, outcome);
    }
}
