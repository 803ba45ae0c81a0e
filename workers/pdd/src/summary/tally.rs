//! Adding rows up, in whole fen. A sum with an unread part is unknown, not smaller.

use domain::{Currency, Major, Money};
use schemars::JsonSchema;
use serde::Serialize;

use super::top::{Top, shorten};
use crate::after_sales::AfterSaleRow;
use crate::lists::ListRow;
use crate::orders::OrderRow;
use crate::orders::pack::Meanings;

const TITLE_TOKENS: usize = 28;
const REASON_TOKENS: usize = 24;
const MAX_ID_BYTES: usize = 20;

/// So many orders or refunds, for so much.
#[derive(Clone, Copy, Default)]
pub struct Sum {
    pub count: u32,
    fen: u64,
    has_unread: bool,
}

impl Sum {
    pub fn add(&mut self, amount: Option<Major>) {
        self.merge(Self { count: 1, fen: amount.map_or(0, fen), has_unread: amount.is_none() });
    }

    pub fn merge(&mut self, other: Self) {
        self.count = self.count.saturating_add(other.count);
        self.fen = self.fen.saturating_add(other.fen);
        self.has_unread |= other.has_unread;
    }

    pub fn amount(self) -> Option<Major> {
        (!self.has_unread).then(|| yuan(self.fen))
    }
}

#[derive(Default)]
pub struct Sales {
    pub paid: Sum,
    pub unpaid_or_cancelled: u32,
    pub refunded: u32,
    /// Some order's status was not read, or means nothing that the pack knows.
    pub has_unknown_status: bool,
    goods: Top<Sold>,
    has_unread_goods: bool,
}

#[derive(Default)]
struct Sold {
    title: Option<String>,
    orders: u32,
    quantity: u32,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct TopGoods {
    goods_id: String,
    title: Option<String>,
    orders: u32,
    quantity: u32,
    amount: Major,
}

impl Sales {
    pub fn add(&mut self, row: &OrderRow, meanings: &Meanings) {
        match row.paid {
            None => self.has_unknown_status = true,
            Some(false) => self.unpaid_or_cancelled += 1,
            Some(true) => {
                self.paid.add(row.received);
                let is_refunded = row.is_refunded(meanings);
                self.refunded += u32::from(is_refunded == Some(true));
                self.has_unknown_status |= is_refunded.is_none();
                let id = row.goods.id.as_deref().filter(|id| id.len() <= MAX_ID_BYTES);
                match (id, row.quantity, row.received) {
                    (Some(id), Some(quantity), Some(amount)) => {
                        self.add_goods(id, row.goods.title.as_deref(), quantity, amount);
                    }
                    _ => self.has_unread_goods = true,
                }
            }
        }
    }

    pub fn add_goods(&mut self, id: &str, title: Option<&str>, quantity: u32, amount: Major) {
        let Some(sold) = self.goods.add(id, fen(amount)) else { return };
        sold.title = sold.title.take().or_else(|| Some(shorten(title?, TITLE_TOKENS)));
        sold.orders += 1;
        sold.quantity = sold.quantity.saturating_add(quantity);
    }

    /// To four decimals.
    pub fn refund_rate(&self) -> Option<f64> {
        let rate = f64::from(self.refunded) / f64::from(self.paid.count);
        (self.paid.count > 0).then(|| (rate * 1e4).round() / 1e4)
    }

    pub fn top_goods(self) -> Option<Vec<TopGoods>> {
        let heaviest = self.goods.heaviest().filter(|_| !self.has_unread_goods)?.into_iter();
        let goods = heaviest.map(|(goods_id, fen, Sold { title, orders, quantity })| TopGoods {
            goods_id,
            title,
            orders,
            quantity,
            amount: yuan(fen),
        });
        Some(goods.collect())
    }
}

#[derive(Default)]
pub struct Requests {
    pub count: u32,
    pub refunds: Sum,
    pub has_unknown_status: bool,
    pub reasons: Top<()>,
    has_unread_reason: bool,
}

#[derive(Serialize, JsonSchema)]
pub struct TopReason {
    reason: String,
    count: u64,
}

impl Requests {
    pub fn add(&mut self, row: &AfterSaleRow, meanings: &Meanings) {
        self.count += 1;
        match row.status.as_ref().and_then(|status| meanings.is_refunded(status)) {
            Some(true) => self.refunds.add(row.refund),
            Some(false) => {}
            None => self.has_unknown_status = true,
        }
        if let Some(reason) = &row.reason {
            self.reasons.add(reason, 1);
        }
        self.has_unread_reason |= row.notes().gaps().any(|field| field == "reason");
    }

    pub fn top_reasons(self) -> Option<Vec<TopReason>> {
        let heaviest = self.reasons.heaviest().filter(|_| !self.has_unread_reason)?.into_iter();
        let shown = |(reason, count, ()): (String, _, _)| TopReason {
            reason: shorten(&reason, REASON_TOKENS),
            count,
        };
        Some(heaviest.map(shown).collect())
    }
}

fn fen(amount: Major) -> u64 {
    Money::from(amount).minor
}

pub fn yuan(fen: u64) -> Major {
    Money::new(fen, Currency::CNY).major()
}
