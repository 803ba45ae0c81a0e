//! Opening one after-sale's page, by its address or from its row.

use std::cmp::Ordering;
use std::collections::BTreeSet;
use std::time::Duration;

use browser::{Snapshot, Waited};
use domain::{Failure, Result};
use tokio::time::Instant;

use super::read::{AfterSale, AfterSaleRow};
use crate::codes;
use crate::failure::{NotFound, SiteFailure};
use crate::lists::{self, ListPage, Query, filters, results};
use crate::page::{Tab, Visit, visit};
use crate::shops::{self, Shop};

/// How many rows may be opened in search of an id.
const MOST_OPENED: usize = 20;

pub enum AfterSaleKey {
    Both {
        id: String,
        order_no: String,
    },
    Id(String),
    /// The order's latest after-sale.
    Order(String),
}

pub async fn after_sale(visit: &Visit, key: &AfterSaleKey) -> Result<(Shop, AfterSale)> {
    match key {
        AfterSaleKey::Order(order_no) => latest_of_order(visit, order_no).await,
        AfterSaleKey::Both { id, order_no } => {
            let shop = shops::flow::check(visit).await?;
            let found = by_address(visit, &[("id", id), ("orderSn", order_no)]).await?;
            let is_it = |found: &AfterSale| {
                found.id == *id && found.order_no.as_ref().is_none_or(|no| no == order_no)
            };
            Ok((shop, found.filter(is_it).ok_or_else(no_such_after_sale)?))
        }
        AfterSaleKey::Id(id) => {
            let shop = shops::flow::check(visit).await?;
            match by_address(visit, &[("id", id)]).await?.filter(|found| found.id == *id) {
                Some(found) => Ok((shop, found)),
                None => search_by_id(visit, id).await,
            }
        }
    }
}

async fn by_address(visit: &Visit, query: &[(&str, &str)]) -> Result<Option<AfterSale>> {
    let tab = visit.tab(visit::MAIN).await?;
    tab.open(&visit.url(&visit.pack.routes.after_sale, query)?).await?;
    read_after_sale(&tab).await
}

async fn latest_of_order(visit: &Visit, order_no: &str) -> Result<(Shop, AfterSale)> {
    let (shop, batch) = lists::flow::find::<AfterSaleRow>(visit, order_no).await?;
    let row = batch.rows.first().ok_or_else(no_such_after_sale)?;
    let mut found = open_row(&visit.tab(visit::MAIN).await?, row).await?;
    found.count_for_order = batch.total;
    Ok((shop, found))
}

/// Rows show no id, so they are opened one by one. Ids are said to grow with time, so the list is
/// bisected first; in case they do not, the newest rows follow.
async fn search_by_id(visit: &Visit, id: &str) -> Result<(Shop, AfterSale)> {
    let tab = visit.tab(visit::MAIN).await?;
    let (shop, mut listing): (_, ListPage<AfterSaleRow>) =
        filters::open(&tab, &Query::new(Query::ALL, 1)).await?;
    let size = listing.rows.len();
    let total = listing.outline.total.unwrap_or(size);
    let (mut likely, mut opened) = (0..total, BTreeSet::new());
    while opened.len() < MOST_OPENED && size > 0 {
        let middle = (!likely.is_empty()).then(|| likely.start.midpoint(likely.end));
        let Some(index) = middle.or_else(|| (0..total).find(|index| !opened.contains(index)))
        else {
            break;
        };
        while listing.outline.number != index / size + 1 && !visit.is_late() {
            listing = results::turn(&tab, &listing, index / size + 1).await?;
        }
        let Some(row) = listing.rows.get(index % size).filter(|_| !visit.is_late()) else { break };
        let found = open_row(&tab, row).await?;
        opened.insert(index);
        match (found.id.len(), found.id.as_str()).cmp(&(id.len(), id)) {
            Ordering::Equal => return Ok((shop, found)),
            _ if middle.is_none() => {}
            Ordering::Greater => likely.start = index + 1,
            Ordering::Less => likely.end = index,
        }
    }
    Err(SiteFailure::NotFound(NotFound::AmongOpened { opened: opened.len(), total }).into())
}

/// 查看详情 opens a new tab, which is closed again unless the owner is needed there.
async fn open_row(list: &Tab<'_>, row: &AfterSaleRow) -> Result<AfterSale> {
    let visit = list.visit;
    list.press("the row's 查看详情", |root| row.opener(root, &visit.pack)).await?;
    let deadline = Instant::now() + visit.patience();
    let page = loop {
        if let Some(page) = visit.browser.opened_by(&list.page, visit::DETAIL).await? {
            break page;
        }
        if Instant::now() >= deadline {
            return Err(codes::page_changed("查看详情 opened no tab"));
        }
        tokio::time::sleep(Duration::from_millis(50)).await;
    };
    let found = read_after_sale(&Tab { visit, role: visit::DETAIL, page }).await?;
    visit.browser.close_page(visit::DETAIL).await?;
    let found = found.filter(|found| found.order_no.is_none() || found.order_no == row.order_no);
    found.ok_or_else(|| codes::page_changed("查看详情 did not show the row's after-sale"))
}

/// The page is rendered on the server, so once it has arrived, an empty one means "not here".
async fn read_after_sale(tab: &Tab<'_>) -> Result<Option<AfterSale>> {
    let has_arrived = |page: &Snapshot| (page.is_parsed && page.http_status != 0).then_some(());
    match tab.wait(tab.visit.patience(), has_arrived).await? {
        Waited::GaveUp(_) => return Err(codes::too_slow()),
        Waited::Found((), page) if page.http_status >= 500 => {
            return Err(codes::page_changed(&format!("it answered HTTP {}", page.http_status)));
        }
        Waited::Found(..) => {}
    }
    tab.read_whole(|snapshot| AfterSale::read(snapshot, tab.pack()), |found| &found.notes).await
}

fn no_such_after_sale() -> Failure {
    SiteFailure::NotFound(NotFound::AfterSale).into()
}
