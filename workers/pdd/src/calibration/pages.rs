//! The landmarks that one look at a page can find.

use browser::{Control, Node, Selector, Snapshot};
use profiles::calibration::{Checklist, Reason, Seen, Status};

use super::fields::{self, Fields};
use crate::after_sales::AfterSaleRow;
use crate::lists::{ListPage, ListRow, ShownFilters, form, picker};
use crate::orders::OrderRow;
use crate::overview;
use crate::pack::Pack;
use crate::shops::Header;

/// What the site pack calls the parts of one list.
pub trait ListKeys: ListRow {
    const TABLE: &str;
    const HEADER: &str;
    const ROW: &str;
    const FIELDS: Fields;
    /// A view to switch to.
    const STATUS: &str;
}

impl ListKeys for OrderRow {
    const TABLE: &str = "orders";
    const HEADER: &str = "orders.columns.goods";
    const ROW: &str = "orders.heading";
    const FIELDS: Fields = fields::ORDER_ROW;
    const STATUS: &str = "pending_receipt";
}

impl ListKeys for AfterSaleRow {
    const TABLE: &str = "after_sales";
    const HEADER: &str = "after_sales.header";
    const ROW: &str = "after_sales.record";
    const FIELDS: Fields = fields::AFTER_SALE_ROW;
    const STATUS: &str = "pending_merchant";
}

pub fn home(list: &mut Checklist, page: &Snapshot, pack: &Pack) {
    let (root, header) = (Ok(page.root()), Header::read(page, &pack.shell));
    list.needs("routes.home", Ok(is_at(page, &pack.routes.home)));
    list.needs("shell.header", shows(root, &pack.shell.header));
    list.needs("shell.content", shows(root, &pack.shell.content));
    list.needs("shell.shop_name", Ok(header.is_some()));
    list.may_show("shell.shop_id", Ok(header.is_some_and(|header| header.shop_id.is_some())));
    for (name, count) in overview::read::counters(page, pack) {
        list.needs(&format!("home.counters.{name}"), Ok(count.is_some()));
    }
    let (today, text) = (overview::read::Today::read(page, pack), page.root().text());
    for (name, label, is_read) in [
        ("home.paid_orders", &pack.home.paid_orders, today.paid_orders.is_some()),
        ("home.paid_amount", &pack.home.paid_amount, today.paid_amount.is_some()),
    ] {
        if !is_read && text.contains(label) {
            list.note(name, Status::Unreadable);
        } else {
            list.needs(name, Ok(is_read));
        }
    }
    list.may_show("popups.close_icon", offers(root, &pack.popups.close_icon));
    list.may_show("popups.acknowledge", offers(root, &pack.popups.acknowledge));
    // A walk that meets one of these stops there.
    for name in ["routes.login", "barriers"] {
        list.needs(name, Err(Reason::NotShown));
    }
}

pub fn listing<Row: ListKeys>(list: &mut Checklist, page: Seen<&Snapshot>, pack: &Pack) {
    let (root, views, table) = (page.map(Snapshot::root), Row::views(pack), Row::TABLE);
    list.needs(&format!("{table}.views.route"), page.map(|page| is_at(page, &views.route)));
    let tabs = root.map(|root| form::tabs(root, views));
    let tabs = tabs.as_deref().map_err(|reason| *reason);
    list.needs(&format!("{table}.views.control"), tabs.map(|tabs| !tabs.is_empty()));
    for (name, status) in &views.statuses {
        let is_found = tabs.map(|tabs| tabs.iter().any(|tab| status.label.is_match(&tab.label)));
        list.needs(&format!("{table}.views.statuses.{name}"), is_found);
    }
    let form = &pack.list.form;
    let has_labels = |root| form::fields(root, pack).iter().any(|field| !field.is_order_no);
    list.needs("list.form.labels", root.map(has_labels));
    list.needs("list.form.select", shows(root, &form.select));
    list.needs(
        "list.form.order_no",
        root.map(|root| ShownFilters::read(root, views, pack).has_order_field),
    );
    list.needs("list.form.submit", offers(root, &form.submit));
    list.needs("list.picker.input", offers(root, &pack.list.picker.input));
    list.may_show("list.empty", shows(root, &pack.list.empty));

    list.needs(Row::HEADER, root.map(|root| Row::read_all(root, pack).is_some()));
    let listing =
        page.and_then(|page| ListPage::<Row>::read(page, pack).ok_or(Reason::Unreachable));
    let listing = listing.as_ref().map_err(|reason| *reason);
    let has_rows = match listing {
        Ok(listing) if listing.rows.is_empty() => Err(Reason::TooFewRecords),
        _ => page.map(|_| listing.is_ok()),
    };
    list.needs(Row::ROW, has_rows);
    list.needs("list.count", listing.map(|listing| listing.outline.total.is_some()));
    let pager = root.and_then(|root| has_rows.map(|_| root));
    list.needs("list.pager.root", shows(pager, &pack.list.pager.root));
    list.needs("list.pager.active", shows(pager, &pack.list.pager.active));
    Row::FIELDS.check(list, listing.map(|listing| &listing.rows[..]));
}

pub fn open_picker(list: &mut Checklist, page: Seen<&Snapshot>, pack: &Pack) {
    let (root, parts) = (page.map(Snapshot::root), &pack.list.picker);
    list.needs("list.picker.panel", shows(root, &parts.panel));
    let root =
        root.and_then(|root| picker::panel(root, parts).map(|_| root).ok_or(Reason::Unreachable));
    list.needs("list.picker.month", root.map(|root| picker::left_month(root, parts).is_some()));
    list.needs("list.picker.calendar", shows(root, &parts.calendar));
    list.needs("list.picker.unusable_day", shows(root, &parts.unusable_day));
    list.needs("list.picker.day", offers(root, &parts.day));
    list.needs("list.picker.earlier", offers(root, &parts.earlier));
    list.needs("list.picker.later", offers(root, &parts.later));
    // A picker of whole days has none of these.
    list.may_show("list.picker.begin_time", shows(root, &parts.begin_time));
    list.may_show("list.picker.end_time", offers(root, &parts.end_time));
    list.may_show("list.picker.zero", offers(root, &parts.zero));
}

fn is_at(page: &Snapshot, route: &str) -> bool {
    let path = route.split('?').next().unwrap_or(route).trim_end_matches('/');
    page.http_status < 400 && page.url.path().trim_end_matches('/') == path
}

fn shows(root: Seen<Node<'_>>, selector: &Selector) -> Seen<bool> {
    root.map(|root| root.visible(selector).next().is_some())
}

fn offers(root: Seen<Node<'_>>, control: &Control) -> Seen<bool> {
    root.map(|root| control.find(root).is_some())
}
