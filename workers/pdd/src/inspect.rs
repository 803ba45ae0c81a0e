//! What the matching tool would say of a saved page.

#[cfg(test)]
mod tests;

use browser::Snapshot;
use config::Settings;
use domain::{Failure, Result};
use serde_json::{Value, json};

use crate::after_sales::{AfterSale, AfterSaleRow};
use crate::failure::{NotFound, SiteFailure};
use crate::levers;
use crate::lists::{ListPage, ListRow, Pager};
use crate::orders::{Order, OrderRow};
use crate::pack::Pack;
use crate::page::Barrier;
use crate::page::wording::says_absent;
use crate::reply::Caveats;
use crate::shops::Header;
use crate::source::SourceKind;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InspectKind {
    Orders,
    Order,
    AfterSales,
    AfterSale,
}

pub fn inspectors() -> Vec<(&'static str, tool::Inspector)> {
    vec![
        ("pdd-orders", |page, it| inspect(InspectKind::Orders, page, it)),
        ("pdd-order", |page, it| inspect(InspectKind::Order, page, it)),
        ("pdd-after-sales", |page, it| inspect(InspectKind::AfterSales, page, it)),
        ("pdd-after-sale", |page, it| inspect(InspectKind::AfterSale, page, it)),
    ]
}

/// A saved page has no profile, storage or cursor, so those parts of the reply are left out.
pub fn inspect(kind: InspectKind, snapshot: &Snapshot, settings: &Settings) -> Result<Value> {
    let pack = &*Pack::load(settings)?;
    if let Some(barrier) = Barrier::on(snapshot, pack) {
        return Err(SiteFailure::Barred { subject: "The saved page".to_owned(), barrier }.into());
    }
    let absence = match kind {
        InspectKind::Order => Some((&pack.order.not_found, NotFound::Order)),
        InspectKind::AfterSale => Some((&pack.after_sale.not_found, NotFound::AfterSale)),
        InspectKind::Orders | InspectKind::AfterSales => None,
    };
    if let Some((_, what)) = absence.filter(|(words, _)| says_absent(snapshot, words, pack)) {
        return Err(SiteFailure::NotFound(what).into());
    }
    let read = match kind {
        InspectKind::Orders => list::<OrderRow>(snapshot, pack),
        InspectKind::AfterSales => list::<AfterSaleRow>(snapshot, pack),
        InspectKind::Order => Order::read(snapshot, pack)
            .map(|item| (json!({ "item": item }), Caveats::of_detail(&item.notes))),
        InspectKind::AfterSale => AfterSale::read(snapshot, pack)
            .map(|item| (json!({ "item": item }), Caveats::of_detail(&item.notes))),
    };
    let (body, caveats) = read.ok_or(SiteFailure::OtherKindOfPage)?;
    let head =
        json!({ "source": SourceKind::Browser, "shop": Header::read(snapshot, &pack.shell) });
    let parts = [head, body, serde_json::to_value(caveats).map_err(Failure::internal)?];
    let fields = parts.iter().filter_map(Value::as_object).flatten();
    let is_list = matches!(kind, InspectKind::Orders | InspectKind::AfterSales);
    // After-sales have the same details.
    let levers = if is_list { levers::ORDERS } else { levers::ORDER };
    Ok(levers.concise(fields.map(|(name, value)| (name.clone(), value.clone())).collect()))
}

/// A pager alone is still read, and the rows are then named as missing.
fn list<Row: ListRow>(snapshot: &Snapshot, pack: &Pack) -> Option<(Value, Caveats)> {
    let pager = Pager::read(snapshot.root(), pack);
    let has_more = pager.as_ref().is_some_and(Pager::has_next);
    let listing = ListPage::<Row>::read(snapshot, pack);
    let total = listing.as_ref().and_then(|listing| listing.outline.total);
    let pagination = json!({
        "page": pager.as_ref().map(|pager| pager.page),
        "lastPage": pager.as_ref().map(Pager::last_page),
        "hasPrevious": pager.as_ref().is_some_and(Pager::has_previous),
        "hasMore": has_more,
        "totalCount": total,
    });
    let (rows, filters, doubts): (_, _, &[&str]) = match listing {
        Some(listing) if listing.adds_up() => (listing.rows, Some(listing.view), &[]),
        Some(listing) => (listing.rows, Some(listing.view), &["items"]),
        None => pager.map(|_| (Vec::new(), None, &["items"][..]))?,
    };
    let mut caveats = Caveats::of_rows(&rows, has_more, doubts);
    caveats.coverage.total_count = total;
    Some((json!({ "items": rows, "pagination": pagination, "filters": filters }), caveats))
}
