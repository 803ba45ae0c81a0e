//! Favourites, selections and wishlists: the requests that change them.

pub mod control;
pub mod editing;
pub mod showing;

use axum::Json;
use serde::Deserialize;

use super::catalogue::Sku;
use super::page::Page;
use super::saving::{Reply, save};
use super::shop::lists::{Fields, Kind, List, Lists, Stage};

/// A selection's page looks deleted without this in its address.
const OWNER: &str = "7f3a9c52-0000-4000-8000-000000000001";
const GONE: &str = "Не смогли найти подборку";

#[derive(Deserialize)]
#[serde(tag = "do", rename_all = "camelCase")]
pub enum Change {
    /// A toggle, so a blind repeat undoes it.
    Heart {
        sku: Sku,
    },
    /// Always makes a new one.
    Draft {
        fields: Fields,
    },
    Edit {
        id: usize,
        fields: Fields,
    },
    /// Replaces the whole set.
    Fill {
        id: usize,
        skus: Vec<Sku>,
    },
    /// Leaves the product in just these wishlists.
    SetWishlists {
        sku: Sku,
        ids: Vec<usize>,
    },
}

pub async fn change(page: Page, Json(change): Json<Change>) -> Reply {
    let is_lagging = page.market.faults.now().list_index_lag;
    save(&page, |shop, user| {
        let Lists { favourites, all } = &mut shop.account(user).lists;
        match change {
            Change::Heart { sku } => {
                match favourites.iter().position(|other| *other == sku) {
                    Some(index) => drop(favourites.remove(index)),
                    None => favourites.insert(0, sku),
                }
                Ok(None)
            }
            Change::Draft { fields } | Change::Edit { fields, .. } if fields.name.is_empty() => {
                Err("Пустое название подборки")
            }
            Change::Draft { fields } => {
                all.push(List {
                    kind: Kind::Collection,
                    fields,
                    skus: Vec::new(),
                    stage: Stage::Draft,
                });
                Ok(Some(picker_path(all.len() - 1)))
            }
            Change::Edit { id, fields } => {
                all.get_mut(id).ok_or(GONE)?.fields = fields;
                Ok(Some(view_path(Kind::Collection, id)))
            }
            Change::Fill { id, mut skus } => {
                let list = all.get_mut(id).ok_or(GONE)?;
                skus.retain(|sku| favourites.contains(sku));
                list.skus = skus;
                if list.stage == Stage::Draft {
                    list.stage = if is_lagging { Stage::Lagging } else { Stage::Listed };
                }
                Ok(Some(view_path(Kind::Collection, id)))
            }
            Change::SetWishlists { sku, ids } => {
                for (id, list) in
                    all.iter_mut().enumerate().filter(|(_, it)| it.kind == Kind::Wishlist)
                {
                    list.skus.retain(|other| *other != sku);
                    list.skus.extend(ids.contains(&id).then_some(sku));
                }
                Ok(Some("/my/favorites/lists".into()))
            }
        }
    })
}

fn uuid(id: usize) -> String {
    format!("019a0000-0000-7000-8000-{id:012}")
}

fn id_of(uuid: &str) -> Option<usize> {
    uuid.rsplit('-').next()?.parse().ok()
}

fn view_path(kind: Kind, id: usize) -> String {
    match kind {
        Kind::Collection => format!("/selections/view/{}?uId={OWNER}", uuid(id)),
        Kind::Wishlist => format!("/my/favorites/list/{}", uuid(id)),
    }
}

fn picker_path(id: usize) -> String {
    format!("/selections/addProducts?sId={}", uuid(id))
}
