//! The codes of a browser's and a page's failures.

use domain::Code;

/// The tab or the whole browser went away during the call.
pub const BROWSER_CONNECTION_STALE: Code = Code::new("browser_connection_stale");
pub const BROWSER_UNAVAILABLE: Code = Code::new("browser_unavailable");
/// Chrome asks the owner whether we may connect.
pub const CONSENT_REQUIRED: Code = Code::new("consent_required");
/// Something covers the control, so it was not clicked.
pub const CONTROL_OCCLUDED: Code = Code::new("control_occluded");
pub const FORBIDDEN_ACTION: Code = Code::new("forbidden_action");
pub const PAGE_TOO_LARGE: Code = Code::new("page_too_large");
/// A Chrome that we did not start holds the profile's folder.
pub const PROFILE_IN_USE: Code = Code::new("profile_in_use");
pub const SITE_UNREACHABLE: Code = Code::new("site_unreachable");
/// The control changed or left the page after the snapshot, so it was not clicked.
pub const STALE_REF: Code = Code::new("stale_ref");
