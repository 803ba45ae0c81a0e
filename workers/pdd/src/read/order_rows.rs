//! The rows of the order list.

use browser::Node;
use domain::Major;
use schemars::JsonSchema;
use serde::Serialize;

use super::table::{self, Columns};
use super::{Notes, Record, listing, values};
use crate::pack::{Pack, Views};
use crate::position::Mark;

/// A heading has a checkbox and one wide cell; a body row has a cell for each column.
const MOST_HEADING_CELLS: usize = 3;
const MOST_PARCELS: usize = 20;

#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct OrderRow {
    pub order_no: Option<String>,
    placed_at: Option<String>,
    pub status: Option<String>,
    /// What the status means, or `unknown`.
    stage: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    after_sale_status: Option<String>,
    pub goods: Goods,
    quantity: Option<u32>,
    goods_total: Option<Major>,
    pub received: Option<Major>,
    buyer: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    buyer_message: Option<String>,
    /// Until the order must be shipped.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub seconds_left: Option<u32>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    badges: Vec<String>,
    parcels: Vec<Parcel>,
    #[serde(flatten)]
    notes: Notes,
    #[serde(skip)]
    mark: Mark,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Goods {
    pub title: Option<String>,
    #[serde(rename = "goodsId")]
    id: Option<String>,
    code: Option<String>,
    spec: Option<String>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Parcel {
    pub carrier: Option<String>,
    pub tracking_no: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub latest_event: Option<String>,
}

/// Where one order's parts are. Its logistics can lie outside its table.
struct Parts<'a> {
    heading: Node<'a>,
    body: Option<Node<'a>>,
    cells: Vec<Node<'a>>,
    trailing: Vec<String>,
}

impl Record for OrderRow {
    fn views(pack: &Pack) -> &Views {
        &pack.orders.views
    }

    fn read_all(scope: Node<'_>, pack: &Pack) -> Option<Vec<Self>> {
        let (columns, rows) = table::rows_under(scope, &pack.orders.columns.goods)?;
        let mut orders: Vec<Parts<'_>> = Vec::new();
        for (row, cells) in rows {
            if cells.len() > MOST_HEADING_CELLS {
                if let Some(order) = orders.last_mut().filter(|order| order.body.is_none()) {
                    (order.body, order.cells) = (Some(row), cells);
                }
            } else if pack.orders.heading.is_match(&row.text()) {
                orders.push(Parts { heading: row, body: None, cells: vec![], trailing: vec![] });
            }
        }
        let mut started = 0;
        for (holder, run) in scope.text_runs() {
            if orders.get(started).is_some_and(|next| next.heading.contains(holder)) {
                started += 1;
            } else if let Some(order) = orders[..started].last_mut()
                && !order.body.is_some_and(|body| body.contains(holder))
            {
                order.trailing.push(run);
            }
        }
        Some(orders.iter().map(|parts| Self::read(parts, &columns, pack)).collect())
    }

    fn mark(&self) -> Mark {
        self.mark
    }

    fn order_no(&self) -> Option<&str> {
        self.order_no.as_deref()
    }

    fn status(&self) -> Option<&str> {
        self.status.as_deref()
    }

    fn notes(&self) -> &Notes {
        &self.notes
    }
}

