//! Adding, renaming, rebinding and removing a shop.

use axum::Json;
use axum::extract::State;
use domain::ProfileId;
use profiles::{AuthState, Profile};
use serde::Deserialize;

use super::{is_no_shop, merchant, shop};
use crate::api::profile::OneProfile;
use crate::api::{Answer, Input, Person, Shared};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct NewShop {
    name: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct NewName {
    profile: ProfileId,
    name: String,
}

pub async fn add(
    State(panel): Shared,
    _: Person,
    Input(input): Input<NewShop>,
) -> Answer<ProfileId> {
    let (site, profiles) = (merchant(&panel)?.0.site, panel.steward.context()?.profiles);
    let made = profiles.create_shop(|id| {
        let name = profiles.free_name(&id, site, &input.name)?;
        // So no reading opens a tab over the one that the owner signs in to.
        Ok(Profile { auth_state: AuthState::LoginRequired, ..Profile::new(id, site, &name) })
    })?;
    Ok(Json(made.id))
}

pub async fn rename(State(panel): Shared, _: Person, Input(input): Input<NewName>) -> Answer<()> {
    let (shop, profiles) = (shop(&panel, &input.profile)?, panel.steward.context()?.profiles);
    profiles.update(&shop.id, |profile| {
        profile.name = profiles.free_name(&shop.id, shop.site, &input.name)?;
        Ok(())
    })?;
    Ok(Json(()))
}

pub async fn rebind(
    State(panel): Shared,
    _: Person,
    Input(input): Input<OneProfile>,
) -> Answer<()> {
    let (shop, context) = (shop(&panel, &input.profile)?, panel.steward.context()?);
    Ok(Json((merchant(&panel)?.1.rebind)(context, shop).await?))
}

/// A profile that cannot be read can be removed too.
pub async fn remove(
    State(panel): Shared,
    _: Person,
    Input(input): Input<OneProfile>,
) -> Answer<()> {
    if let Some(failure) = shop(&panel, &input.profile).err().filter(is_no_shop) {
        return Err(failure.into());
    }
    // Removal waits in the shop's queue, which its readings would hold up.
    panel.desk.lock().forget(&input.profile);
    panel.steward.context()?.router.remove_profile(input.profile.clone()).await?;
    panel.desk.lock().forget(&input.profile);
    Ok(Json(terminal::call::forget(&panel.home, &input.profile)?))
}
