//! Arguments that several tools share: which shops are meant, and an order number.

use domain::{Code, Failure, ProfileId, Result};
use profiles::{Profile, ProfileFailure};

use crate::Context;
use crate::codes::{self, VALIDATION_FAILED};
use crate::failure::SiteFailure;
use crate::pack::Pack;
use crate::reply::ShopFailure;

/// The named profile, or this client's default, or the only one.
pub fn profile(context: &Context, named: Option<ProfileId>) -> Result<Profile> {
    let Some(id) = named.or_else(|| context.selection.get()) else {
        let mut all = all_profiles(context)?;
        return match (all.len(), unreadable_profiles(context)?.pop()) {
            // It may be the shop that is meant, so no other answers for it.
            (0 | 1, Some((id, _))) => Err(SiteFailure::UnreadableProfile(id).into()),
            (0, None) => Err(SiteFailure::NoProfile.into()),
            (1, None) => Ok(all.remove(0)),
            (count, _) => Err(SiteFailure::SeveralProfiles(count).into()),
        };
    };
    named_profile(context, &id, "pdd_profiles_list")
}

/// `list` is where the caller can see the profiles.
pub fn named_profile(context: &Context, id: &ProfileId, list: &str) -> Result<Profile> {
    match context.profiles.get(id) {
        Ok(profile) if profile.site == crate::SITE => Ok(profile),
        Err(failure) if !matches!(failure.cause(), Some(ProfileFailure::Unknown(_))) => {
            Err(failure)
        }
        _ => Err(Code::UNKNOWN_PROFILE
            .because(format!("There is no Pinduoduo profile {id}. See {list}."))),
    }
}

/// The named profiles, each once, or else all.
fn profiles(context: &Context, named: Option<Vec<ProfileId>>) -> Result<Vec<Profile>> {
    let Some(mut ids) = named else {
        return Some(all_profiles(context)?)
            .filter(|all| !all.is_empty())
            .ok_or_else(|| SiteFailure::NoProfile.into());
    };
    ids.sort();
    ids.dedup();
    ids.into_iter().map(|id| profile(context, Some(id))).collect()
}

pub fn all_profiles(context: &Context) -> Result<Vec<Profile>> {
    let mut all = context.profiles.list()?;
    all.retain(|profile| profile.site == crate::SITE);
    Ok(all)
}

/// Any of them may be a shop's, and [`all_profiles`] leaves them out.
pub fn unreadable_profiles(context: &Context) -> Result<Vec<(ProfileId, Failure)>> {
    let unreadable = |id| {
        let failure = context.profiles.get(&id).err()?;
        (!matches!(failure.cause(), Some(ProfileFailure::Unknown(_)))).then_some((id, failure))
    };
    Ok(context.profiles.ids()?.into_iter().filter_map(unreadable).collect())
}

pub fn order_no(context: &Context, text: &str) -> Result<String> {
    let number = half_width(text);
    if Pack::load(&context.settings)?.formats.order_no.matches_whole(&number) {
        return Ok(number);
    }
    Err(VALIDATION_FAILED.because("orderNo must be whole, such as 260708-123456789012345."))
}

/// When all shops are meant, a profile that cannot be read is a failure from the start.
pub fn shops_to_ask(
    context: &Context,
    named: Option<Vec<ProfileId>>,
) -> Result<(Vec<Profile>, Vec<ShopFailure>)> {
    let unreadable = if named.is_none() { unreadable_profiles(context)? } else { Vec::new() };
    let failures = unreadable.into_iter().map(|(profile_id, failure)| ShopFailure {
        name: profile_id.to_string(),
        profile_id,
        failure: codes::translate(failure),
    });
    Ok((profiles(context, named)?, failures.collect()))
}

/// Cleans typed text and undoes a Chinese keyboard's full-width digits and signs.
pub fn half_width(text: &str) -> String {
    let narrow = |c| match c {
        '！'..='～' => char::from_u32(u32::from(c) - 0xfee0).unwrap_or(c),
        _ => c,
    };
    domain::text::clean(text).chars().map(narrow).collect()
}
