//! The stores' refusals. None quotes a merchant, whose words could hold orders or a cart's key.

use domain::{Code, Failure};
pub use tool::catalogue::UNPARSEABLE;

pub const BASKET_UNVERIFIED: Code = Code::new("basket_unverified");
pub const CART_REFUSED: Code = Code::new("cart_refused");
pub const LOGIN_REQUIRED: Code = Code::new("login_required");
pub const NOT_RECORDED: Code = Code::new("not_recorded");
pub const NOT_SUPPORTED: Code = Code::new("not_supported");
pub const ORDER_BEING_AMENDED: Code = Code::new("order_being_amended");
pub const SITE_BLOCKED: Code = Code::new("site_blocked");
pub const STORE_REFUSED: Code = Code::new("store_refused");
pub const UNKNOWN_ORDER: Code = Code::new("unknown_order");
pub const UNKNOWN_PRODUCT: Code = Code::new("unknown_product");
pub const UNKNOWN_STORE: Code = Code::new("unknown_store");

/// The same for an id that is forged, mistyped or gone.
pub fn unknown_product() -> Failure {
    UNKNOWN_PRODUCT.because("There is no such product. Use an id from basket_search_products.")
}
