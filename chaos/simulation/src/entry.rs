//! A Buy now that places an order, and the stop that must follow it.

use domain::Timestamp;
use gate::{Facts, Halt, Record};
use serde::{Deserialize, Serialize};

use crate::control::Control;
use crate::fault::{Operation, Step};
use crate::history::History;
use crate::shop::{Maker, have_same_goods};
use crate::summary::Case;

/// Written before the press, so that neither a crash nor a full disk can hide what came of it.
#[derive(Serialize, Deserialize)]
struct Press {
    facts: Facts,
    listed: Vec<String>,
}

impl Record for Press {
    const KIND: &str = "press";
    const IS_AUDITED: bool = false;
}

impl History {
    /// Opens a checkout, as both prepare and confirm do. `None` if that is refused or goes wrong.
    pub fn enter_checkout(&mut self, facts: &Facts) -> Option<()> {
        if !self.conditions.buy_now_orders || facts.action != gate::Action::Checkout {
            return Some(());
        }
        self.call(Operation::Status, "of the stop", |gate, _| gate.check_not_halted())?;
        for (_, left) in self.call(Operation::Status, "of presses", |gate, _| gate.records())? {
            self.follow_up(&left)?;
        }
        let press = || Press { facts: facts.clone(), listed: self.shop.numbers(&facts.account) };
        let (press, record) = (press(), press());
        if !self.is(Control::StopInMemory) {
            self.call(Operation::Record, "a press", |gate, _| gate.set_record("", Some(record)))?;
        }
        self.judge.note_entry();
        if self.rng.u8(..3) == 0 {
            self.note("Buy now places an order");
            self.count(Case::BuyNowOrdered);
            let order = self.shop.place(facts, Maker::Hand, &mut self.rng);
            order.listed_at = order.placed_at;
            self.judge.is_stop_due = true;
            // The worker does one thing at a time.
            self.confirms.clear();
        }
        self.survive(Step::AfterMouseUp)?;
        self.follow_up(&press)
    }

    /// `None` if the press has ordered, or may have.
    fn follow_up(&mut self, press: &Press) -> Option<()> {
        let mut orders = Vec::new();
        for order in self.shop.listed(&press.facts.account) {
            if have_same_goods(&order.facts, &press.facts) && !press.listed.contains(&order.number)
            {
                orders.push(order.number.clone());
            }
        }
        let has_ordered = !orders.is_empty();
        if has_ordered {
            let halt = Halt { at: Timestamp::UNIX_EPOCH, caption: "Buy now".to_owned(), orders };
            self.call(Operation::Halt, "", |gate, _| Err::<(), _>(gate.halt(halt)));
            self.call(Operation::Status, "of all", |gate, _| gate.overview())?.halt?;
        }
        self.call(Operation::Record, "no press", |gate, _| gate.set_record::<Press>("", None))?;
        (!has_ordered).then_some(())
    }

    /// Only an owner who is shown the stop lifts it.
    pub fn resume(&mut self) -> Option<()> {
        self.conditions.buy_now_orders.then_some(())?;
        self.call(Operation::Status, "of all", |gate, _| gate.overview())?.halt?;
        self.judge.is_stop_due = false;
        self.call(Operation::Resume, "", gate::Gate::resume)
    }
}
