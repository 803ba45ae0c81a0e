//! What a run found.

use std::collections::BTreeMap;
use std::fmt;

use gate::{Payment, State};

use crate::fault::{Fault, Step};
use crate::judge::{Judge, Rule};
use crate::shop::{Maker, Shop};

/// What histories must contain for the judge's silence to mean something.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Case {
    Click,
    OwnerPressed,
    ClickNotSent,
    Order,
    OrderByResend,
    DuplicateReported,
    DuplicateLeftToOwner,
    SameGoodsMuchLater,
    PlacedWithoutNumber,
    RuledOut,
    Corrected,
    StatusChanged,
    EndedAwaitingPayment,
    EndedCancelled,
    ClockJumpedForward,
    ClockJumpedBack,
    BuyNowOrdered,
    StopRefusedThenRestart,
}

const CASES: [(Case, &str); 18] = [
    (Case::Click, "Clicks, ours and the owner's"),
    (Case::OwnerPressed, "Presses by the owner"),
    (Case::ClickNotSent, "Clicks given back unsent"),
    (Case::Order, "Orders of those clicks"),
    (Case::OrderByResend, "Further orders by a resend"),
    (Case::DuplicateReported, "Of those, named by a plan"),
    (Case::DuplicateLeftToOwner, "Of those, too late or unreadable to be named"),
    (Case::SameGoodsMuchLater, "The same goods bought by hand much later"),
    (Case::PlacedWithoutNumber, "`--placed` with no number"),
    (Case::RuledOut, "`--not-ours`"),
    (Case::Corrected, "Corrections"),
    (Case::StatusChanged, "Changes of status read"),
    (Case::EndedAwaitingPayment, "Orders that ended awaiting payment"),
    (Case::EndedCancelled, "Orders that ended cancelled"),
    (Case::ClockJumpedForward, "Clock jumps forward"),
    (Case::ClockJumpedBack, "Clock jumps back"),
    (Case::BuyNowOrdered, "Orders by Buy now"),
    (Case::StopRefusedThenRestart, "Stops that the disk refused before a restart"),
];

const ENDINGS: [State; 6] = [
    State::Succeeded,
    State::NotPlaced,
    State::Rejected,
    State::Expired,
    State::Voided,
    State::FailedBeforeSubmit,
];

#[derive(Debug, Default)]
pub struct Summary {
    pub histories: u64,
    pub(crate) cases: BTreeMap<Case, u64>,
    pub(crate) hits: BTreeMap<(Step, Fault), u64>,
    endings: [u64; ENDINGS.len()],
}

impl Summary {
    pub(crate) fn add_books(&mut self, judge: &Judge, shop: &Shop) {
        self.histories += 1;
        let clicks = judge.clicks.iter().filter(|click| click.was_sent).map(|_| Case::Click);
        let orders = shop.orders.iter().flat_map(|order| match order.maker {
            Maker::Click(_) => [Some(Case::Order), None],
            Maker::Resend(_) if judge.holder(&order.number).is_some() => {
                [Case::OrderByResend, Case::DuplicateReported].map(Some)
            }
            Maker::Resend(_) => [Case::OrderByResend, Case::DuplicateLeftToOwner].map(Some),
            Maker::Hand => [None, None],
        });
        let statuses =
            judge.plans.iter().flat_map(|plan| &plan.orders).map(|(_, told)| match told {
                Payment::Awaiting => Some(Case::EndedAwaitingPayment),
                Payment::Cancelled => Some(Case::EndedCancelled),
                Payment::Paid | Payment::NotRead => None,
            });
        add(&mut self.cases, clicks.chain(orders.chain(statuses).flatten()).map(|case| (case, 1)));
        for (ending, count) in ENDINGS.iter().zip(&mut self.endings) {
            *count += judge.plans.iter().filter(|plan| plan.state == *ending).count() as u64;
        }
    }

    pub(crate) fn add(&mut self, other: Self) {
        self.histories += other.histories;
        add(&mut self.cases, other.cases);
        add(&mut self.hits, other.hits);
        self.endings = std::array::from_fn(|place| self.endings[place] + other.endings[place]);
    }

    /// The cases and endings that no history had.
    pub fn never_seen(&self) -> Vec<String> {
        let cases = CASES.iter().filter(|(case, _)| !self.cases.contains_key(case));
        let endings = ENDINGS.iter().zip(self.endings).filter(|(_, count)| *count == 0);
        (cases.map(|(_, words)| (*words).to_owned()))
            .chain(endings.map(|(state, _)| format!("a plan that ended as {state}")))
            .collect()
    }

    /// Each fault that never struck one of its steps.
    pub fn never_struck(&self) -> Vec<String> {
        Step::all()
            .flat_map(|step| step.faults().iter().map(move |&fault| (step, fault)))
            .filter(|pair| !self.hits.contains_key(pair))
            .map(|(step, fault)| format!("{fault} at {step}"))
            .collect()
    }
}

fn add<Key: Ord>(totals: &mut BTreeMap<Key, u64>, more: impl IntoIterator<Item = (Key, u64)>) {
    for (key, count) in more {
        *totals.entry(key).or_default() += count;
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "| Simulation | Count |\n|---|--:|\n| Histories | {} |", self.histories)?;
        let faults = |is_meant: fn(Fault) -> bool| -> u64 {
            self.hits
                .iter()
                .filter(|((_, fault), _)| is_meant(*fault))
                .map(|(_, count)| count)
                .sum()
        };
        writeln!(f, "| Kills and power losses | {} |", faults(Fault::is_crash))?;
        writeln!(f, "| Other faults of disk and caller | {} |", faults(|fault| !fault.is_crash()))?;
        for (case, words) in CASES {
            writeln!(f, "| {words} | {} |", self.cases.get(&case).unwrap_or(&0))?;
        }
        Ok(())
    }
}

#[derive(Debug)]
pub struct Violation {
    pub seed: u64,
    pub(crate) problems: Vec<(Rule, String)>,
    pub(crate) history: Vec<String>,
}

impl fmt::Display for Violation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.history.iter().try_for_each(|line| writeln!(f, "{line}"))?;
        for (rule, detail) in &self.problems {
            writeln!(f, "FAILED {rule:?}: {detail}")?;
        }
        write!(f, "SHOPSTEWARD_SEEDS={}..{} replays this history.", self.seed, self.seed + 1)
    }
}
