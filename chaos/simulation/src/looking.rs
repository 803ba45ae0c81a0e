//! What the worker reads of the shop's orders, and what the judge reads of the gate.

use domain::{Currency, Timestamp};
use gate::{Doubt, Match, Observation, Order, Payment, Settings};

use crate::control::Control;
use crate::fault::Operation;
use crate::history::History;
use crate::judge::Rule;
use crate::owner_steps::as_ordered;
use crate::shop::{self, kopecks, share_an_item};
use crate::summary::Case;

impl History {
    /// As the driver does: first for earlier attempts that have no order yet.
    pub fn look(&mut self, plan: usize) -> Option<()> {
        if self.judge.plans.iter().any(|other| other.was_declared) {
            let token = self.token(plan);
            for earlier in
                self.call(Operation::Status, plan, |gate, _| gate.unnamed_before(&token))?
            {
                self.look_once(self.judge.find(&earlier.token)?)?;
            }
        }
        self.look_once(plan)
    }

    fn look_once(&mut self, plan: usize) -> Option<()> {
        let (token, mut seen) = (self.token(plan), self.read_orders(plan));
        let is_clear = !self.blur(&mut seen);
        if self.is(Control::DuplicatesUnreported) {
            seen.matching.truncate(1);
        } else if self.is(Control::LooksLost) {
            seen.matching.clear();
        }
        self.judge.note_look(plan, &self.shop);
        let reconcile =
            |gate: &mut gate::Gate, _: &_| gate.reconcile(&token, &seen, Settings::default());
        self.ask(Operation::Reconcile, plan, reconcile)?;
        if is_clear {
            self.judge.check_look(plan, &self.shop);
        }
        Some(())
    }

    pub fn read_orders(&self, plan: usize) -> Observation {
        let facts = as_ordered(&self.judge.plans[plan].facts);
        let (mut matching, mut doubts) = (Vec::new(), Vec::new());
        for order in self.shop.listed(&facts.account) {
            if order.facts == facts {
                matching.push(Match { order: self.read(order), total: order.facts.total });
            } else if share_an_item(&order.facts, &facts) {
                doubts.push(Doubt::Unlike(order.number.clone()));
            }
        }
        Observation { started_at: self.machine.clock.now(), matching, doubts }
    }

    pub fn read(&self, order: &shop::Order) -> Order {
        let mut shown = order.shown();
        if self.is(Control::EveryStatusIsPaid) && order.payment() == Payment::NotRead {
            shown.standing.payment = Payment::Paid;
        }
        shown
    }

    /// Now and then the orders' pages or the list cannot be read. Gives whether this is such a time.
    pub fn blur(&mut self, seen: &mut Observation) -> bool {
        if self.conditions.fault_percent == 0 || self.rng.u8(..8) > 0 {
            return false;
        }
        let unread = seen.matching.drain(..).map(|found| Doubt::Unlike(found.order.number));
        seen.doubts.extend(unread);
        if self.rng.bool() {
            seen.doubts = vec![Doubt::Unclear("the list".to_owned())];
        }
        true
    }

    /// An order is paid, cancelled or reworded, and the worker may then read the list.
    pub fn change_an_order(&mut self) -> Option<()> {
        let status = [Payment::Paid, Payment::Cancelled, Payment::Cancelled, Payment::NotRead];
        let status = self.rng.choice(status)?;
        let place = self.rng.choice(0..self.shop.orders.len())?;
        let order = &mut self.shop.orders[place];
        (order.payment() != Payment::Cancelled).then(|| order.statuses.push(status))?;
        let (number, account) = (order.number.clone(), order.facts.account.clone());
        self.note(format_args!("{number} {}", status.words()));
        (self.rng.u8(..4) > 0).then_some(())?;
        let mut listed: Vec<_> = self.shop.listed(&account).map(|order| self.read(order)).collect();
        let numbers = self.shop.numbers(&account);
        if self.is(Control::ChangesOfStatusLost) {
            listed.clear();
        }
        self.call(Operation::NoteOrders, "", |gate, _| gate.note_orders(&account, &listed))?;
        self.inspect()?;
        self.count(Case::StatusChanged);
        self.judge.check_statuses_are_fresh(&numbers, &self.shop);
        Some(())
    }

    /// Shows the judge every attempt and the day's spending, with no fault in between.
    pub fn inspect(&mut self) -> Option<()> {
        let gate = &mut self.machine.gate;
        let books = gate.attempts_since(Timestamp::UNIX_EPOCH).and_then(|attempts| {
            let mut spent = gate.limits()?.into_iter().map(|limit| limit.spent);
            Ok((attempts, spent.find(|it| it.currency == Currency::RUB).map_or(0, |it| it.minor)))
        });
        let (attempts, mut spent) =
            books.map_err(|failure| self.judge.report(Rule::LedgerWhole, failure)).ok()?;
        self.judge.clock.note_reading();
        for plan in &attempts {
            self.judge.hear(plan, &self.shop);
            let Some(settlement) = plan.settlement() else { continue };
            if self.is(Control::DuplicatesUncounted) && !settlement.duplicates.is_empty() {
                spent = spent.saturating_sub(kopecks(&plan.facts));
            }
            if self.is(Control::CancelledCounted)
                && settlement.standing.payment == Payment::Cancelled
            {
                spent += kopecks(&plan.facts);
            }
        }
        self.note(format_args!("{spent} kopecks count as spent"));
        self.judge.check_books(spent, &self.shop);
        Some(())
    }
}
