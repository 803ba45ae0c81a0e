//! The tools for favourites, selections and wishlists, and what their arguments and replies share.

pub mod create;
pub mod read;
pub mod update;

use domain::{Code, ProfileId, Result, text};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tool::Context;
use url::Url;

use super::change::{Arguments, Reconcile};
use crate::flows::lists::List;
use crate::flows::product_link;
use crate::link::{ProductLink, Sku};
use crate::pack::Pack;
use crate::read::lists::{Kind, Member};

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Target {
    Favorites,
    Wishlist,
    Collection,
}

impl Target {
    fn kind(self) -> Option<Kind> {
        match self {
            Self::Favorites => None,
            Self::Wishlist => Some(Kind::Wishlist),
            Self::Collection => Some(Kind::Collection),
        }
    }

    fn reconcile(self, name: Option<String>, profile_id: Option<ProfileId>) -> Reconcile {
        Reconcile {
            tool: "ozon_collections",
            arguments: Arguments { kind: Some(self), name, profile_id },
        }
    }
}

/// A name as a page would show it.
fn clean_name(argument: &str, name: &str) -> Result<String> {
    Some(text::clean(name)).filter(|name| !name.is_empty()).ok_or_else(|| {
        Code::INVALID_REQUEST
            .because(format!("Invalid argument `{argument}`: it has no visible text."))
    })
}

/// A name to give a list. One that reads like a card's count would make the whole index unreadable.
fn new_name(context: &Context, argument: &str, name: &str) -> Result<String> {
    let name = clean_name(argument, name)?;
    if Pack::load(&context.settings)?.lists.index.card.matches_whole(&name) {
        return Err(Code::INVALID_REQUEST.because(format!(
            "Invalid argument `{argument}`: it looks like the line under a list's name. Choose another."
        )));
    }
    Ok(name)
}

/// One link for each SKU, in the order given.
async fn links(
    context: &Context,
    profile: Option<&ProfileId>,
    argument: &str,
    urls: &[String],
) -> Result<Vec<ProductLink>> {
    let mut links: Vec<ProductLink> = Vec::new();
    for (index, url) in urls.iter().enumerate() {
        let link = product_link(context, profile, url).await.map_err(|mut failure| {
            failure.message = format!("`{argument}[{index}]`: {}", failure.message);
            failure
        })?;
        if links.iter().all(|other| other.sku() != link.sku()) {
            links.push(link);
        }
    }
    Ok(links)
}

fn addresses(links: &[ProductLink]) -> Vec<String> {
    links.iter().map(|link| link.url().to_string()).collect()
}

/// A list after a reload.
#[derive(Serialize, JsonSchema)]
struct Contents {
    kind: Kind,
    count: Option<usize>,
    url: String,
    items: Vec<Item>,
}

impl Contents {
    fn new(list: &List, origin: &Url) -> Self {
        Self {
            kind: list.card.kind,
            count: list.card.count,
            url: list.url.to_string(),
            items: Item::all(&list.members, origin),
        }
    }
}

#[derive(Serialize, JsonSchema)]
struct Item {
    sku: Sku,
    url: String,
    title: Option<String>,
    images: Vec<String>,
}

impl Item {
    fn all(members: &[Member], origin: &Url) -> Vec<Self> {
        let item = |member: &Member| Self {
            sku: member.sku.clone(),
            url: ProductLink::of(member.sku.clone(), origin).url().to_string(),
            title: member.title.clone(),
            images: member.picture.iter().map(|picture| picture.address().to_owned()).collect(),
        };
        members.iter().map(item).collect()
    }
}
