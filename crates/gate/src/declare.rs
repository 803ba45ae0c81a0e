//! The owner's word on what became of an attempt.

use domain::{Money, Result, Token};
use ledger::{Basis, Order, Plan, Settlement, State, Transaction};

use crate::settle::{doubts, settle};
use crate::{Gate, Observation, Owner, Settings, SettleRefusal, Wait, find};

/// In place of a number, rules out all that could not be read: the owner has looked for themselves.
pub const UNCLEAR: &str = "unclear";
const MAX_NUMBER_CHARACTERS: usize = 64;

#[derive(Clone, Debug, Default)]
pub struct Placed {
    /// As the site spells and shows it.
    pub order: Option<Order>,
    /// With delivery and tax.
    pub paid: Option<Money>,
}

impl Gate {
    /// The plan, if the owner may settle its attempt or correct what is known of it.
    pub fn attempt_to_resolve(&mut self, token: &Token) -> Result<Plan> {
        self.transact(|ledger, _| find_resolvable(ledger, token))
    }

    /// Records that these are not the attempt's, so that they are never taken for it.
    pub fn rule_out(&mut self, owner: &Owner, token: &Token, names: &[String]) -> Result<Plan> {
        self.transact_as(owner, |ledger, now| {
            let mut plan = find_resolvable(ledger, token)?;
            for name in names {
                check_spelling(name)?;
                if plan.settlement().is_some_and(|it| it.order_number.as_ref() == Some(name)) {
                    return Err(SettleRefusal::OwnNumber { number: name.clone() }.into());
                }
                let click = plan.click_mut().ok_or(SettleRefusal::NoOrdersRead)?;
                if !click.not_ours.contains(name) {
                    click.not_ours.push(name.clone());
                    ledger.log(now, "not_ours", Some(token), name)?;
                }
                if let Some(settlement) = plan.settlement_mut() {
                    settlement.duplicates.retain(|order| order.number != *name);
                }
            }
            ledger.save(&plan, now).map(|()| plan)
        })
    }

    /// Settles the attempt as `succeeded`. For one that has, it corrects the number or the amount,
    /// or with neither notes that the owner knows of its duplicates and its payment.
    pub fn declare_placed(&mut self, owner: &Owner, token: &Token, placed: Placed) -> Result<Plan> {
        self.transact_as(owner, |ledger, now| {
            let mut plan = find_resolvable(ledger, token)?;
            let Placed { order, paid } = placed;
            order.iter().try_for_each(|order| check_is_free(ledger, &plan, &order.number))?;
            let currency = |amount: Money| amount.currency;
            if paid.is_some() && paid.map(currency) != plan.facts.total.map(currency) {
                return Err(SettleRefusal::OtherCurrency.into());
            }
            let mut said = "The owner said that it was placed".to_owned();
            said.extend(order.as_ref().map(|order| format!(" as {}", order.number)));
            said.extend(paid.map(|paid| format!(" for {paid}")));
            said.push('.');
            let Some(settlement) = plan.settlement_mut() else {
                let mut settlement = Settlement::new(now, Basis::OwnerDeclared, said);
                amend(&mut settlement, order, paid);
                return settle(ledger, plan, State::Succeeded, settlement);
            };
            let earlier = settlement.order_number.clone();
            if order.is_none() && paid.is_none() {
                settlement.is_acknowledged = true;
                ledger.log(now, "acknowledged", Some(token), "")?;
            } else {
                amend(settlement, order, paid);
                if earlier != settlement.order_number {
                    (settlement.basis, settlement.evidence) = (Basis::OwnerDeclared, said.clone());
                }
                let was = earlier.as_deref().unwrap_or("none");
                ledger.log(
                    now,
                    "corrected",
                    Some(token),
                    &format!("{said} Its number was {was}."),
                )?;
            }
            // Or the next look would find the number that was taken back, as a duplicate.
            let dropped = earlier.filter(|earlier| settlement.numbers().all(|it| it != earlier));
            if let Some(click) = plan.click_mut() {
                click.not_ours.extend(dropped);
            }
            ledger.save(&plan, now).map(|()| plan)
        })
    }

