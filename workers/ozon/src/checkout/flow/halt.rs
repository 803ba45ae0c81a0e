//! Finding out that a button which should only open the checkout has placed an order.
//!
//! No page can prove what a button does. So each press is written down first, with the orders so far,
//! and is forgotten only once a known checkout has come or the order list has cleared it.

use domain::{Failure, Result, Timestamp};
use gate::{Halt, Record};
use serde::{Deserialize, Serialize};

use super::{Line, reconcile};
use crate::orders;
use crate::orders::flow::Tab;
use crate::orders::read::ListedOrder;
use crate::orders::read::detail::OrderDetails;
use crate::page::Visit;
use crate::plan::older_files;

/// A press of a button that should only open the checkout. It is kept under the account.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct EntryPress {
    at: Timestamp,
    caption: String,
    /// The SKUs, with the quantities that it would order.
    goods: Vec<(String, Option<u32>)>,
    /// `None` when the list was not recognised.
    orders_before: Option<Vec<String>>,
    /// It led to a page that may have been the thanks for an order.
    is_unexplained: bool,
}

impl Record for EntryPress {
    const KIND: &str = "ozon-press";
    const IS_AUDITED: bool = false;
}

/// Fails if checkouts are stopped, or if an earlier press turns out to have placed an order.
pub async fn check(visit: &Visit) -> Result<()> {
    older_files::take_in_halt(&visit.context).await?;
    visit.context.gate.check_not_halted().await?;
    let Some(press) = EntryPress::standing(visit).await? else {
        return orders::flow::at_first(visit).await.map(drop);
    };
    let is_due = visit.context.gate.has_settled_since(press.at).await?;
    press.compare(visit, orders::flow::at_first(visit).await?, !press.is_unexplained).await?;
    if is_due { forget(visit).await } else { Ok(()) }
}

/// Forgets the press, so that a new order of the press's goods is no sign against it.
pub async fn forget(visit: &Visit) -> Result<()> {
    visit.context.gate.forget::<EntryPress>(&visit.account().await?.to_string()).await
}

impl EntryPress {
    /// `None` while an earlier press is unexplained, since the list may not show its order yet.
    pub async fn begin(visit: &Visit, caption: &str, goods: &[Line]) -> Result<Option<Self>> {
        if Self::standing(visit).await?.is_some_and(|earlier| earlier.is_unexplained) {
            return Ok(None);
        }
        let press = Self {
            at: Timestamp::now(),
            caption: caption.to_owned(),
            goods: goods.iter().map(|it| (it.link.sku().to_string(), it.quantity)).collect(),
            orders_before: orders::flow::at_first(visit).await?.map(orders::flow::numbers),
            is_unexplained: false,
        };
        press.keep(visit).await.map(|()| Some(press))
    }

    /// Looks for an order made by a press after which no checkout came. `has_left` if another page did.
    pub async fn look_for_order(mut self, visit: &Visit, has_left: bool) -> Result<()> {
        self.is_unexplained = has_left;
        let kept = self.keep(visit).await;
        let now = orders::flow::newest(visit, &visit.account().await?, Tab::Current).await?;
        self.compare(visit, now.as_deref(), false).await.and(kept)
    }

    /// Stops every checkout. Gives the failure to report.
    pub async fn halt(&self, visit: &Visit, orders: Vec<String>) -> Failure {
        let halt = Halt { at: self.at, caption: self.caption.clone(), orders };
        let failure = visit.context.gate.halt(halt).await;
        // If the disk refuses the stop, the press stays and is looked into again.
        if visit.context.gate.is_halted().await {
            drop(forget(visit).await);
        }
        failure
    }

    /// With `is_exact`, where nothing else speaks against the press, only the very order that it
    /// would have made counts.
    async fn compare(
        &self,
        visit: &Visit,
        now: Option<&[ListedOrder]>,
        is_exact: bool,
    ) -> Result<()> {
        let Some((before, now)) = self.orders_before.as_ref().zip(now) else { return Ok(()) };
        let is_its = |order: &OrderDetails| {
            let mut lines = order.items.iter().map(|(sku, shown)| {
                let (_, asked) = self.goods.iter().find(|(pressed, _)| pressed == sku.as_str())?;
                Some(asked.zip(*shown).is_none_or(|(asked, shown)| asked == shown))
            });
            if is_exact {
                lines.all(|line| line == Some(true))
            } else {
                lines.any(|line| line.is_some())
            }
        };
        let mut made = reconcile::made_since(visit, before, now).await?;
        made.retain(|(_, details)| details.as_ref().is_none_or(is_its));
        if made.is_empty() {
            return Ok(());
        }
        Err(self.halt(visit, made.into_iter().map(|(number, _)| number).collect()).await)
    }

    async fn standing(visit: &Visit) -> Result<Option<Self>> {
        let (key, all) = (visit.account().await?.to_string(), visit.context.gate.records().await?);
        Ok(all.into_iter().find(|(account, _)| *account == key).map(|(_, press)| press))
    }

    async fn keep(&self, visit: &Visit) -> Result<()> {
        visit.context.gate.keep(&visit.account().await?.to_string(), self.clone()).await
    }
}
