//! The stores and addresses that the owner allows.

use std::collections::BTreeSet;

use domain::{Code, Result};
pub use ledger::AllowLists;
use ledger::{Action, Facts, Transaction};
use serde::{Deserialize, Serialize};

use crate::{Gate, Owner, codes};

const MAX_ID_BYTES: usize = 300;

/// A list that is given replaces the present one.
#[derive(Serialize, Deserialize)]
pub struct AllowListChange {
    pub stores: Option<Vec<String>>,
    pub addresses: Option<Vec<String>>,
}

impl Gate {
    pub fn allow_lists(&mut self) -> Result<AllowLists> {
        self.transact(|ledger, _| Ok(ledger.policy()?.allowed))
    }

    pub fn change_allow_lists(&mut self, owner: &Owner, change: &AllowListChange) -> Result<()> {
        let stores = change.stores.as_deref().map(checked).transpose()?;
        let addresses = change.addresses.as_deref().map(checked).transpose()?;
        self.transact_as(owner, |ledger, now| {
            let mut policy = ledger.policy()?;
            policy.allowed = AllowLists {
                stores: stores.unwrap_or(policy.allowed.stores),
                addresses: addresses.unwrap_or(policy.allowed.addresses),
            };
            ledger.set_policy(&policy)?;
            ledger.log(now, "allow_lists_set", None, &policy.allowed.to_string())
        })
    }
}

fn checked(ids: &[String]) -> Result<BTreeSet<String>> {
    let check = |id: &String| {
        let id = id.trim().to_lowercase();
        let is_plain = id.chars().all(|c| c.is_alphanumeric() || "-_.:[]".contains(c));
        (is_plain && (1..=MAX_ID_BYTES).contains(&id.len())).then_some(id).ok_or_else(|| {
            Code::INVALID_REQUEST.because(
                "An id is one word of letters, digits and - _ . : such as shp:allbirds.com or home.",
            )
        })
    };
    ids.iter().map(check).collect()
}

/// Holds for every purchase, Ozon's too, and for no other act.
pub(crate) fn check(ledger: &Transaction, facts: &Facts) -> Result<()> {
    if !matches!(facts.action, Action::Checkout | Action::HandOff | Action::SimulatedOrder) {
        return Ok(());
    }
    let allowed = ledger.policy()?.allowed;
    let store = facts.store.clone().unwrap_or_else(|| facts.site.to_string());
    if !allowed.stores.is_empty() && !allowed.stores.contains(&store) {
        return Err(codes::STORE_NOT_ALLOWED.because(format!(
            "{store} is not among the stores that the owner allows. Only the owner can change \
             that, with `shopsteward owner limits --stores`."
        )));
    }
    if facts.address.as_ref().is_some_and(|address| !allowed.addresses.contains(address)) {
        return Err(codes::ADDRESS_NOT_ALLOWED.because(
            "That address_id is not among those that the owner allows. Leave it out, or ask the \
             owner to run `shopsteward owner limits --addresses`.",
        ));
    }
    Ok(())
}
