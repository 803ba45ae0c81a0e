//! A store's cart: a person may pay for it once its link is out, and only the owner settles it.

use domain::{AccountId, Site};
use gate::{Action, Facts, InFlight, Permit};

use crate::fault::Operation;
use crate::history::History;

pub fn at_a_store(basket: Facts) -> Facts {
    let account = AccountId::new(Site::Store, "store");
    Facts { site: Site::Store, account, action: Action::HandOff, ..basket }
}

impl History {
    /// The link leaves only with the gate's answer. The control has no permit, and never waits for one.
    pub fn hand_off(
        &mut self,
        plan: usize,
        click: usize,
        right: Option<(Permit, InFlight)>,
    ) -> Option<()> {
        if let Some((permit, _in_flight)) = right {
            self.ask(Operation::Confirm, plan, |gate, _| {
                gate.hand_off(permit.spend(), "link".to_owned())
            })?;
        }
        self.judge.clicks[click].was_sent = true;
        if self.rng.bool() {
            self.note(format!("a person pays for the cart of plan {plan}"));
            let facts = self.judge.plans[plan].facts.clone();
            self.shop.place(&facts, Some(click), self.shop.now, &mut self.rng);
        }
        Some(())
    }

    /// The owner knows whether they paid.
    pub fn settle_hand_off(&mut self, plan: usize) -> Option<()> {
        let token = self.judge.plans[plan].token.clone();
        let has_paid = self.has_paid(plan);
        self.judge.plans[plan].was_disowned |= !has_paid;
        let settled = self.ask(Operation::Resolve, plan, |gate, owner| {
            if has_paid {
                gate.declare_placed(owner, &token, gate::Placed::default())
            } else {
                gate.declare_not_paid(owner, &token)
            }
        });
        settled.map(drop)
    }

    /// Also for an attempt that began without the order list, which no reading can settle.
    pub fn report_if_paid(&mut self, plan: usize) {
        let record = &self.judge.plans[plan];
        if (record.facts.site == Site::Store || record.is_list_unread) && self.has_paid(plan) {
            self.settle_hand_off(plan);
        }
    }

    fn has_paid(&self, plan: usize) -> bool {
        self.judge.orders_of(plan, &self.shop).next().is_some()
    }
}
