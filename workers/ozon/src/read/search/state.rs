//! What a grid's embedded state says about its tiles.

use domain::Money;
use serde_json::Value;

use crate::link::{ProductLink, Sku};
use crate::pack;
use crate::read::document::{list_at, text_at, value_at};
use crate::read::{Document, price};

pub(super) struct StatedTiles {
    tiles: Vec<(Sku, StatedTile)>,
    /// False where several states of unknown names hold tiles, so that some are shelves.
    are_results: bool,
}

#[derive(Default)]
pub(in crate::read) struct StatedTile {
    pub link: String,
    pub title: Option<String>,
    /// The price, then any old price.
    pub prices: Vec<Money>,
    pub is_card_price: bool,
    /// The labels below the title: the rating and the number of reviews.
    pub labels: Vec<String>,
    /// The cart button's caption, which is the delivery date.
    pub button: Option<String>,
}

impl StatedTiles {
    pub fn read(document: &Document<'_>) -> Self {
        let pack = &document.pack.search.tile_state;
        let named = document.pack.search.grid_widgets.iter().flat_map(|it| document.states(it));
        let mut states: Vec<_> = named.collect();
        let is_named = !states.is_empty();
        if !is_named {
            states.extend(document.states_with(pack.parts.trim_start_matches('/')));
        }
        let items = states.iter().flat_map(|state| list_at(state, &pack.items));
        let tiles = items.map(|item| StatedTile::read(item, pack));
        let tiles = tiles.filter_map(|tile| Some((ProductLink::sku_in(&tile.link)?, tile)));
        Self { tiles: tiles.collect(), are_results: is_named || states.len() == 1 }
    }

    pub fn of(&self, sku: &Sku) -> Option<&StatedTile> {
        self.tiles.iter().find(|(other, _)| other == sku).map(|(_, tile)| tile)
    }

    pub fn results(&self) -> impl Iterator<Item = &StatedTile> {
        self.tiles.iter().filter(|_| self.are_results).map(|(_, tile)| tile)
    }
}

impl StatedTile {
    fn read(item: &Value, pack: &pack::TileState) -> Self {
        let first_text = |value, at: &[String]| at.iter().find_map(|at| text_at(value, at));
        let link = text_at(item, &pack.link).unwrap_or_default();
        let mut tile = Self { link, button: text_at(item, &pack.button), ..Self::default() };
        for wrapper in list_at(item, &pack.parts) {
            let part = value_at(wrapper, &pack.wrapped_part).unwrap_or(wrapper);
            if text_at(wrapper, &pack.part_id).as_ref() == Some(&pack.title_id) {
                tile.title = first_text(part, &pack.title);
            } else if tile.title.is_some() {
                let labels = pack.labels.iter().flat_map(|at| list_at(part, at));
                tile.labels.extend(labels.filter_map(|label| first_text(label, &pack.label_text)));
            }
            let prices = list_at(part, &pack.prices);
            if tile.prices.is_empty() && !prices.is_empty() {
                let amount = |price| price::parse(&text_at(price, &pack.price_text)?);
                tile.prices = prices.iter().map_while(amount).collect();
                tile.is_card_price =
                    text_at(part, &pack.price_style).as_ref() == Some(&pack.card_style);
            }
        }
        tile
    }
}
