//! `ozon_favorite` and `ozon_list_update`.

use domain::{Code, ProfileId, Result};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tool::{Context, Effect, Tool};

use super::{Target, addresses, clean_name, links, new_name};
use crate::codes::lists::COLLECTION_REQUIRED;
use crate::flows::lists::{List, edit, favorites};
use crate::flows::screen::Screen;
use crate::flows::{MAIN_TAB, Visit, product_link};
use crate::link::Sku;
use crate::read::lists::Kind;
use crate::tools::change::{self, Report};

pub fn favorite_tool() -> Tool {
    let description = "Adds a product to favourites, and to the existing wishlist or collection \
                       listName. Previews unless apply.";
    Tool::new("ozon_favorite", Effect::ChangesSite, description, favorite)
}

pub fn tool() -> Tool {
    let description = "Removes products from favourites or from the list listName, or renames a \
                       collection. Previews unless apply.";
    Tool::new("ozon_list_update", Effect::ChangesSite, description, update)
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct FavoriteInput {
    #[schemars(length(max = 3000))]
    url: String,
    target: Target,
    #[schemars(length(max = 100))]
    list_name: Option<String>,
    /// Same as listName
    #[schemars(length(max = 100))]
    collection_name: Option<String>,
    apply: Option<bool>,
    profile_id: Option<ProfileId>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct UpdateInput {
    target: Target,
    #[schemars(length(max = 100))]
    list_name: Option<String>,
    #[schemars(length(max = 100), inner(length(max = 3000)))]
    remove_urls: Option<Vec<String>>,
    #[schemars(length(min = 1, max = 100))]
    new_name: Option<String>,
    apply: Option<bool>,
    profile_id: Option<ProfileId>,
}

#[derive(Serialize, JsonSchema)]
struct Output {
    #[serde(flatten)]
    report: Report,
    target: Target,
    requested: Requested,
    /// The list after a reload.
    #[serde(skip_serializing_if = "Option::is_none")]
    evidence: Option<Evidence>,
}

#[derive(Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Requested {
    #[serde(skip_serializing_if = "Option::is_none")]
    url: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    list_name: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    remove_urls: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    new_name: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(untagged, rename_all_fields = "camelCase")]
enum Evidence {
    List { name: String, url: String, skus: Vec<Sku> },
    Favorites { in_favorites: bool },
}

impl From<List> for Evidence {
    fn from(list: List) -> Self {
        let skus = list.members.into_iter().map(|member| member.sku).collect();
        Self::List { name: list.card.name, url: list.url.into(), skus }
    }
}

async fn favorite(context: Context, input: FavoriteInput) -> Result<Output> {
    let (target, given) = (input.target, [input.list_name, input.collection_name]);
    let list = named(target, given.into_iter().flatten().find(|name| !name.trim().is_empty()))?;
    let link = product_link(&context, input.profile_id.as_ref(), &input.url).await?;
    let list_name = list.as_ref().map(|(_, name)| name.clone());
    let reconcile = target.reconcile(list_name.clone(), input.profile_id);
    let requested =
        Requested { url: Some(link.url().to_string()), list_name, ..Requested::default() };
    if input.apply != Some(true) {
        return Ok(Output {
            report: Report::preview("favorite"),
            target,
            requested,
            evidence: None,
        });
    }
    let work = move |visit: Visit, trail| async move {
        let (screen, links) = (Screen::new(&visit, MAIN_TAB, trail).await?, [link]);
        let Some((kind, name)) = list else {
            favorites::add(&screen, &links).await?;
            return Ok(Evidence::Favorites { in_favorites: true });
        };
        let list = List::open(&screen, kind, &name).await?;
        Ok(edit::add(&screen, list, &links).await?.into())
    };
    let (report, evidence) = change::apply(&context, "favorite", reconcile, work).await?;
    Ok(Output { report, target, requested, evidence })
}

async fn update(context: Context, input: UpdateInput) -> Result<Output> {
    let (target, urls) = (input.target, input.remove_urls.unwrap_or_default());
    let list = named(target, input.list_name)?;
    let new_name = input.new_name.map(|name| new_name(&context, "newName", &name)).transpose()?;
    if new_name.is_some() && target != Target::Collection {
        return Err(Code::INVALID_REQUEST
            .because("Invalid argument `newName`: only a collection can be renamed."));
    }
    if new_name.is_none() && urls.is_empty() {
        return Err(Code::INVALID_REQUEST.because("Give `removeUrls`, `newName` or both."));
    }
    let links = links(&context, input.profile_id.as_ref(), "removeUrls", &urls).await?;
    let list_name = list.as_ref().map(|(_, name)| name.clone());
    // After an uncertain rename, only the index shows which name the list has.
    let reconcile =
        target.reconcile(list_name.clone().filter(|_| new_name.is_none()), input.profile_id);
    let requested = Requested {
        url: None,
        list_name,
        remove_urls: addresses(&links),
        new_name: new_name.clone(),
    };
    if input.apply != Some(true) {
        return Ok(Output {
            report: Report::preview("list_update"),
            target,
            requested,
            evidence: None,
        });
    }
    let work = move |visit: Visit, trail| async move {
        let screen = Screen::new(&visit, MAIN_TAB, trail).await?;
        let list = match (list, new_name) {
            (Some((_, name)), Some(new_name)) => edit::rename(&screen, &name, &new_name).await?,
            (Some((kind, name)), None) => List::open(&screen, kind, &name).await?,
            (None, _) => {
                favorites::remove(&screen, &links).await?;
                return Ok(Evidence::Favorites { in_favorites: false });
            }
        };
        Ok(edit::remove(&screen, list, &links).await?.into())
    };
    let (report, evidence) = change::apply(&context, "list_update", reconcile, work).await?;
    Ok(Output { report, target, requested, evidence })
}

/// The list that a call means, or `None` for favourites.
fn named(target: Target, name: Option<String>) -> Result<Option<(Kind, String)>> {
    match (target.kind(), name.filter(|name| !name.trim().is_empty())) {
        (None, None) => Ok(None),
        (Some(kind), Some(name)) => Ok(Some((kind, clean_name("listName", &name)?))),
        (Some(_), None) => {
            Err(COLLECTION_REQUIRED.because("Give `listName`. ozon_collections lists the names."))
        }
        (None, Some(_)) => Err(Code::INVALID_REQUEST
            .because("Favourites have no name. Leave `listName` out, or change `target`.")),
    }
}
