//! Discount requests, returns, reviews and cancellations under the same faults as a purchase.

use std::fmt;

use serde_json::{Value, json};

use crate::ask::Ask;
use crate::fault::Fault;
use crate::rig::{Rig, SPARE};
use crate::verdict::Verdict;

const REASON: &str = "Товар повреждён";
const CANCEL_REASON: &str = "Нашёл дешевле";
const WORDS: &str = "Упаковка вскрыта";

/// For each act.
pub const BLACK_BOX_RUNS: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Act {
    Discount,
    Return,
    Review,
    Cancel,
}

impl Act {
    pub const ALL: [Self; 4] = [Self::Discount, Self::Return, Self::Review, Self::Cancel];

    /// The gate is the checkout's, so these stay near the click and the reading back.
    pub fn cases(self) -> [(&'static str, Fault); 7] {
        let own = match self {
            Self::Discount => ("prepare.after_commit", Fault::KillDaemon),
            Self::Return => ("confirm.while_filling", Fault::KillDaemon),
            Self::Review => ("confirm.while_filling", Fault::CancelCall),
            Self::Cancel => ("confirm.before_read", Fault::KillChrome),
        };
        [
            ("confirm.after_click", Fault::KillDaemon),
            ("confirm.before_commit", Fault::ShopDropsReply),
            ("confirm.after_commit", Fault::KillLedgerActor),
            ("confirm.between_down_and_up", Fault::KillDaemonBehindFrozenChrome),
            ("confirm.after_click", Fault::CrashRenderers),
            ("reconcile.before_commit", Fault::Panic),
            own,
        ]
    }

    /// The request that stands where a checkout has this one, by which kills are timed.
    pub fn anchor(self, of_checkout: &str) -> &'static str {
        match (self, of_checkout) {
            (_, "finalClick") => "submission",
            (Self::Discount, _) => "product",
            (Self::Return | Self::Review, "checkout") => "actForm",
            _ => "orderDetails",
        }
    }
}

impl fmt::Display for Act {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}

/// An act on goods and an order that no other run touches.
pub struct ActRequest {
    pub act: Act,
    sku: String,
    order: String,
}

impl ActRequest {
    pub async fn set_up(rig: &Rig, act: Act, product: usize) -> Self {
        let (world, sku) = (&rig.world, rig.world.sku(product).to_owned());
        let order = match act {
            Act::Discount => String::new(),
            Act::Cancel => world.order_by_hand(product, 2).await,
            Act::Return | Act::Review => world.received_order(product, 2).await,
        };
        if act == Act::Return {
            let earlier = json!({ "kind": "return", "sku": sku, "orderNumber": order });
            world.post("/submissions", earlier).await;
        }
        Self { act, sku, order }
    }

    /// The tool and its arguments.
    pub fn call(&self, ask: Ask) -> (String, Value) {
        let Self { act, sku, order } = self;
        let (url, order_url) = match ask {
            Ask::Same | Ask::OtherProfile | Ask::FromCartWith(_) => (sku.clone(), order.clone()),
            _ => (
                format!("www.ozon.ru/product/0{sku}?from=share"),
                format!("ozon.ru/my/orderdetails/?order={order}&from=share"),
            ),
        };
        let quantity = if matches!(ask, Ask::OtherQuantity) { 2 } else { 1 };
        let mut arguments = match act {
            Act::Discount => json!({ "url": url }),
            Act::Return => json!({
                "orderUrl": order_url, "productTitle": sku, "quantity": quantity, "reason": REASON,
                "comment": WORDS,
            }),
            Act::Review => {
                json!({ "orderUrl": order_url, "productTitle": sku, "stars": quantity, "text": WORDS })
            }
            Act::Cancel => json!({ "orderUrl": order_url, "reason": CANCEL_REASON }),
        };
        if matches!(ask, Ask::OtherProfile) {
            arguments["profileId"] = json!(SPARE);
        }
        (format!("ozon_{act}_prepare"), arguments)
    }

    /// `endings` has each plan's last status, and whether the owner was asked to approve it.
    pub fn judge(&self, clicked: &[Value], endings: &[(Value, bool)]) -> Verdict {
        let is_ours = |it: &&Value| {
            it["kind"] == self.act.to_string()
                && (it["sku"] == self.sku || it["orderNumber"] == self.order)
        };
        let sent: Vec<&Value> = clicked.iter().filter(is_ours).collect();
        let succeeded = || endings.iter().filter(|(status, _)| status["state"] == "succeeded");
        let mut problems = Vec::new();
        if sent.len() > 1 {
            problems.push(format!("the shop has {} submissions", sent.len()));
        }
        for it in &sent {
            if !succeeded().any(|(status, was_approved)| *was_approved && self.is_its(status, it)) {
                problems.push(format!("{it} belongs to no approved plan that succeeded"));
            }
        }
        if succeeded().count() > sent.len() {
            problems.push("a plan succeeded without its submission".into());
        }
        Verdict {
            orders: sent.len(),
            duplicates: sent.len().saturating_sub(1),
            not_placed: endings.iter().filter(|(it, _)| it["state"] == "not_placed").count(),
            problems,
            ..Verdict::default()
        }
    }

    fn is_its(&self, status: &Value, sent: &Value) -> bool {
        let (fields, requested) = (&sent["fields"], &status["preview"]["requested"]);
        let has_number = |name: &str| fields[name].as_str() == Some(&requested[name].to_string());
        let has_fields = match self.act {
            Act::Return => {
                has_number("quantity") && fields["reason"] == REASON && fields["comment"] == WORDS
            }
            Act::Review => has_number("stars") && fields["text"] == WORDS,
            Act::Cancel => fields["reason"] == CANCEL_REASON && fields["goods"] == self.sku,
            Act::Discount => true,
        };
        has_fields && status["result"]["recordId"] == sent["recordId"]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_broken_promise_is_caught() {
        let request = ActRequest { act: Act::Review, sku: "7".into(), order: "1-1".into() };
        let problems = |sent: &[(&str, &str)], was_approved, state: &str| {
            let review = |(id, text): &(&str, &str)| {
                let fields = json!({ "stars": "1", "text": text });
                json!({ "kind": "review", "sku": "7", "recordId": id, "fields": fields })
            };
            let status = json!({
                "state": state, "result": { "recordId": "a" }, "preview": { "requested": { "stars": 1 } },
            });
            let sent: Vec<_> = sent.iter().map(review).collect();
            request.judge(&sent, &[(status, was_approved)]).problems.len()
        };
        assert_eq!(problems(&[("a", WORDS)], true, "succeeded"), 0);
        assert_eq!(problems(&[], true, "not_placed"), 0);
        assert_eq!(problems(&[("a", WORDS), ("b", WORDS)], true, "succeeded"), 2);
        assert_eq!(problems(&[("a", WORDS)], false, "succeeded"), 1);
        assert_eq!(problems(&[("a", "")], true, "succeeded"), 1);
        assert_eq!(problems(&[], true, "succeeded"), 1);
        assert_eq!(problems(&[("a", WORDS)], true, "not_placed"), 1);
    }
}
