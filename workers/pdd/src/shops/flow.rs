//! Signing in, and holding each profile to its one shop.

use std::fmt::Write;

use browser::{Snapshot, Waited};
use domain::{Failure, ProfileId, Result};
use profiles::{AuthState, Profile, ShopBinding};

use super::read::{Header, Shop};
use crate::codes;
use crate::failure::{Mismatch, SiteFailure};
use crate::page::{REACTION, Tab, Visit, visit};

/// The storage key can be written a little after the header is drawn.
const STORAGE_LOOKS: u32 = 8;

/// Loads the home page and checks whose it is.
pub async fn check(visit: &Visit) -> Result<Shop> {
    let tab = visit.tab(visit::MAIN).await?;
    tab.open(&visit.url(&visit.pack.routes.home, &[])?).await?;
    identify(&tab).await
}

/// Opens the login page beside a tab of our own that names the profile.
pub async fn open_login(visit: &Visit) -> Result<()> {
    let label = label_page(&visit.profiles.get(&visit.profile)?);
    visit.tab(visit::LABEL).await?.open(&label.parse().map_err(Failure::internal)?).await?;
    let tab = visit.tab(visit::LOGIN).await?;
    tab.open(&visit.url(&visit.pack.routes.login, &[])?).await?;
    tab.page.show().await
}

/// Moves the profile to the shop that it is now signed in to.
pub async fn rebind(visit: Visit) -> Result<Shop> {
    let tab = visit.tab(visit::MAIN).await?;
    tab.open(&visit.url(&visit.pack.routes.home, &[])?).await?;
    let shop = shown(&tab).await?;
    visit.profiles.update(&visit.profile, |profile| {
        if let Some(other) = other_profile_of(&visit, &shop)? {
            let how = Mismatch::CannotRebind { shown: shop.name.clone(), other };
            return Err(SiteFailure::ShopMismatch { profile: profile.id.clone(), how }.into());
        }
        profile.shop = Some(ShopBinding { id: shop.id.clone(), name: shop.name.clone() });
        profile.auth_state = AuthState::Authenticated;
        Ok(())
    })?;
    Ok(shop)
}

/// Binds the profile to the shop that the tab shows, or checks it against the one it is bound to.
pub async fn identify(tab: &Tab<'_>) -> Result<Shop> {
    let shop = shown(tab).await?;
    bind(tab.visit, &shop).map(|()| shop)
}

/// The shop that the tab shows, whichever the profile is bound to.
pub async fn shown(tab: &Tab<'_>) -> Result<Shop> {
    let (visit, shell) = (tab.visit, &tab.pack().shell);
    let read = |snapshot: &Snapshot| {
        let header = Header::read(snapshot, shell);
        let is_missing = snapshot.is_parsed && snapshot.http_status == 404;
        (header.is_some() || is_missing).then_some(header)
    };
    for _ in 0..STORAGE_LOOKS {
        let header = match tab.wait(visit.patience(), read).await? {
            Waited::Found(Some(header), _) => header,
            Waited::Found(None, _) => return Err(codes::page_changed("it answered HTTP 404")),
            Waited::GaveUp(snapshot) if !snapshot.is_parsed => return Err(codes::too_slow()),
            Waited::GaveUp(_) => return Err(codes::page_changed("the header shows no shop name")),
        };
        let stored = tab.page.local_storage(&shell.storage_key).await?;
        if let Some(shop) = header.identify(stored.as_deref()) {
            return Ok(shop);
        }
        tokio::time::sleep(REACTION / 3).await;
    }
    Err(mismatch(visit, Mismatch::NoShopId))
}

fn bind(visit: &Visit, shop: &Shop) -> Result<()> {
    let Shop { id: shop_id, name, .. } = shop;
    let (shown, mut problem) = (format!("{name} ({shop_id})"), None);
    visit.profiles.update(&visit.profile, |profile| {
        problem = match &profile.shop {
            Some(bound) if bound.id == *shop_id => None,
            Some(ShopBinding { id, name }) => {
                Some(Mismatch::OtherShop { shown, bound: format!("{name} ({id})") })
            }
            None => other_profile_of(visit, shop)?.map(|other| Mismatch::Taken { shown, other }),
        };
        if problem.is_none() {
            profile.shop = Some(ShopBinding { id: shop_id.clone(), name: name.clone() });
            profile.auth_state = AuthState::Authenticated;
        }
        Ok(())
    })?;
    problem.map_or(Ok(()), |how| Err(mismatch(visit, how)))
}

fn other_profile_of(visit: &Visit, shop: &Shop) -> Result<Option<ProfileId>> {
    let mut others = visit.profiles.list()?.into_iter().filter(|other| other.id != visit.profile);
    Ok(others.find(|it| it.shop.as_ref().is_some_and(|bound| bound.id == shop.id)).map(|it| it.id))
}

fn mismatch(visit: &Visit, how: Mismatch) -> Failure {
    let Visit { profiles, profile, .. } = visit;
    match profiles.set_auth_state(profile, AuthState::ShopMismatch) {
        Ok(_) => SiteFailure::ShopMismatch { profile: profile.clone(), how }.into(),
        Err(failure) => failure,
    }
}

/// A `data:` address. Every character of the names is written as an entity, so they stay text.
fn label_page(profile: &Profile) -> String {
    let shop = profile.shop.as_ref().map(|shop| format!(" → {}", shop.name)).unwrap_or_default();
    let mut label = String::new();
    for c in format!("{} ({}){shop}", profile.name, profile.id).chars() {
        // Writing to a string cannot fail.
        let _ = write!(label, "&%23{};", u32::from(c));
    }
    format!(
        "data:text/html;charset=utf-8,<title>{label}</title><h1>{label}</h1>\
         <p>此窗口只用于这家店铺。This window is for this shop only."
    )
}
