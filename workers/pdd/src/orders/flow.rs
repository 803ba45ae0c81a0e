//! Opening one order's page, and looking for its row.

use browser::{Snapshot, Waited};
use domain::Result;

use super::read::{Order, OrderRow};
use crate::codes;
use crate::failure::{NotFound, SiteFailure};
use crate::lists;
use crate::page::{Visit, visit};
use crate::shops::{self, Shop};

pub async fn order(visit: &Visit, order_no: &str) -> Result<(Shop, Order)> {
    let (tab, pack) = (visit.tab(visit::MAIN).await?, &*visit.pack);
    tab.open(&visit.url(&pack.routes.order, &[("sn", order_no)])?).await?;
    let shop = shops::flow::identify(&tab).await?;
    let is_answered = |snapshot: &Snapshot| {
        (Order::read(snapshot, pack).is_some() || Order::is_denied(snapshot, pack)).then_some(())
    };
    if let Waited::GaveUp(_) = tab.wait(visit.patience(), is_answered).await? {
        return Err(codes::page_changed("it shows no order. This shop may not have that number"));
    }
    match tab.read_whole(|snapshot| Order::read(snapshot, pack), |order| &order.notes).await? {
        Some(order) if order.number == order_no => Ok((shop, order)),
        Some(_) => Err(codes::page_changed("it shows another order than was asked for")),
        None => Err(SiteFailure::NotFound(NotFound::Order).into()),
    }
}

/// Looks in the main tab, so that a list that is being paged keeps its place.
pub async fn find(visit: Visit, order_no: String) -> Result<(Shop, Option<OrderRow>)> {
    let (shop, batch) = lists::flow::find(&visit.impatient(), &order_no).await?;
    Ok((shop, batch.rows.into_iter().next()))
}
