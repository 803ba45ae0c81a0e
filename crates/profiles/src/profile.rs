//! What is stored about one profile.

use domain::{ProfileId, Site, Timestamp};
use platform::stored::Stored;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Profile {
    pub id: ProfileId,
    pub site: Site,
    pub name: String,
    pub created_at: Timestamp,
    /// As last seen on a page.
    pub auth_state: AuthState,
    pub shop: Option<ShopBinding>,
    pub calibration: Option<Calibration>,
    /// A ledger guards this buyer's login, so a home that has the login and no ledger has lost it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_guarded: bool,
}

impl Profile {
    pub fn new(id: ProfileId, site: Site, name: &str) -> Self {
        Self {
            id,
            site,
            name: name.to_owned(),
            created_at: Timestamp::now(),
            auth_state: AuthState::Unknown,
            shop: None,
            calibration: None,
            is_guarded: false,
        }
    }

    pub fn calibration_state(&self) -> CalibrationState {
        self.calibration.map_or(CalibrationState::NotRun, |calibration| calibration.state)
    }
}

impl Stored for Profile {}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum AuthState {
    Unknown,
    Authenticated,
    LoginRequired,
    VerificationRequired,
    SiteBlocked,
    ShopMismatch,
}

impl AuthState {
    /// Whether the owner has something to do in this profile's window.
    pub fn needs_owner(self) -> bool {
        !matches!(self, Self::Unknown | Self::Authenticated)
    }
}

/// The one shop that a merchant profile may read.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ShopBinding {
    pub id: String,
    pub name: String,
}

/// The last check of the site pack against this profile's pages.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Calibration {
    pub ran_at: Timestamp,
    pub state: CalibrationState,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum CalibrationState {
    NotRun,
    AllFound,
    /// Nothing was missing, but the shop had too few records to show everything.
    PartlyChecked,
    LandmarksMissing,
}
