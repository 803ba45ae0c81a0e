//! An owner who is honest about `--placed`, and tries `--not-placed` at any time.

use domain::Site;
use gate::Settings;

use crate::fault::Operation;
use crate::history::History;
use crate::judge::Judge;
use crate::shop::{MINUTE, random_basket};

impl History {
    pub fn approve(&mut self, plan: usize) -> Option<()> {
        let record = &mut self.judge.plans[plan];
        let token = record.token.clone();
        let is_typo = self.rng.u8(..12) == 0;
        let total = if is_typo { "1".to_owned() } else { record.facts.total?.to_string() };
        // The owner has agreed, whether or not the reply reaches them.
        record.is_approved |= !is_typo;
        if self.rng.u8(..3) > 0 {
            return self
                .ask(Operation::Approve, plan, |gate, owner| gate.approve(owner, &token, &total))
                .map(drop);
        }
        let about = format!("{plan} by code");
        let code = self.call(Operation::Approve, about, |gate, owner| {
            gate.issue_code(owner, &token, &total)
        })?;
        self.judge.plans[plan].code = Some(code);
        Some(())
    }

    pub fn reject(&mut self) -> Option<()> {
        let plan = self.pick_plan(Judge::may_be_open)?;
        let token = self.judge.plans[plan].token.clone();
        self.ask(Operation::Reject, plan, |gate, owner| gate.reject(owner, &token)).map(drop)
    }

    /// Often the very thing that the agent is buying.
    pub fn buy_by_hand(&mut self) -> Option<()> {
        let facts = if self.rng.bool() {
            let plan = self.pick_plan(Judge::may_be_unsettled)?;
            self.judge.plans[plan].facts.clone()
        } else {
            random_basket(&mut self.rng)
        };
        self.note("the owner buys by hand");
        self.shop.place(&facts, None, self.shop.now, &mut self.rng);
        Some(())
    }

    pub fn resolve(&mut self) -> Option<()> {
        let plan = self.pick_plan(Judge::may_be_unsettled)?;
        if self.judge.plans[plan].facts.site == Site::Store {
            return self.settle_hand_off(plan);
        }
        let token = self.judge.plans[plan].token.clone();
        let ours = self.judge.orders_of(plan, &self.shop).next().map(|order| order.number.clone());
        // No closed tab bounds a checkout of their own, so about that one they are not careless.
        if ours.is_some() && (self.rng.bool() || self.judge.plans[plan].was_bought_anew) {
            let number = ours.filter(|_| self.rng.bool());
            return self
                .ask(Operation::Resolve, plan, |gate, owner| {
                    gate.declare_placed(
                        owner,
                        &token,
                        gate::Placed { order: number.map(gate::Order::named), paid: None },
                    )
                })
                .map(drop);
        }
        let tab = self
            .ask(Operation::Status, plan, |gate, _| gate.attempt_to_resolve(&token))?
            .click()?
            .tab
            .clone();
        // A frozen browser does not close the tab.
        if self.rng.u8(..5) > 0 {
            self.note(format!("{tab} is closed"));
            self.shop.close_tab(&tab, &mut self.rng);
        }
        if self.declare_not_placed(plan, &tab).is_none() {
            let patience = self.rng.i64(8 * MINUTE..13 * MINUTE);
            self.pass(patience);
            self.declare_not_placed(plan, &tab)?;
        }
        Some(())
    }

    fn declare_not_placed(&mut self, plan: usize, tab: &str) -> Option<()> {
        let token = self.judge.plans[plan].token.clone();
        self.note_if_gone(plan, tab)?;
        let mut seen = self.read_orders(plan);
        if self.rng.u8(..4) == 0 {
            seen.doubts =
                seen.matching.drain(..).map(|it| gate::Doubt::Unlike(it.order.number)).collect();
        }
        // The daemon's own rounds look at the tab too, and the clock can jump in between.
        if self.rng.u8(..4) == 0 {
            let jump = self.rng.i64(0..60 * MINUTE);
            self.set_clock_back(jump);
            self.note_if_gone(plan, tab)?;
        }
        self.judge.plans[plan].was_disowned = true;
        self.ask(Operation::Resolve, plan, |gate, owner| {
            gate.declare_not_placed(owner, &token, &seen, Settings::default())
        })
        .map(drop)
    }

    fn note_if_gone(&mut self, plan: usize, tab: &str) -> Option<()> {
        if self.shop.has_tab(tab) {
            return Some(());
        }
        let token = self.judge.plans[plan].token.clone();
        self.call(Operation::NoteTabGone, plan, |gate, _| gate.note_tab_gone(&token))
    }
}
