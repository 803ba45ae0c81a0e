//! The codes of what can go wrong on Ozon.

use domain::Code;

pub const INVALID_CURSOR: Code = Code::new("invalid_cursor");
pub const INVALID_URL: Code = Code::new("invalid_url");
pub const LOGIN_REQUIRED: Code = Code::new("login_required");
pub const NOTHING_TO_REPORT: Code = Code::new("nothing_to_report");
pub const NOT_IN_CART: Code = Code::new("not_in_cart");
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
pub const COLLECTION_FIELDS_REQUIRED: Code = Code::new("collection_fields_required");
pub const COLLECTION_REQUIRED: Code = Code::new("collection_required");
pub const LIST_AMBIGUOUS: Code = Code::new("list_ambiguous");
pub const LIST_ATTEMPT_UNRESOLVED: Code = Code::new("list_attempt_unresolved");
pub const LIST_COMMIT_UNVERIFIED: Code = Code::new("list_commit_unverified");
pub const LIST_NOT_FOUND: Code = Code::new("list_not_found");
/// An index or a list could not be read whole.
pub const NATIVE_UI_INCOMPLETE: Code = Code::new("native_ui_incomplete");
pub const PICKER_EXTRA_PRODUCTS: Code = Code::new("picker_extra_products");
pub const PICKER_IDENTITY_UNVERIFIED: Code = Code::new("picker_identity_unverified");
pub const PICKER_STATE_UNVERIFIED: Code = Code::new("picker_state_unverified");
pub const VISIBILITY_UNVERIFIED: Code = Code::new("visibility_unverified");

/// Those that a reply gives as the `reason` of `unverified`, even when nothing was saved.
pub const REASONS: [Code; 9] = [
    COLLECTION_FIELDS_REQUIRED,
    LIST_AMBIGUOUS,
    LIST_ATTEMPT_UNRESOLVED,
    LIST_COMMIT_UNVERIFIED,
    NATIVE_UI_INCOMPLETE,
    PICKER_EXTRA_PRODUCTS,
    PICKER_IDENTITY_UNVERIFIED,
    PICKER_STATE_UNVERIFIED,
    VISIBILITY_UNVERIFIED,
];

/// Those that stop a new list before its last save.
pub const UNFINISHED: [Code; 4] = [
    COLLECTION_FIELDS_REQUIRED,
    PICKER_EXTRA_PRODUCTS,
    PICKER_IDENTITY_UNVERIFIED,
    PICKER_STATE_UNVERIFIED,
];
