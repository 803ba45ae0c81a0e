//! Opening one order's page, and looking for its row.

use browser::Snapshot;
use domain::Result;

use super::read::{Order, OrderRow};
use crate::codes;
use crate::failure::{NotFound, SiteFailure};
use crate::lists;
use crate::page::{Shown, Visit, visit};
use crate::shops::{self, Shop};

pub async fn order(visit: &Visit, order_no: &str) -> Result<(Shop, Order)> {
    let (tab, pack) = (visit.tab(visit::MAIN).await?, &*visit.pack);
    tab.open(&visit.url(&pack.routes.order, &[("sn", order_no)])?).await?;
    let shop = shops::flow::identify(&tab).await?;
    let read = |snapshot: &Snapshot| Order::read(snapshot, pack);
    match tab.read_record(visit.patience(), &pack.order.not_found, read, |it| &it.notes).await? {
        Shown::Record(order) if order.number == order_no => Ok((shop, order)),
        Shown::Record(_) => Err(codes::page_changed("it shows another order than was asked for")),
        Shown::Absent => Err(SiteFailure::NotFound(NotFound::Order).into()),
        Shown::Nothing => {
            Err(codes::page_changed("it shows no order, and does not say that there is none"))
        }
    }
}

/// Looks in the main tab, so that a list that is being paged keeps its place.
pub async fn find(visit: Visit, order_no: String) -> Result<(Shop, Option<OrderRow>)> {
    let (shop, batch) = lists::flow::find(&visit.impatient(), &order_no).await?;
    Ok((shop, batch.rows.into_iter().next()))
}
