//! `inspect`: a reader run on a saved page.

use std::path::Path;

use clap::ValueEnum;
use domain::Result;
use platform::Home;

use crate::output;

#[derive(Clone, Copy, ValueEnum)]
pub enum Kind {
    OzonProduct,
    OzonVariants,
    OzonSearch,
    OzonReviews,
    OzonQuestions,
    OzonMedia,
    OzonFilters,
    OzonCart,
    OzonCheckout,
    OzonOrders,
    OzonOrder,
    PddOrders,
    PddOrder,
    PddAfterSales,
    PddAfterSale,
}

pub async fn run(home: &Home, kind: Kind, file: &Path) -> Result<()> {
    let settings = daemon::toolsets().settings(home)?;
    let page = browser::read_saved_page(file, &settings.browser).await?;
    output::json(&match kind {
        Kind::OzonProduct => ozon::inspect(ozon::InspectKind::Product, &page, &settings),
        Kind::OzonVariants => ozon::inspect(ozon::InspectKind::Variants, &page, &settings),
        Kind::OzonFilters => ozon::inspect(ozon::InspectKind::Filters, &page, &settings),
        Kind::OzonSearch => ozon::inspect(ozon::InspectKind::Search, &page, &settings),
        Kind::OzonReviews => ozon::inspect(ozon::InspectKind::Reviews, &page, &settings),
        Kind::OzonQuestions => ozon::inspect(ozon::InspectKind::Questions, &page, &settings),
        Kind::OzonMedia => ozon::inspect(ozon::InspectKind::Media, &page, &settings),
        Kind::OzonCart => ozon::inspect(ozon::InspectKind::Cart, &page, &settings),
        Kind::OzonCheckout => ozon::inspect(ozon::InspectKind::Checkout, &page, &settings),
        Kind::OzonOrders => ozon::inspect(ozon::InspectKind::Orders, &page, &settings),
        Kind::OzonOrder => ozon::inspect(ozon::InspectKind::Order, &page, &settings),
        Kind::PddOrders => pdd::inspect(pdd::InspectKind::Orders, &page, &settings),
        Kind::PddOrder => pdd::inspect(pdd::InspectKind::Order, &page, &settings),
        Kind::PddAfterSales => pdd::inspect(pdd::InspectKind::AfterSales, &page, &settings),
        Kind::PddAfterSale => pdd::inspect(pdd::InspectKind::AfterSale, &page, &settings),
    }?)
}
