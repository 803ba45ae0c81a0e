//! What the two lists' forms ask for, and which records answer.

use serde::Deserialize;

use super::after_sale::{AfterSale, Stage};
use super::order::{Order, Status};
use super::shop::Shop;
use super::units::{DAY, Moment};

/// The part of a query that both lists share. Both ends of the range are Unix seconds, inclusive.
#[derive(Deserialize)]
pub struct Window {
    from: Option<i64>,
    to: Option<i64>,
    page: Option<usize>,
    size: Option<usize>,
}

impl Window {
    pub fn holds(&self, time: Moment) -> bool {
        self.from.is_none_or(|from| from <= time.0) && self.to.is_none_or(|to| time.0 <= to)
    }

    pub fn page_of<'a, T>(&self, found: &'a [T], usual_size: usize) -> &'a [T] {
        let mut pages = found.chunks(self.size.unwrap_or(usual_size).max(1));
        pages.nth(self.page.unwrap_or(1).saturating_sub(1)).unwrap_or_default()
    }
}

/// A field that was left alone is empty.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct OrderSearch {
    tab: usize,
    status: String,
    after_sale: String,
    overdue: String,
    goods_id: String,
    order_no: String,
    receiver: String,
    tracking_no: String,
}

impl OrderSearch {
    pub fn run<'a>(&self, shop: &'a Shop, window: &Window) -> Vec<&'a Order> {
        let orders = shop.orders.iter().filter(|order| window.holds(order.placed_at));
        orders.filter(|order| self.accepts(shop, order)).collect()
    }

    fn accepts(&self, shop: &Shop, order: &Order) -> bool {
        let after_sale = || {
            if order.status.was_refunded() {
                "退款成功"
            } else if shop.count_after_sales(|it| it.is_open() && it.order_no == order.number) > 0 {
                "售后处理中"
            } else {
                "无售后或售后取消"
            }
        };
        let in_tab = match self.tab {
            0 => true,
            1 => order.status == Status::Unpaid,
            2 => order.status == Status::ToShip,
            3 => order.status == Status::Shipped,
            4 => after_sale() != "无售后或售后取消",
            _ => order.placed_at < Moment::now().plus(-92 * DAY),
        };
        let overdue = match self.overdue.as_str() {
            "" => true,
            "即将逾期发货" => order.ship_by.is_some_and(Moment::is_within_a_day),
            _ => order.ship_by.is_some_and(|deadline| deadline < Moment::now()),
        };
        in_tab
            && overdue
            && order.status.label().contains(&self.status)
            && (self.after_sale.is_empty() || self.after_sale == after_sale())
            && allows(&self.goods_id, &order.goods_id)
            && allows(&self.order_no, &order.number)
            && order.buyer.starts_with(&self.receiver)
            && (self.tracking_no.is_empty()
                || order.parcels.iter().any(|parcel| parcel.tracking_no == self.tracking_no))
    }
}

type Test = fn(&AfterSale) -> bool;

pub const QUICK_FILTERS: [(&str, Test); 12] = [
    ("投诉预警", |it| it.complaint),
    ("待取件即将逾期", |_| false),
    ("待处理即将逾期", AfterSale::is_due_soon),
    ("待商家取件", |_| false),
    ("待商家处理", AfterSale::needs_merchant),
    ("待举证即将逾期", |it| {
        it.stage == Stage::Evidence && it.deadline.is_some_and(Moment::is_within_a_day)
    }),
    ("平台介入待商家处理", |_| false),
    ("待商家举证", |it| it.stage == Stage::Evidence),
    ("买家催处理", |it| it.complaint),
    ("平台处理中", |it| it.stage == Stage::WithPlatform),
    ("待买家处理", |it| it.status == "待买家处理"),
    ("退货待处理", |it| it.stage.has_return()),
];

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct AfterSaleSearch {
    quick: Option<usize>,
    /// The number of an order, a parcel, goods or an after-sale.
    number: String,
    kind: String,
    status: String,
    reason: String,
    shipping: String,
    actor: String,
    appealed: String,
    intercepted: String,
    instant: String,
    disputed: String,
    refund_min: String,
    refund_max: String,
}

impl AfterSaleSearch {
    pub fn run<'a>(&self, shop: &'a Shop, window: &Window) -> Vec<&'a AfterSale> {
        let found = shop.after_sales.iter();
        found.filter(|it| window.holds(it.applied_at) && self.accepts(it)).collect()
    }

    fn accepts(&self, it: &AfterSale) -> bool {
        let yes_no = |flag| if flag { "是" } else { "否" };
        let refund = f64::from(it.refund.0) / 100.0;
        let quick = self.quick.and_then(|position| QUICK_FILTERS.get(position));
        let numbers = [&it.order_no, &it.order.goods_id, &it.id];
        quick.is_none_or(|(_, test)| test(it))
            && numbers.into_iter().chain(&it.return_tracking_no).any(|it| allows(&self.number, it))
            && allows(&self.kind, it.kind)
            && allows(&self.status, it.status)
            && allows(&self.reason, it.reason)
            && allows(&self.shipping, it.shipping)
            && allows(&self.actor, if it.needs_merchant() { "需商家操作" } else { "无需操作" })
            && allows(&self.appealed, "否")
            && allows(&self.intercepted, "否")
            && allows(&self.instant, yes_no(it.stage == Stage::InstantReturn))
            && allows(&self.disputed, yes_no(it.stage == Stage::WithPlatform))
            && self.refund_min.parse().ok().is_none_or(|least: f64| least <= refund)
            && self.refund_max.parse().ok().is_none_or(|most: f64| refund <= most)
    }
}

fn allows(wanted: &str, value: &str) -> bool {
    wanted.is_empty() || wanted == value
}
