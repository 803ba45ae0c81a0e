//! What a tool would reply for a saved page.

use browser::Snapshot;
use config::Settings;
use domain::{Failure, Result};
use serde_json::Value;

use super::product::Section;
use super::{
    cart, checkout, galleries, inspect_feeds, order_detail, orders, product, questions, search,
    variants,
};
use crate::flows::search::Findings;
use crate::link::real_origin;
use crate::pack::Pack;
use crate::read::block::Block;
use crate::read::cart::{Cart, Part};
use crate::read::product::Product;
use crate::read::search::Listing;
use crate::read::{Document, date};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InspectKind {
    Product,
    /// With every result on the page.
    Search,
    Reviews,
    Questions,
    /// A product's gallery.
    Media,
    Filters,
    Variants,
    Cart,
    Checkout,
    Orders,
    Order,
}

pub fn inspect(kind: InspectKind, snapshot: &Snapshot, settings: &Settings) -> Result<Value> {
    let pack = Pack::load(settings)?;
    let document = Document::new(snapshot, &pack);
    if let Some(block) = Block::on(&document) {
        return Err(block.failure());
    }
    let origin = document.canonical().and_then(|url| url.join("/").ok());
    let (origin, today) = (origin.unwrap_or_else(real_origin), date::today());
    let reply = match kind {
        InspectKind::Product => {
            let read = Product::read(&document, today)?;
            serde_json::to_value(product::Output::new(
                read,
                &document,
                &origin,
                None,
                &Section::ALL,
                false,
            ))
        }
        InspectKind::Reviews => serde_json::to_value(inspect_feeds::reviews(&document, &origin)?),
        InspectKind::Questions => {
            serde_json::to_value(inspect_feeds::questions(&document, &origin)?)
                .map(|reply| questions::LEVERS.concise(reply))
        }
        InspectKind::Media => serde_json::to_value(inspect_feeds::gallery(&document, &origin))
            .map(|reply| galleries::LEVERS.concise(reply)),
        InspectKind::Variants => {
            let read = Product::read(&document, today)?;
            serde_json::to_value(variants::Variants::new(&read, &document, &origin))
        }
        InspectKind::Cart => {
            let read = Cart::of_page(Part::read(&document, &[]).0);
            serde_json::to_value(cart::Output::new(&read, &origin))
        }
        InspectKind::Checkout => serde_json::to_value(checkout::inspect(&document)),
        InspectKind::Orders => serde_json::to_value(orders::inspect(&document, &origin)),
        InspectKind::Order => serde_json::to_value(order_detail::inspect(&document, &origin)),
        InspectKind::Filters => {
            let listing = Listing::read(&document, &origin, today);
            serde_json::to_value(search::filters::Output::new(listing))
        }
        InspectKind::Search => {
            let listing = Listing::read(&document, &origin, today);
            listing.check(&document)?;
            let findings = Findings::of_page(listing, &pack.search);
            serde_json::to_value(search::Output::new(findings, None, &pack.search.sorts, false))
        }
    };
    reply.map_err(Failure::internal)
}
