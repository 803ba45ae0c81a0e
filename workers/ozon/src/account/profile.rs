//! Which Ozon profile a call uses.

use domain::{Code, Failure, ProfileId, Result};
use profiles::{Profile, ProfileFailure, Profiles};

pub const DEFAULT_ID: &str = "ozon";

/// The named profile, which must exist, or the default one, which is created on first use.
pub fn choose(profiles: &Profiles, named: Option<ProfileId>) -> Result<ProfileId> {
    match named {
        Some(id) if id.as_str() != DEFAULT_ID => existing(profiles, &id),
        _ => choose_or_create(profiles, None),
    }
}

pub fn choose_or_create(profiles: &Profiles, named: Option<ProfileId>) -> Result<ProfileId> {
    let id = named.map_or_else(|| DEFAULT_ID.parse().map_err(Failure::internal), Ok)?;
    match profiles.create(&Profile::new(id.clone(), crate::SITE, id.as_str())) {
        Err(failure) if !matches!(failure.cause(), Some(ProfileFailure::Exists(_))) => Err(failure),
        _ => existing(profiles, &id),
    }
}

fn existing(profiles: &Profiles, id: &ProfileId) -> Result<ProfileId> {
    match profiles.get(id) {
        Ok(profile) if profile.site == crate::SITE => Ok(profile.id),
        Ok(_) => Err(Code::INVALID_REQUEST
            .because(format!("Profile {id} is not an Ozon profile. Give another profileId."))),
        Err(failure) if matches!(failure.cause(), Some(ProfileFailure::Unknown(_))) => {
            Err(Code::UNKNOWN_PROFILE
                .because(format!("There is no profile {id}. ozon_auth_open creates one.")))
        }
        Err(failure) => Err(failure),
    }
}
