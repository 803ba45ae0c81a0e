//! The tools for profiles and their logins.

use domain::{ActionRequired, ProfileId, Result};
use profiles::{AuthState, CalibrationState, Profile};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tool::NoInput;

use super::read::Shop;
use crate::arguments::ShopName;
use crate::failure::SiteFailure;
use crate::source::source;
use crate::{Context, arguments};

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct NewProfile {
    #[schemars(length(min = 1, max = 60))]
    name: String,
    profile_id: Option<ProfileId>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Choice {
    profile_id: ShopName,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct AnyProfile {
    pub profile_id: Option<ShopName>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ProfileView {
    profile_id: ProfileId,
    name: String,
    /// As last seen on a page.
    status: AuthState,
    shop_id: Option<String>,
    shop_name: Option<String>,
    /// The owner runs `shopsteward calibrate pdd` before first real use.
    calibration: CalibrationState,
    calibrated_at: Option<String>,
}

impl From<Profile> for ProfileView {
    fn from(profile: Profile) -> Self {
        let calibration = profile.calibration_state();
        let calibrated_at = profile.calibration.map(|last| format!("{:.0}", last.ran_at));
        let Profile { id, name, auth_state, shop, .. } = profile;
        let (shop_id, shop_name) = shop.map(|shop| (shop.id, shop.name)).unzip();
        Self {
            profile_id: id,
            name,
            status: auth_state,
            shop_id,
            shop_name,
            calibration,
            calibrated_at,
        }
    }
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ProfileList {
    profiles: Vec<ProfileView>,
    active_profile_id: Option<ProfileId>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Session {
    status: AuthState,
    profile: ProfileView,
    /// The shop that the page shows, once it is known to be this profile's.
    shop: Option<Shop>,
    #[serde(skip_serializing_if = "Option::is_none")]
    message: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    action_required: Option<ActionRequired>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct LoginOpened {
    profile: ProfileView,
    message: String,
    action_required: ActionRequired,
}

pub async fn create(context: Context, input: NewProfile) -> Result<ProfileView> {
    let name = profiles::fit_name(&input.name)?;
    let named = |id| Profile::new(id, crate::SITE, &name);
    let profile = match input.profile_id.map(named) {
        Some(profile) => context.profiles.create(&profile).map(|()| profile),
        None => context.profiles.create_shop(|id| Ok(named(id))),
    };
    profile.map(Into::into)
}

pub async fn list(context: Context, _: NoInput) -> Result<ProfileList> {
    let profiles = arguments::all_profiles(&context)?.into_iter().map(Into::into).collect();
    Ok(ProfileList { profiles, active_profile_id: context.selection.get() })
}

pub async fn select(context: Context, input: Choice) -> Result<Session> {
    let profile = arguments::profile(&context, Some(input.profile_id))?;
    context.selection.set(Some(profile.id.clone()));
    match source(&context, &profile).check_session().await {
        Err(failure) if matches!(failure.cause(), Some(SiteFailure::ShopMismatch { .. })) => {
            Err(failure)
        }
        outcome => Session::new(&context, &profile.id, outcome),
    }
}

pub async fn status(context: Context, input: AnyProfile) -> Result<Session> {
    let profile = arguments::profile(&context, input.profile_id)?;
    Session::new(&context, &profile.id, source(&context, &profile).check_session().await)
}

pub async fn open_login(context: Context, input: AnyProfile) -> Result<LoginOpened> {
    let profile = arguments::profile(&context, input.profile_id)?;
    source(&context, &profile).open_login().await?;
    let message = format!(
        "Ask the owner to sign in, in the window that has a tab named \"{} ({})\". Then call pdd_session_status.",
        profile.name, profile.id
    );
    let action_required = ActionRequired { kind: "login".into() };
    Ok(LoginOpened { profile: profile.into(), message, action_required })
}

pub async fn rebind(context: Context, input: AnyProfile) -> Result<Shop> {
    source(&context, &arguments::profile(&context, input.profile_id)?).rebind().await
}

impl Session {
    /// What the owner must put right is a status here, not an error.
    fn new(context: &Context, id: &ProfileId, outcome: Result<Shop>) -> Result<Self> {
        let (shop, message, action_required) = match outcome {
            Ok(shop) => (Some(shop), None, None),
            Err(failure)
                if matches!(
                    failure.cause(),
                    Some(SiteFailure::Barred { .. } | SiteFailure::ShopMismatch { .. })
                ) =>
            {
                (None, Some(failure.message), failure.action_required)
            }
            Err(failure) => return Err(failure),
        };
        let profile = context.profiles.get(id)?;
        Ok(Self {
            status: profile.auth_state,
            profile: profile.into(),
            shop,
            message,
            action_required,
        })
    }
}
