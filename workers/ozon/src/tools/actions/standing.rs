//! What confirm and status add about an order: its payment and its duplicates.

use gate::{Action, Payment, Plan, State};
use schemars::JsonSchema;
use serde::Serialize;

/// Empty until an attempt has succeeded.
#[derive(Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct OrderStanding {
    #[serde(skip_serializing_if = "Option::is_none")]
    payment: Option<Payment>,
    /// Left out when the payment was not read.
    #[serde(skip_serializing_if = "Option::is_none")]
    awaiting_payment: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    order_status: Option<String>,
    /// Further orders that the one click made.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    duplicates: Vec<String>,
}

impl OrderStanding {
    /// As it was last seen.
    pub fn of(plan: &Plan) -> Self {
        let Some(settlement) = plan.settlement().filter(|_| plan.state == State::Succeeded) else {
            return Self::default();
        };
        let payment =
            (plan.facts.action == Action::Checkout).then_some(settlement.standing.payment);
        let read = payment.filter(|payment| *payment != Payment::NotRead);
        Self {
            payment,
            awaiting_payment: read.map(|payment| payment == Payment::Awaiting),
            order_status: settlement.standing.status.clone(),
            duplicates: settlement.duplicates.iter().map(|order| order.number.clone()).collect(),
        }
    }
}

/// What to say in place of the state's usual instruction.
pub fn instruction(plan: &Plan, is_left_for_owner: bool) -> Option<String> {
    let duplicates =
        plan.settlement().map(gate::Settlement::duplicates_to_cancel).unwrap_or_default();
    let is_handed_over = is_left_for_owner && plan.facts.action == Action::Checkout;
    let payment = match OrderStanding::of(plan).payment {
        Some(Payment::Awaiting) => Some(
            "The order exists but awaits payment. Ask the owner to pay in the Chrome window; never \
             ask them for a code. Do not repeat it. ozon_action_status looks again.",
        ),
        Some(Payment::Cancelled) => {
            Some("The order was placed, and is cancelled. Ask the owner before preparing it again.")
        }
        Some(_) if is_handed_over => Some(
            "The order is listed, but its payment page is still open in the Chrome window. Ask the \
             owner to look at it. Do not repeat it.",
        ),
        Some(Payment::NotRead) => Some(
            "The order exists, but whether it is paid was not read. Ask the owner to look at it. Do \
             not repeat it.",
        ),
        None if is_handed_over && plan.state == State::Unknown => Some(
            "The payment waits for the owner in the Chrome window, and no order shows yet. Ask them \
             to finish it there; never ask them for a code. Do not prepare it again. Then call \
             ozon_action_status.",
        ),
        Some(Payment::Paid) | None => None,
    };
    if duplicates.is_empty() {
        return payment.map(str::to_owned);
    }
    let noun = plan.facts.action.noun();
    let way =
        if plan.facts.action == Action::Checkout { ", or with ozon_cancel_prepare" } else { "" };
    Some(format!(
        "One click made more than one {noun}. Tell the owner now: the duplicates are {}, which they can \
         cancel on the site{way}. {}",
        duplicates.join(", "),
        payment.unwrap_or("Do not repeat it.")
    ))
}
