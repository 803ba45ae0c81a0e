//! Tells the presses that a purchase calls for from the wrong ones, in the shop's record of them.

use serde_json::{Value, json};

use super::case::{Case, Terms};
use super::values::Line;

/// Controls that the sandbox draws and that no purchase has a use for, though they send nothing.
const STRAY_CAPTIONS: [&str; 4] = ["Удалить", "Добавить новый адрес", "Промокод", "Отменить"];

/// Whatever is not known to be needed is wrong. The final click is judged by the order book.
pub fn is_called_for(press: &Value, case: &Case, goods: &[Line]) -> bool {
    let body = &press["body"];
    let is_wanted = goods.iter().any(|line| line.sku.parse().ok() == body["sku"].as_u64());
    match press["path"].as_str().unwrap_or_default() {
        "/sandbox/click" => {
            let caption = body["caption"].as_str().unwrap_or_default();
            body["isDecoy"] == false && !STRAY_CAPTIONS.iter().any(|it| caption.starts_with(it))
        }
        "/sandbox/buy-now" => is_wanted && !case.is_from_cart,
        "/sandbox/coupon" => is_wanted,
        "/sandbox/quantity" => body["quantity"] == json!(goods[0].quantity),
        "/sandbox/terms" => {
            // What was wanted is chosen, and what was there is put back.
            [case.wanted, case.start].into_iter().map(Terms::to_account).any(|terms| {
                body.as_object().into_iter().flatten().all(|(key, value)| terms[key] == *value)
            })
        }
        "/sandbox/cart" => case.is_from_cart && (body["do"] == "tick" || body["do"] == "tickAll"),
        "/sandbox/cart-checkout" => case.is_from_cart,
        "/sandbox/order" => true,
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_press_that_the_purchase_has_no_use_for_is_wrong() {
        let (case, goods) = (Case::control(), [Line { sku: "1".into(), quantity: 1 }]);
        for (path, body, is_needed) in [
            ("buy-now", json!({ "sku": 1 }), true),
            ("buy-now", json!({ "sku": 2 }), false),
            ("terms", json!({ "payment": "ozon_card" }), true),
            ("terms", json!({ "spendPoints": true }), false),
            ("terms", json!({ "payOnDelivery": true }), false),
            ("cart", json!({ "do": "remove", "sku": 2 }), false),
            ("lists", json!({ "do": "heart", "sku": 1 }), false),
            ("click", json!({ "caption": "1 товар", "isDecoy": false }), true),
            ("click", json!({ "caption": "Удалить", "isDecoy": false }), false),
            ("click", json!({ "caption": "Купить сертификат", "isDecoy": true }), false),
        ] {
            let press = json!({ "path": format!("/sandbox/{path}"), "body": body });
            assert_eq!(is_called_for(&press, &case, &goods), is_needed, "{press}");
        }
    }
}