    /// Needs the tab gone, the settling time over, and after that a read that found nothing.
    pub fn declare_not_placed(
        &mut self,
        owner: &Owner,
        token: &Token,
        seen: &Observation,
        settings: Settings,
    ) -> Result<Plan> {
        self.transact_as(owner, |ledger, now| {
            let plan = find_unsettled(ledger, token)?;
            let (action, noun) = (plan.facts.action, plan.facts.action.noun());
            let found = doubts(ledger, &plan, seen)?;
            if !found.is_empty() {
                return Err(SettleRefusal::InDoubt { action, doubts: found }.into());
            }
            let click = plan.click().ok_or(SettleRefusal::NoOrdersRead)?;
            let gone_at = click.tab_gone_at.ok_or(SettleRefusal::TabStillOpen)?;
            // A read that seems to lie in the future began before the clock was set back.
            let gone_for = ledger.policy()?.clock.surely_between(gone_at, seen.started_at.min(now));
            if let Some(wait) = Wait::of(settings.settling_time() - gone_for) {
                return Err(SettleRefusal::TooEarly { action, wait }.into());
            }
            let mut evidence = format!(
                "The owner said that it was not placed, and no {noun} showed after the settling \
                 time."
            );
            if !click.not_ours.is_empty() {
                evidence = format!("{evidence} They ruled out: {}.", click.not_ours.join(", "));
            }
            let settlement = Settlement::new(now, Basis::OwnerDeclared, evidence);
            settle(ledger, plan, State::NotPlaced, settlement)
        })
    }

    /// For a hand-off. It needs no wait: nothing that we sent a store becomes an order without a person.
    pub fn declare_not_paid(&mut self, owner: &Owner, token: &Token) -> Result<Plan> {
        self.transact_as(owner, |ledger, now| {
            let plan = find_unsettled(ledger, token)?;
            if plan.click().is_some() {
                return Err(SettleRefusal::NeedsLook.into());
            }
            let evidence = "The owner said that it was not placed.";
            let settlement = Settlement::new(now, Basis::OwnerDeclared, evidence);
            settle(ledger, plan, State::NotPlaced, settlement)
        })
    }
}

fn amend(settlement: &mut Settlement, order: Option<Order>, paid: Option<Money>) {
    settlement.paid = paid.or(settlement.paid);
    let Some(Order { number, standing }) = order else { return };
    let standing = std::mem::replace(&mut settlement.standing, standing);
    let earlier = settlement.order_number.replace(number.clone());
    let was_duplicate = settlement.duplicates.iter().any(|it| it.number == number);
    settlement.duplicates.retain(|it| it.number != number);
    // One that we matched may be a further order of the click, until the owner rules it out.
    let stays = was_duplicate || settlement.basis == Basis::MatchingOrder;
    if let Some(number) = earlier.filter(|earlier| stays && *earlier != number) {
        settlement.duplicates.push(Order { number, standing });
        settlement.is_acknowledged &= was_duplicate;
    }
    settlement.lead_with_one_that_stands();
}

fn check_spelling(name: &str) -> Result<()> {
    let is_plain = name.chars().all(|c| c.is_alphanumeric() || "-_#./".contains(c));
    if is_plain && (1..=MAX_NUMBER_CHARACTERS).contains(&name.chars().count()) {
        return Ok(());
    }
    Err(SettleRefusal::NotANumber { max_characters: MAX_NUMBER_CHARACTERS }.into())
}

fn check_is_free(ledger: &Transaction, plan: &Plan, number: &str) -> Result<()> {
    check_spelling(number)?;
    let (action, number) = (plan.facts.action, number.to_owned());
    if plan.click().is_some_and(|click| click.listed.names().contains(&number)) {
        return Err(SettleRefusal::Older { action, number }.into());
    }
    match ledger.claimant(&plan.facts.account, action, &number)? {
        Some(other) if other != plan.token => {
            Err(SettleRefusal::OtherPlans { action, number, plan: other }.into())
        }
        _ => Ok(()),
    }
}

fn find_resolvable(ledger: &Transaction, token: &Token) -> Result<Plan> {
    let plan = find(ledger, token)?;
    if matches!(plan.state, State::Unknown | State::HandedOff | State::Succeeded) {
        return Ok(plan);
    }
    Err(SettleRefusal::NotUnsettled { state: plan.state }.into())
}

fn find_unsettled(ledger: &Transaction, token: &Token) -> Result<Plan> {
    let plan = find_resolvable(ledger, token)?;
    let Some(settlement) = plan.settlement() else { return Ok(plan) };
    let (action, number) = (plan.facts.action, settlement.order_number.clone());
    Err(SettleRefusal::PlacedAfterAll { action, number }.into())
}
