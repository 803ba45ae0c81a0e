//! What has been read of the merchant's shops. It lives in the daemon, so that a second tab or a
//! reload costs the site nothing, and no outcome is lost with the page that asked for it.

use std::collections::HashMap;

use domain::{ProfileId, Timestamp};
use profiles::Profile;
use profiles::calibration::{Ability, Report};
use serde::Serialize;
use tool::merchant::{Export, Sales, ToDo};

use crate::kept::Kept;

#[derive(Default)]
pub struct Desk {
    shops: HashMap<ProfileId, Readings>,
    pub export: Kept<Export>,
}

#[derive(Default)]
pub struct Readings {
    /// A removed profile's id is given out again, so its time of making tells whose these are.
    made_at: Timestamp,
    shop_id: Option<String>,
    pub to_do: Kept<ToDo>,
    pub sales: Kept<Sales>,
    pub calibration: Kept<Calibrated>,
}

#[derive(Serialize)]
pub struct Calibrated {
    pub abilities: Vec<Ability>,
    pub report: Report,
}

impl Desk {
    /// They begin anew when the profile is bound to another shop.
    pub fn readings(&mut self, profile: &Profile) -> &mut Readings {
        let readings = self.shops.entry(profile.id.clone()).or_default();
        let shop_id = profile.shop.as_ref().map(|shop| shop.id.clone());
        let is_rebound = readings.shop_id.is_some() && readings.shop_id != shop_id;
        if is_rebound || readings.made_at != profile.created_at {
            *readings = Readings::default();
        }
        (readings.made_at, readings.shop_id) = (profile.created_at, shop_id);
        readings.to_do.collect();
        readings.sales.collect();
        readings.calibration.collect();
        readings
    }

    pub fn forget(&mut self, profile: &ProfileId) {
        self.shops.remove(profile);
    }

    pub fn is_export_short(&mut self) -> bool {
        self.export.collect();
        let Kept { value, failure, .. } = &self.export;
        failure.is_some() || value.as_ref().is_some_and(|(_, export)| !export.shortfalls.is_empty())
    }
}

impl Readings {
    pub fn is_busy(&self) -> bool {
        self.to_do.is_running() || self.sales.is_running() || self.calibration.is_running()
    }
}
