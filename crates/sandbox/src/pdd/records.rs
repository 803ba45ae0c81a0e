//! A busy shop's past: `POST /pdd/shops/{id}/sales` adds finished orders and their after-sales.

use std::cmp::Reverse;

use axum::Json;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use serde::Deserialize;
use serde_json::{Value, json};

use super::after_sale::{AfterSale, Stage};
use super::order::{Order, Status};
use super::shop::{HISTORY_DAYS, Shop};
use super::units::{DAY, Fen, Moment, cycle};
use super::world::{Refusal, SharedWorld};

const MOST_ORDERS: usize = 100_000;
/// Above the serial number of any other order or after-sale.
const FIRST_SERIAL: u32 = 1_000_000;
const GOODS: u32 = 61;

/// Sellers fill the sixty characters that a title may have.
const TITLES: [&str; 3] = [
    "2026新款加厚纯棉毛巾家用吸水不掉毛成人男女洗脸洗澡速干大号情侣款柔软全棉面巾批发",
    "【厂家直销】304不锈钢保温杯大容量便携学生男女士高颜值车载泡茶水杯子茶水分离可刻字",
    "ins风桌面收纳盒抽屉式化妆品置物架宿舍书桌文具杂物整理箱多层防尘透明亚克力🔥爆款",
];
const REASONS: [&str; 7] = [
    "不想要了",
    "质量问题",
    "多拍、错拍、不想要",
    "商品与描述不符",
    "未按约定时间发货",
    "收到商品少件、破损或污渍",
    "其他原因",
];

/// So many orders over the days before today.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Sales {
    count: u32,
    days: u8,
}

pub async fn add_sales(
    State(world): State<SharedWorld>,
    Path(id): Path<String>,
    Json(sales): Json<Sales>,
) -> Result<Json<Value>, Refusal> {
    let mut world = world.lock();
    let shop = world.shop_mut(&id)?;
    if shop.orders.len() + sales.count as usize > MOST_ORDERS
        || !(1..=HISTORY_DAYS).contains(&sales.days)
    {
        let limits = format!("a shop holds {MOST_ORDERS} orders, over 1 to {HISTORY_DAYS} days");
        return Err((StatusCode::BAD_REQUEST, limits));
    }
    add(shop, &sales);
    Ok(Json(json!({ "total": shop.orders.len() })))
}

fn add(shop: &mut Shop, sales: &Sales) {
    let (now, span) = (Moment::now(), i64::from(sales.days) * DAY);
    let first = FIRST_SERIAL + u32::try_from(shop.orders.len()).unwrap_or_default();
    for n in 0..sales.count {
        // Runs of orders share a moment, as after a live stream.
        let slot = if n % 50 < 12 { n - n % 50 } else { n };
        let age = 1 + (span - 1) * i64::from(slot) / i64::from(sales.count);
        let order = order(shop.index, first + n, now.midnight().plus(-age), now);
        let stage = match order.status {
            Status::RefundedUnshipped | Status::RefundedReceived => Some(Stage::Refunded),
            _ => (n % 97 == 0 && order.status.was_deal()).then_some(Stage::Closed),
        };
        shop.after_sales.extend(stage.map(|stage| {
            let applied_at = order.placed_at.plus((age / 2).min(3 * DAY));
            let case = AfterSale::new(shop.index, first + n, &order, "退款", stage, applied_at);
            AfterSale { reason: cycle(&REASONS, (n % 11).min(n % 7)), ..case }
        }));
        shop.orders.push(order);
    }
    shop.orders.sort_by_key(|order| Reverse(order.placed_at));
    shop.after_sales.sort_by_key(|case| Reverse(case.applied_at));
}

fn order(shop: u32, serial: u32, placed_at: Moment, now: Moment) -> Order {
    let status = match serial % 101 {
        7 | 31 | 58 | 83 => Status::Cancelled,
        12 | 64 => Status::RefundedUnshipped,
        40 | 90 => Status::RefundedReceived,
        22 => Status::RefundedCancelled,
        73 => Status::RefundedNoDeal,
        _ => Status::Received,
    };
    let usual = Order::new(shop, serial, placed_at, status, now);
    // A few goods sell often, and most seldom. Several goods share each title.
    let goods = (serial % GOODS).min(serial % 43);
    let price = 199 + goods * 733 % 9_000;
    let total = price * usual.quantity;
    Order {
        title: cycle(&TITLES, goods),
        goods_id: format!("7130000{shop:03}{goods:02}"),
        goods_code: format!("LS-{goods:04}"),
        unit_price: Fen(price),
        total: Fen(total),
        received: Fen(total - total / 100 * (serial % 4)),
        ..usual
    }
}
