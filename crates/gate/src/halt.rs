//! The stop after a button that looked harmless has placed an order.

use domain::{Code, Failure, Result, Timestamp};
use ledger::{Halt, Transaction};

use crate::{Gate, Owner, codes, void_open_plans};

impl Gate {
    /// Stops every checkout until the owner resumes. Gives the failure to report.
    pub fn halt(&mut self, halt: Halt) -> Failure {
        let failure = failure(&halt);
        self.unwritten_halt = Some(halt);
        // The order is the news, even while the disk refuses the stop.
        drop(self.transact(|_, _| Ok(())));
        failure
    }

    pub fn check_not_halted(&mut self) -> Result<()> {
        self.transact(|ledger, _| check(ledger))
    }

    pub fn resume(&mut self, owner: &Owner) -> Result<()> {
        self.transact_as(owner, |ledger, now| {
            let mut policy = ledger.policy()?;
            let not_stopped = || Code::INVALID_REQUEST.because("Checkouts are not stopped.");
            policy.halt.take().ok_or_else(not_stopped)?;
            ledger.set_policy(&policy)?;
            ledger.log(now, "resumed", None, "")
        })
    }
}

pub(crate) fn write(ledger: &mut Transaction, halt: &Halt, now: Timestamp) -> Result<()> {
    let mut policy = ledger.policy()?;
    policy.halt = Some(halt.clone());
    ledger.set_policy(&policy)?;
    let is_checkout = |plan: &ledger::Plan| plan.facts.action == ledger::Action::Checkout;
    void_open_plans(ledger, "An order appeared that nobody approved.", now, is_checkout)?;
    ledger.log(now, "halted", None, &format!("«{}» {}", halt.caption, halt.orders.join(", ")))
}

pub(crate) fn check(ledger: &Transaction) -> Result<()> {
    ledger.policy()?.halt.map_or(Ok(()), |halt| Err(failure(&halt)))
}

fn failure(Halt { at, caption, orders }: &Halt) -> Failure {
    let outcome = if orders.is_empty() {
        "the site said that an order was placed".to_owned()
    } else {
        format!("order {} appeared", orders.join(", "))
    };
    let message = format!(
        "«{caption}» should only open the checkout, but after it was pressed at {} {outcome}. Do not \
         try again. Tell the owner to look at their orders now, and to cancel one that they do not \
         want. No checkout opens until they run `shopsteward owner resume`.",
        at.strftime("%Y-%m-%d %H:%M UTC"),
    );
    codes::UNEXPECTED_ORDER.because(message).requiring("check_orders")
}
