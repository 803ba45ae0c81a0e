//! What can go wrong on Ozon.

pub mod lists;

use domain::Code;

pub const AGE_CONFIRMATION_REQUIRED: Code = Code::new("age_confirmation_required");
/// A change was sent, and a reload does not show it.
pub const CHANGE_UNVERIFIED: Code = Code::new("change_unverified");
pub const INVALID_CURSOR: Code = Code::new("invalid_cursor");
pub const INVALID_URL: Code = Code::new("invalid_url");
pub const LOGIN_REQUIRED: Code = Code::new("login_required");
pub const NOTHING_TO_REPORT: Code = Code::new("nothing_to_report");
pub const NOT_IN_CART: Code = Code::new("not_in_cart");
pub const OUT_OF_STOCK: Code = Code::new("out_of_stock");
/// A page loaded but does not have the landmarks that the site pack names.
pub const PAGE_CHANGED: Code = Code::new("page_changed");
pub const PRODUCT_NOT_FOUND: Code = Code::new("product_not_found");
/// A ref given to `ozon_repair` is not in the outline, or its text does not verify as the field.
pub const REPAIR_REJECTED: Code = Code::new("repair_rejected");
/// A robot check, a refusal, or a redirect to another country's shop.
pub const SITE_BLOCKED: Code = Code::new("site_blocked");
/// The page shows another SKU than the one asked for.
pub const TARGET_CHANGED: Code = Code::new("target_changed");
pub const UNKNOWN_REPAIR: Code = Code::new("unknown_repair");
pub const UNKNOWN_REVIEW: Code = Code::new("unknown_review");
pub const UNKNOWN_ORDER: Code = Code::new("unknown_order");
pub const VARIANT_CHANGED: Code = Code::new("variant_changed");
pub const VARIANT_IDENTITY_UNVERIFIED: Code = Code::new("variant_identity_unverified");
pub const VARIANT_UNAVAILABLE: Code = Code::new("variant_unavailable");
