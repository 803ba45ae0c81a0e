//! The state of one seeded history, and the faults that strike its calls to the gate.

use std::fmt::Display;

use domain::{Code, Result};
use fastrand::Rng;
use gate::{Facts, Gate, InFlight, Owner, Permit, Plan, codes};

use crate::control::Control;
use crate::fault::{Fault, Operation, Step};
use crate::judge::{Judge, Rule};
use crate::machine::{Image, Machine};
use crate::shop::{HOUR, Shop};
use crate::summary::{Case, Summary};

const REBOOT_SECONDS: i64 = 30;

pub struct History {
    pub seed: u64,
    control: Option<Control>,
    pub rng: Rng,
    pub machine: Machine,
    pub shop: Shop,
    pub judge: Judge,
    pub confirms: Vec<Confirm>,
    pub conditions: Conditions,
    /// Kept only in a replay, since writing it takes longer than playing.
    pub log: Option<Vec<String>>,
    pub summary: Summary,
}

/// Each history has only some kinds of trouble, so that it gets far with those.
pub struct Conditions {
    pub events: usize,
    pub fault_percent: u8,
    pub clock_jumps_forward: bool,
    pub clock_jumps_back: bool,
    pub buy_now_orders: bool,
}

/// A confirm under way. Several interleave, for one token too.
pub struct Confirm {
    pub plan: usize,
    /// What the checkout page shows.
    pub facts: Facts,
    pub tab: String,
    pub listed: Vec<String>,
    pub stage: Stage,
}

pub enum Stage {
    PageRead,
    /// With the judge's number for the click. Only the control without a gate has no permit.
    Cleared(usize, Option<(Permit, InFlight)>),
    Clicked(Option<InFlight>),
    LeftToOwner(InFlight),
}

impl History {
    pub fn new(seed: u64, image: &Image, control: Option<Control>) -> Self {
        let mut rng = Rng::with_seed(seed);
        let mut shop = Shop::default();
        shop.resend_percent = [0, 0, 25, 75][rng.usize(..4)];
        let conditions = Conditions {
            events: [4, 8, 8, 24][rng.usize(..4)],
            fault_percent: [0, 4, 10, 25][rng.usize(..4)],
            clock_jumps_forward: rng.u8(..5) < 2,
            clock_jumps_back: rng.u8(..4) == 0,
            buy_now_orders: rng.u8(..10) == 0,
        };
        let machine = Machine::new(image, rng.fork());
        let (judge, confirms, log, summary) = Default::default();
        Self { seed, control, rng, machine, shop, judge, confirms, conditions, log, summary }
    }

    pub fn logged(self) -> Self {
        Self { log: Some(Vec::new()), ..self }
    }

    pub fn is(&self, control: Control) -> bool {
        self.control == Some(control)
    }

    pub fn status(&mut self) -> Option<()> {
        let overview = self.call(Operation::Status, "of all", |gate, _| gate.overview())?;
        for plan in overview.live.iter().chain(&overview.outstanding) {
            self.judge.hear(plan, &self.shop);
        }
        self.judge.check_needs_owner(&overview.outstanding, &self.shop);
        Some(())
    }

    pub fn pass(&mut self, seconds: i64) {
        if seconds < HOUR || !self.is(Control::WatchNeverEnds) {
            self.machine.clock.pass(seconds);
        }
        self.shop.pass(seconds, &mut self.rng);
    }

    /// Sets the clock forward or back, if this history's clock ever jumps that way.
    pub fn jump(&mut self, seconds: i64) -> Option<()> {
        let (may, case) = if seconds > 0 {
            (self.conditions.clock_jumps_forward, Case::ClockJumpedForward)
        } else {
            (self.conditions.clock_jumps_back, Case::ClockJumpedBack)
        };
        may.then(|| self.count(case))?;
        self.note(format_args!("the clock jumps by {seconds} s"));
        if seconds > 0 && self.is(Control::JumpsBelieved) {
            self.machine.clock.pass(seconds);
        } else {
            self.machine.clock.jump(seconds);
        }
        self.judge.clock.note_jump(seconds);
        Some(())
    }

    pub fn count(&mut self, case: Case) {
        *self.summary.cases.entry(case).or_default() += 1;
    }

    pub fn note(&mut self, event: impl Display) {
        if let Some(log) = &mut self.log {
            log.push(format!("{:>7} s  {event}", self.shop.now));
        }
    }