impl OrderRow {
    fn read(parts: &Parts<'_>, columns: &Columns, pack: &Pack) -> Self {
        let (list, mut notes) = (&pack.orders, Notes::default());
        let text = |header| columns.text(&parts.cells, header);
        let lines =
            |header| columns.cell(&parts.cells, header).map(Node::lines).unwrap_or_default();
        let heading = values::spaced(parts.heading);
        let after = |label: &browser::Pattern| Some(heading[label.find(&heading)?.end()..].trim());
        let number = after(&list.heading).and_then(|rest| rest.split(' ').next());
        let order_no = notes.parsed("orderNo", number, |number| {
            pack.formats.order_no.find(number).map(|number| number.as_str().to_owned())
        });
        let placed_at = notes.time("placedAt", after(&list.time));
        let status_lines = lines(&list.columns.status);
        let status = notes.required("status", status_lines.first().map(String::as_str));
        let buyer = text(&list.columns.buyer);
        let buyer = buyer.map(|buyer| pack.formats.captions.replace(&buyer, "").into_owned());
        let message = buyer_message(&lines(&list.columns.actions), pack);
        let badges = list.badges.find_iter(&heading).take(8);
        Self {
            mark: listing::mark(number.unwrap_or(&heading), placed_at.as_deref()),
            stage: stage(status.as_deref(), pack),
            after_sale_status: notes
                .optional("afterSaleStatus", status_lines.get(1..).map(|l| l.join(" ")).as_deref()),
            goods: Goods::read(&lines(&list.columns.goods), pack, &mut notes),
            quantity: notes.parsed("quantity", text(&list.columns.quantity).as_deref(), quantity),
            goods_total: notes
                .amount("goodsTotal", lines(&list.columns.goods_total).first().map(String::as_str)),
            received: notes
                .amount("received", lines(&list.columns.received).first().map(String::as_str)),
            buyer: notes.optional("buyer", buyer.as_deref()),
            buyer_message: notes.optional("buyerMessage", message.as_deref()),
            seconds_left: notes.countdown("secondsLeft", &values::TIME.replace_all(&heading, " ")),
            badges: badges.map(|badge| badge.as_str().to_owned()).collect(),
            parcels: parcels(&parts.trailing.join(" "), pack, &mut notes),
            order_no,
            placed_at,
            status,
            notes,
        }
    }
}

impl Goods {
    pub(super) fn read(lines: &[String], pack: &Pack, notes: &mut Notes) -> Self {
        let text = lines.join("\n");
        let text = pack.formats.captions.replace(&text, "");
        let parts = pack.orders.goods.captures(&text);
        let part = |name| Some(domain::text::clean(parts.as_ref()?.name(name)?.as_str()));
        Self {
            title: notes
                .required("goods.title", part("title").as_ref().or(lines.first()).map(|t| &**t)),
            id: notes.required("goods.goodsId", part("id").as_deref()),
            code: notes.optional("goods.code", part("line").or(part("word")).as_deref()),
            spec: notes.optional("goods.spec", part("spec").as_deref()),
        }
    }
}

pub(super) fn quantity(text: &str) -> Option<u32> {
    values::count(text.trim_start_matches(['x', '×', ' ']).trim_end_matches('件'))
}

fn stage(status: Option<&str>, pack: &Pack) -> String {
    let mut stages = pack.orders.stages.iter();
    let stage = stages.find(|(_, pattern)| status.is_some_and(|text| pattern.matches_whole(text)));
    stage.map_or("unknown", |(name, _)| name).to_owned()
}

/// The site can show the message twice over.
fn buyer_message(lines: &[String], pack: &Pack) -> Option<String> {
    let (list, text) = (&pack.orders, lines.join(" "));
    let label = list.message.find(&text)?;
    let rest = list.actions.replace(&text[label.end()..], "");
    let mut copies = list.message.find_iter(&rest);
    let copy = copies.find(|again| rest[..again.start()].trim() == rest[again.end()..].trim());
    Some(copy.map_or(&*rest, |again| &rest[..again.start()]).to_owned())
}

fn parcels(mut text: &str, pack: &Pack, notes: &mut Notes) -> Vec<Parcel> {
    let mut parcels = Vec::new();
    while let Some(leg) = pack.orders.parcel.captures(text).filter(|_| parcels.len() < MOST_PARCELS)
    {
        let part = |name| leg.name(name).map(|part| part.as_str());
        text = part("rest").unwrap_or_default();
        let own = pack.orders.parcel.find(text).map_or(text, |next| &text[..next.start()]);
        // Only its time shows where an event ends and the rest of the page begins.
        let event = values::TIME.find_iter(own).last().map_or("", |time| &own[..time.end()]);
        parcels.push(Parcel {
            carrier: notes.required("parcels.carrier", part("carrier")),
            tracking_no: notes.required("parcels.trackingNo", part("number")),
            latest_event: notes.masked("parcels.latestEvent", event),
        });
    }
    parcels
}
