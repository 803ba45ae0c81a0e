//! What a tool would reply for a saved page.

use browser::Snapshot;
use config::Settings;
use domain::{Failure, Result};
use serde::Serialize;
use serde_json::Value;
use tool::Inspector;
use url::Url;

use crate::cart::read::{Cart, Part};
use crate::link::{ProductLink, Sku, real_origin};
use crate::media::tools::galleries;
use crate::orders::tools::detail;
use crate::pack::Pack;
use crate::page::Document;
use crate::page::read::date;
use crate::page::read::notice::Block;
use crate::product::read::Product;
use crate::product::tools::{Section, variants};
use crate::reviews::flow::{Batch, End};
use crate::reviews::read::{Choice, Entry, Review, Scope, Sort, View};
use crate::reviews::tools::feed::Page;
use crate::search::flow::Findings;
use crate::search::read::Listing;
use crate::{cart, checkout, orders, product, reviews, search};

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

pub fn inspectors() -> Vec<(&'static str, Inspector)> {
    vec![
        ("ozon-product", |page, it| inspect(InspectKind::Product, page, it)),
        ("ozon-variants", |page, it| inspect(InspectKind::Variants, page, it)),
        ("ozon-search", |page, it| inspect(InspectKind::Search, page, it)),
        ("ozon-reviews", |page, it| inspect(InspectKind::Reviews, page, it)),
        ("ozon-questions", |page, it| inspect(InspectKind::Questions, page, it)),
        ("ozon-media", |page, it| inspect(InspectKind::Media, page, it)),
        ("ozon-filters", |page, it| inspect(InspectKind::Filters, page, it)),
        ("ozon-cart", |page, it| inspect(InspectKind::Cart, page, it)),
        ("ozon-checkout", |page, it| inspect(InspectKind::Checkout, page, it)),
        ("ozon-orders", |page, it| inspect(InspectKind::Orders, page, it)),
        ("ozon-order", |page, it| inspect(InspectKind::Order, page, it)),
    ]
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
            serde_json::to_value(product::tools::Output::new(
                read,
                &document,
                &origin,
                None,
                &Section::ALL,
                false,
            ))
        }
        InspectKind::Reviews => serde_json::to_value(reviews_reply(&document, &origin)?),
        InspectKind::Questions => serde_json::to_value(questions_reply(&document, &origin)?)
            .map(|reply| reviews::tools::QUESTION_LEVERS.concise(reply)),
        InspectKind::Media => serde_json::to_value(gallery_reply(&document, &origin))
            .map(|reply| galleries::LEVERS.concise(reply)),
        InspectKind::Variants => {
            let read = Product::read(&document, today)?;
            serde_json::to_value(variants::Variants::new(&read, &document, &origin))
        }
        InspectKind::Cart => {
            let read = Cart::of_page(Part::read(&document, &[]).0);
            serde_json::to_value(cart::tools::Output::new(&read, &origin))
        }
        InspectKind::Checkout => serde_json::to_value(checkout::tools::inspect(&document)),
        InspectKind::Orders => serde_json::to_value(orders::tools::inspect(&document, &origin)),
        InspectKind::Order => serde_json::to_value(detail::inspect(&document, &origin)),
        InspectKind::Filters => {
            let listing = Listing::read(&document, &origin, today);
            serde_json::to_value(search::tools::FiltersOutput::new(listing))
        }
        InspectKind::Search => {
            let listing = Listing::read(&document, &origin, today);
            listing.check(&document)?;
            let findings = Findings::of_page(listing, &pack.search);
            serde_json::to_value(search::tools::Output::new(
                findings,
                None,
                &pack.search.sorts,
                false,
            ))
        }
    };
    reply.map_err(Failure::internal)
}

/// The reviews, in the scope and order that the page shows.
pub fn reviews_reply(document: &Document<'_>, origin: &Url) -> Result<impl Serialize> {
    let batch = whole_page::<Review>(document)?;
    let view = batch.view.as_ref();
    let choice = Choice {
        scope: view.map_or(Scope::All, View::scope),
        sort: view.and_then(View::sort).unwrap_or(Sort::Useful),
    };
    let named = view.and_then(|view| Some(ProductLink::of(view.sku.clone()?, origin)));
    let link = product_link(document, origin).or(named);
    Ok(reviews::tools::Output::new(link.as_ref(), choice, &batch, None, false))
}

pub fn questions_reply(document: &Document<'_>, origin: &Url) -> Result<impl Serialize> {
    let batch = whole_page(document)?;
    Ok(Page::new(
        product_link(document, origin).as_ref(),
        &batch,
        None,
        reviews::tools::describe_question,
    ))
}

pub fn gallery_reply(document: &Document<'_>, origin: &Url) -> impl Serialize {
    galleries::Output::of_product(document, product_link(document, origin).as_ref(), None)
}

fn whole_page<T: Entry>(document: &Document<'_>) -> Result<Batch<T>> {
    let Some(listing) = T::listing(document) else {
        // A product's page may not have loaded its feed. Any other page is an error.
        Product::read(document, date::today())?;
        return Ok(Batch { items: Vec::new(), total: None, view: None, end: End::Unreadable });
    };
    let total =
        listing.view.as_ref().map_or(listing.total, |it| it.count(it.scope(), listing.total));
    let is_short = total.is_some_and(|total| listing.items.len() < total);
    let end = if is_short { End::More } else { End::Last };
    Ok(Batch { items: listing.items, total, view: listing.view, end })
}

fn product_link(document: &Document<'_>, origin: &Url) -> Option<ProductLink> {
    document.canonical().and_then(|url| ProductLink::in_page(url.as_str(), origin)).or_else(|| {
        let sku = document.readings(&document.pack.product.sku).find_map(|it| Sku::parse(&it))?;
        Some(ProductLink::of(sku, origin))
    })
}