    /// A call whose reply is a plan, which the judge then holds the gate to.
    pub fn ask(
        &mut self,
        operation: Operation,
        plan: usize,
        work: impl FnOnce(&mut Gate, &Owner) -> Result<Plan>,
    ) -> Option<Plan> {
        let reply = self.call(operation, plan, work)?;
        let numbers: Vec<_> = reply.settlement().iter().flat_map(|it| it.numbers()).collect();
        self.note(format_args!("plan {plan} is {} {numbers:?}", reply.state));
        self.judge.hear(&reply, &self.shop);
        Some(reply)
    }

    /// Calls the gate, perhaps with a fault before, in or after its commit.
    pub fn call<T>(
        &mut self,
        operation: Operation,
        about: impl Display,
        work: impl FnOnce(&mut Gate, &Owner) -> Result<T>,
    ) -> Option<T> {
        let [before, inside, after] = Step::around(operation);
        self.survive(before)?;
        // The stop is rare, and matters most on a disk that refuses it.
        let (tries, mut fault) = (if operation == Operation::Halt { 6 } else { 1 }, None);
        for _ in 0..tries {
            fault = fault.or_else(|| self.draw_fault(inside, 1));
        }
        if let Some(fault) = fault {
            // Reopening and expiries commit too, and would take the fault meant for this commit.
            if operation != Operation::Status {
                drop(self.machine.gate.overview());
            }
            self.machine.disk.device().arm(fault);
        }
        let outcome = work(&mut self.machine.gate, &self.machine.owner);
        let struck = self.machine.disk.device().disarm();
        let refusal = outcome.as_ref().err();
        let result: &dyn Display = refusal.map_or(&"ok", |why| &why.code);
        self.note(format_args!("{operation:?} {about}: {result}"));
        match refusal {
            Some(why) if why.is(&codes::LEDGER_UNAVAILABLE) && struck.is_some() => {}
            Some(why)
                if [codes::LEDGER_UNAVAILABLE, codes::LEDGER_DAMAGED, Code::INTERNAL_ERROR]
                    .contains(&why.code) =>
            {
                self.judge.report(Rule::LedgerWhole, why);
            }
            None if struck.is_some() => {
                self.judge.report(Rule::LedgerWhole, "a failed write was acknowledged");
            }
            _ => {}
        }
        if let Some(fault) = struck {
            self.strike(inside, fault);
            return None;
        }
        self.judge.clock.note_reading();
        let value = outcome.ok()?;
        self.survive(after).map(|()| value)
    }

    /// `None` when a fault at this step ends the caller.
    pub fn survive(&mut self, step: Step) -> Option<()> {
        let Some(fault) = self.draw_fault(step, 4) else { return Some(()) };
        self.strike(step, fault);
        (fault == Fault::LedgerRestart).then_some(())
    }

    fn draw_fault(&mut self, step: Step, rarity: u32) -> Option<Fault> {
        let is_due = self.rng.u32(..100 * rarity) < self.conditions.fault_percent.into();
        self.rng.choice(step.faults()).copied().filter(|_| is_due)
    }

    fn strike(&mut self, step: Step, fault: Fault) {
        self.note(format_args!("FAULT {fault} at {step}"));
        *self.summary.hits.entry((step, fault)).or_default() += 1;
        if fault.is_crash() || fault == Fault::LedgerRestart {
            self.restart(fault);
        } else if step == Step::InCommit(Operation::Halt) && self.rng.bool() {
            self.note("the daemon dies before the disk takes writes again");
            self.count(Case::StopRefusedThenRestart);
            self.restart(Fault::Kill);
        }
        // So that faults also strike the recovery from a fault.
        if fault != Fault::LedgerRestart && self.rng.bool() {
            self.status();
        }
    }

    pub fn restart(&mut self, fault: Fault) {
        if fault.is_crash() {
            self.confirms.clear();
        }
        self.machine.restart(fault);
        self.judge.note_restart();
        if fault.is_power_loss() {
            self.shop.close_tabs(|_| true, &mut self.rng);
            self.pass(REBOOT_SECONDS);
            self.machine.clock.reboot();
            self.judge.clock.note_reboot();
        }
    }

    /// Mostly a recent plan that suits, but now and then any plan at all.
    pub fn pick_plan(&mut self, suits: impl Fn(&Judge, usize) -> bool) -> Option<usize> {
        let plans = 0..self.judge.plans.len();
        if self.rng.u8(..8) == 0 {
            return self.rng.choice(plans);
        }
        let recent: Vec<_> = plans.rev().filter(|&plan| suits(&self.judge, plan)).take(2).collect();
        self.rng.choice(recent)
    }

    pub fn token(&self, plan: usize) -> domain::Token {
        self.judge.plans[plan].token.clone()
    }
}
