//! A plan that the owner finishes: at once, late, after a crash, or never.

use crate::fault::Operation;
use crate::history::History;
use crate::judge::Judge;
use crate::owner_steps::is_owners;
use crate::shop::Maker;
use crate::summary::Case;

impl History {
    pub fn finish_a_plan(&mut self) -> Option<()> {
        let waits = |judge: &Judge, plan: usize| {
            is_owners(&judge.plans[plan].facts) && judge.is_worth_retrying(plan)
        };
        self.pick_plan(waits).and_then(|plan| self.press_as_owner(plan))
    }

    /// The owner presses once, and only for an attempt that the gate says is waiting.
    pub fn press_as_owner(&mut self, plan: usize) -> Option<()> {
        let (token, facts) =
            (self.judge.plans[plan].token.clone(), self.judge.plans[plan].facts.clone());
        if !is_owners(&facts) {
            return None;
        }
        let reply = self.ask(Operation::Status, plan, |gate, _| gate.plan(&token))?;
        let record = &self.judge.plans[plan];
        let click = record.click.filter(|_| reply.state.is_unsettled() && !record.was_disowned)?;
        if std::mem::replace(&mut self.judge.clicks[click].was_sent, true) {
            return None;
        }
        self.count(Case::OwnerPressed);
        let tab = self.judge.clicks[click].tab.clone();
        if self.shop.has_tab(&tab) {
            self.note(format_args!("the owner presses for plan {plan} in {tab}"));
            self.judge.clicks[click].pressed_at = Some(self.shop.now);
            self.shop.submit(&tab, &facts, click, &mut self.rng);
        } else {
            self.note(format_args!("the window is gone, so the owner checks plan {plan} out anew"));
            self.judge.plans[plan].was_bought_anew = true;
            self.shop.place(&facts, Maker::Click(click), &mut self.rng);
        }
        Some(())
    }
}
