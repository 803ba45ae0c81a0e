//! A ticket (工单): a task that the platform sets the merchant about one order.

use super::order::Order;
use super::units::{HOUR, Moment, cycle};

pub const PROBLEMS: [&str; 3] = ["消费者发货提醒", "已发货无物流轨迹", "异常网点预警"];

#[derive(Clone)]
pub struct Ticket {
    pub order: Order,
    pub problem: &'static str,
    pub created_at: Moment,
    /// `None` once it is closed.
    pub deadline: Option<Moment>,
}

impl Ticket {
    /// Newest first: up to two open ones among three that are closed.
    pub fn for_orders(shop: u32, orders: &[Order], now: Moment) -> Vec<Self> {
        let hours_left = [None, Some(46), None, None, Some(5)];
        let hours_left =
            (0..).zip(hours_left).filter(|(n, hours)| hours.is_none() || n / 4 < shop % 3);
        let made = hours_left.zip(orders.iter().skip(14)).map(|((n, hours), order)| Self {
            order: order.clone(),
            problem: cycle(&PROBLEMS, n),
            created_at: now.plus(-i64::from(n + 1) * HOUR),
            deadline: hours.map(|hours: i64| now.plus(hours * HOUR)),
        });
        made.collect()
    }

    pub fn status(&self) -> &'static str {
        if self.deadline.is_some() { "待处理" } else { "已完结" }
    }
}
