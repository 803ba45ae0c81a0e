//! One shop's to-do summary, from its home page and only the lists that have something in them.

use browser::Snapshot;
use domain::{Result, Timestamp};

use super::read::{self, Counters};
use crate::after_sales::AfterSaleRow;
use crate::failure::SiteFailure;
use crate::lists::{ListRow, Query, filters, results};
use crate::orders::OrderRow;
use crate::page::{REACTION, Tab, Visit, visit};
use crate::shops::{self, Shop};

/// The oldest rows are due first, so a longer list is read at its end.
const MOST_PAGES: usize = 3;

pub struct ToDo {
    pub shop: Shop,
    pub counters: Counters,
    pub shipments: DueRows<OrderRow>,
    pub after_sales: DueRows<AfterSaleRow>,
}

pub struct DueRows<Row> {
    /// With when each was read, since its countdown runs on.
    pub rows: Vec<(Row, Timestamp)>,
    pub is_whole: bool,
}

pub async fn to_do(visit: Visit) -> Result<ToDo> {
    let visit = visit.impatient();
    let shop = shops::flow::check(&visit).await?;
    let tab = visit.tab(visit::MAIN).await?;
    let counters = read::counters(&home_page(&tab).await?, &visit.pack);
    let count = |name| counters.get(name).copied().flatten();
    let shipments = waiting(&tab, "pending_shipment", count("pendingShipment")).await?;
    let after_sales = waiting(&tab, "pending_merchant", count("afterSales")).await?;
    Ok(ToDo { shop, counters, shipments, after_sales })
}

/// The home page, once its counters are drawn or have had their time.
pub async fn home_page(tab: &Tab<'_>) -> Result<Snapshot> {
    let has_all = |page: &Snapshot| read::counters(page, tab.pack()).values().all(Option::is_some);
    tab.look(REACTION * 5, has_all).await
}

/// A list that has changed is a gap in the summary, which the counters still fill.
async fn waiting<Row: ListRow>(
    tab: &Tab<'_>,
    status: &str,
    count: Option<u32>,
) -> Result<DueRows<Row>> {
    let mut rows = Vec::new();
    let is_whole = count == Some(0)
        || match read_ends(tab, status, &mut rows).await {
            Err(failure) if matches!(failure.cause(), Some(SiteFailure::PageChanged { .. })) => {
                false
            }
            is_whole => is_whole?,
        };
    Ok(DueRows { rows, is_whole })
}

async fn read_ends<Row: ListRow>(
    tab: &Tab<'_>,
    status: &str,
    rows: &mut Vec<(Row, Timestamp)>,
) -> Result<bool> {
    let (_, mut listing) = filters::open::<Row>(tab, &Query::new(status, 1)).await?;
    let (view, last_page) = (listing.view.clone(), listing.last_page);
    let mut later_pages = (2..=last_page).rev().take(MOST_PAGES - 1);
    while listing.view == view {
        for row in &listing.rows {
            if !rows.iter().any(|(seen, _)| seen.identity() == row.identity()) {
                rows.push((row.clone(), Timestamp::now()));
            }
        }
        match later_pages.next().filter(|_| !tab.visit.is_late()) {
            Some(page) => listing = results::turn(tab, &listing, page).await?,
            None => return Ok(listing.outline.total.is_some_and(|total| rows.len() >= total)),
        }
    }
    Ok(false)
}
