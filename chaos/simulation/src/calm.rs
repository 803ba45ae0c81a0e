//! The end of a history: faults stop, and everything must come to rest.

use domain::Site;

use crate::fault::{Fault, Operation};
use crate::history::History;
use crate::judge::Rule;
use crate::shop::MINUTE;

/// Over two settling times: one for a request to land, and one for the list to show it.
const WATCH: i64 = 21 * MINUTE;

impl History {
    pub fn calm_down(&mut self) {
        self.note("faults stop");
        self.conditions.fault_percent = 0;
        (self.conditions.clock_jumps_forward, self.conditions.clock_jumps_back) = (false, false);
        self.restart(Fault::PowerLoss);
        for _ in 0..2 {
            self.pass(WATCH);
            self.look_for_what_is_missing();
        }
        self.inspect();
        self.judge.check_settled_alone(&self.shop);
        let mut is_resolved = false;
        for plan in 0..self.judge.plans.len() {
            if self.judge.waits_for_owner(plan) {
                self.answer_truly(plan);
                is_resolved = true;
            }
        }
        if is_resolved {
            self.look_for_what_is_missing();
            self.inspect();
        }
        if let Err(failure) = self.machine.gate.audit(1) {
            self.judge.report(Rule::LedgerWhole, failure);
        }
        self.judge.close_the_books(&self.shop);
    }

    /// One of the daemon's rounds, left out when the gate has told of every order of ours.
    fn look_for_what_is_missing(&mut self) -> Option<()> {
        self.judge.has_untold_order(&self.shop).then_some(())?;
        let overview = self.call(Operation::Status, "of all", |gate, _| gate.overview())?;
        for awaited in overview.outstanding.iter().chain(&overview.live) {
            let is_due = awaited.is_watched() || awaited.state.is_unsettled();
            if is_due && awaited.facts.site != Site::STORE {
                self.judge.hear(awaited, &self.shop);
                self.judge.find(&awaited.token).and_then(|plan| self.look(plan));
            }
        }
        Some(())
    }
}
