//! What a calibration's landmarks mean for the merchant.

use domain::Words;
use profiles::calibration::{Ability, Landmark, Report};

#[derive(Clone, Copy, PartialEq)]
enum Topic {
    Shop,
    Home,
    Orders,
    AfterSales,
    Tickets,
    Amounts,
    Dates,
    Details,
}

const TITLES: [(Topic, Words); 8] = [
    (
        Topic::Shop,
        Words::new("Telling which shop is signed in", "Распознавание магазина", "识别登录的店铺"),
    ),
    (
        Topic::Home,
        Words::new(
            "Counters and today's sales",
            "Счётчики и продажи за сегодня",
            "待办数量和今日成交",
        ),
    ),
    (
        Topic::Orders,
        Words::new(
            "Orders and their shipping deadlines",
            "Заказы и сроки их отправки",
            "订单列表和发货截止时间",
        ),
    ),
    (
        Topic::AfterSales,
        Words::new(
            "After-sales and their deadlines",
            "Возвраты и их сроки",
            "售后列表和处理截止时间",
        ),
    ),
    (Topic::Tickets, Words::new("The list of tickets", "Список обращений", "工单列表")),
    (
        Topic::Amounts,
        Words::new(
            "Amounts, for sales figures and exports",
            "Суммы для отчёта о продажах и выгрузки",
            "金额（销售统计和导出要用）",
        ),
    ),
    (
        Topic::Dates,
        Words::new(
            "Choosing days, for sales figures and exports",
            "Выбор дат для отчёта о продажах и выгрузки",
            "按日期筛选（销售统计和导出要用）",
        ),
    ),
    (
        Topic::Details,
        Words::new(
            "The details of one order or after-sale",
            "Подробности заказа или возврата",
            "订单详情和售后详情",
        ),
    ),
];

pub fn abilities(report: &Report) -> Vec<Ability> {
    let judge = |(topic, title)| {
        Ability::new(title, report.landmarks.iter().filter(|mark| topic_of(mark) == topic))
    };
    TITLES.map(judge).into()
}

fn topic_of(Landmark { page, name, .. }: &Landmark) -> Topic {
    let is_amount = ["received", "refund", "price", "total"].iter().any(|it| name.ends_with(it));
    match page.as_str() {
        "home" if name.starts_with("home.") => Topic::Home,
        "home" => Topic::Shop,
        _ if name.starts_with("list.picker.") => Topic::Dates,
        _ if name.starts_with("tickets.") => Topic::Tickets,
        _ if is_amount && !name.contains(".views.") => Topic::Amounts,
        "orders" => Topic::Orders,
        "after_sales" => Topic::AfterSales,
        _ => Topic::Details,
    }
}
