//! The rows of the order list, and an order's own page.

use browser::{Node, Snapshot};
use domain::Major;
use schemars::JsonSchema;
use serde::Serialize;

use crate::lists::pack::StatusTabs;
use crate::lists::{ListRow, RowIdentity};
use crate::pack::Pack;
use crate::page::table::{self, Columns};
use crate::page::{FieldNotes, Lines, Receiver, lines, values};

/// A heading has a checkbox and one wide cell; a body row has a cell for each column.
const MOST_HEADING_CELLS: usize = 3;
const MOST_PARCELS: usize = 20;

/// Far above any real order, and low enough to bound a reply.
const MOST_ENTRIES: usize = 100;

#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct OrderRow {
    pub order_no: Option<String>,
    pub placed_at: Option<String>,
    pub status: Option<String>,
    /// What the status means, or `unknown`.
    stage: String,
    /// Whether it is a sale: paid for and not cancelled, though perhaps refunded since. The site
    /// shows `received` for the others too.
    pub paid: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub after_sale_status: Option<String>,
    pub goods: Goods,
    pub quantity: Option<u32>,
    pub goods_total: Option<Major>,
    pub received: Option<Major>,
    pub buyer: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub buyer_message: Option<String>,
    /// Until the order must be shipped.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub seconds_left: Option<u32>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub badges: Vec<String>,
    pub parcels: Vec<Parcel>,
    #[serde(flatten)]
    notes: FieldNotes,
    #[serde(skip)]
    identity: RowIdentity,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Goods {
    pub title: Option<String>,
    #[serde(rename = "goodsId")]
    pub id: Option<String>,
    pub code: Option<String>,
    pub spec: Option<String>,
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
struct RowNodes<'a> {
    heading: Node<'a>,
    body: Option<Node<'a>>,
    cells: Vec<Node<'a>>,
    trailing: Vec<String>,
}

impl ListRow for OrderRow {
    const TAB: &str = "orders";

    fn views(pack: &Pack) -> &StatusTabs {
        &pack.orders.views
    }

    fn read_all(scope: Node<'_>, pack: &Pack) -> Option<Vec<Self>> {
        let (columns, rows) = table::rows_under(scope, &pack.orders.columns.goods)?;
        let mut orders: Vec<RowNodes<'_>> = Vec::new();
        for (row, cells) in rows {
            if cells.len() > MOST_HEADING_CELLS {
                if let Some(order) = orders.last_mut().filter(|order| order.body.is_none()) {
                    (order.body, order.cells) = (Some(row), cells);
                }
            } else if pack.orders.heading.is_match(&row.text()) {
                orders.push(RowNodes { heading: row, body: None, cells: vec![], trailing: vec![] });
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

    fn identity(&self) -> RowIdentity {
        self.identity
    }

    fn order_no(&self) -> Option<&str> {
        self.order_no.as_deref()
    }

    fn status(&self) -> Option<&str> {
        self.status.as_deref()
    }

    fn notes(&self) -> &FieldNotes {
        &self.notes
    }
}

impl OrderRow {
    fn read(parts: &RowNodes<'_>, columns: &Columns, pack: &Pack) -> Self {
        let (list, mut notes) = (&pack.orders, FieldNotes::default());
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
            identity: RowIdentity::new(number.unwrap_or(&heading), placed_at.as_deref()),
            stage: stage(status.as_deref(), pack),
            paid: status.as_deref().and_then(|status| is_paid(status, pack)),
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
            parcels: row_parcels(&parts.trailing.join(" "), pack, &mut notes),
            order_no,
            placed_at,
            status,
            notes,
        }
    }
}

impl Goods {
    fn read(lines: &[String], pack: &Pack, notes: &mut FieldNotes) -> Self {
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

fn quantity(text: &str) -> Option<u32> {
    values::count(text.trim_start_matches(['x', '×', ' ']).trim_end_matches('件'))
}

fn stage(status: Option<&str>, pack: &Pack) -> String {
    let mut stages = pack.orders.stages.iter();
    let stage = stages.find(|(_, pattern)| status.is_some_and(|text| pattern.matches_whole(text)));
    stage.map_or("unknown", |(name, _)| name).to_owned()
}

fn is_paid(status: &str, pack: &Pack) -> Option<bool> {
    match &*stage(Some(status), pack) {
        _ if pack.orders.meanings.no_sale.is_match(status) => Some(false),
        "pending_payment" | "cancelled" => Some(false),
        "pending_shipment" | "pending_receipt" | "received" | "refunded" => Some(true),
        _ => None,
    }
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

fn row_parcels(mut text: &str, pack: &Pack, notes: &mut FieldNotes) -> Vec<Parcel> {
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

#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Order {
    #[serde(rename = "orderNo")]
    pub number: String,
    /// The page's own status, or else the last step reached.
    status: Option<String>,
    steps: Vec<Step>,
    items: Vec<Item>,
    received: Option<Major>,
    receiver: Receiver,
    buyer_message: Option<String>,
    pub note: Option<String>,
    parcels: Vec<Parcel>,
    tracking: Option<String>,
    #[serde(flatten)]
    pub notes: FieldNotes,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
struct Step {
    name: String,
    at: String,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Item {
    #[serde(flatten)]
    goods: Goods,
    unit_price: Option<Major>,
    quantity: Option<u32>,
    goods_total: Option<Major>,
    shop_discount: Option<Major>,
    platform_discount: Option<Major>,
    payment_discount: Option<Major>,
}

impl Order {
    /// `None` when the page shows no order number.
    pub fn read(snapshot: &Snapshot, pack: &Pack) -> Option<Self> {
        let (page, mut notes) = (&pack.order, FieldNotes::default());
        let text = lines::of_page(snapshot, pack);
        let all = Lines::new(&text, pack);
        let (top, number) = (0..text.len()).find_map(|index| {
            let pair = text[index..text.len().min(index + 2)].join(" ");
            Some((index, values::captured(&page.number, &pair)?.to_owned()))
        })?;
        let named = &page.sections;
        let mut headings = vec![&named.receiver, &named.note, &named.parcels];
        headings.extend(&page.other_sections);
        let shipping = all.section(&named.parcels, &headings);
        let tracking = shipping.label_at(&page.tracking).map(|at| shipping.after(at).text());
        let note = all.section(&named.note, &headings).text();
        let steps = steps(&text[..top], pack);
        let status = all.value(&page.status).or(steps.last().map(|step| step.name.as_str()));
        let below = text[top..].join(" ");
        let items = items(lines::content(snapshot, pack), pack, &mut notes);
        if items.is_empty() {
            notes.required("items", None);
        }
        Some(Self {
            number,
            status: notes.required("status", status),
            items,
            received: notes.amount("received", values::captured(&page.received, &below)),
            receiver: Receiver::read(all.section(&named.receiver, &headings), &mut notes),
            buyer_message: notes.optional("buyerMessage", all.value(&page.message)),
            note: notes.optional("note", Some(&*note).filter(|note| !page.no_note.is_match(note))),
            parcels: parcels(shipping, pack, &mut notes),
            tracking: notes.masked("tracking", &tracking.unwrap_or_default()),
            steps,
            notes,
        })
    }

    pub fn is_denied(snapshot: &Snapshot, pack: &Pack) -> bool {
        pack.order.not_found.is_match(&lines::content(snapshot, pack).text())
    }
}

/// A step without a time has not been reached.
fn steps(lines: &[String], pack: &Pack) -> Vec<Step> {
    let text = lines.join(" ");
    let reached = pack.order.steps.find_iter(&text).filter_map(|name| {
        let at = values::TIME.find(text[name.end()..].trim_start()).filter(|at| at.start() == 0)?;
        Some(Step { name: name.as_str().to_owned(), at: at.as_str().to_owned() })
    });
    reached.take(MOST_ENTRIES).collect()
}

fn items(scope: Node<'_>, pack: &Pack, notes: &mut FieldNotes) -> Vec<Item> {
    let headers = &pack.order.columns;
    let Some((columns, rows)) = table::rows_under(scope, &headers.goods) else { return Vec::new() };
    let mut body = None;
    let rows = rows.take_while(|(row, _)| *body.get_or_insert(row.parent()) == row.parent());
    let item = |(_, cells): (Node<'_>, Vec<Node<'_>>)| {
        let goods = Goods::read(&columns.cell(&cells, &headers.goods)?.lines(), pack, notes);
        let price = columns.text(&cells, &headers.price).unwrap_or_default();
        let (price, count) = price.split_once(['x', '×']).unzip();
        let mut amount = |field, header| {
            let lines = columns.cell(&cells, header)?.lines();
            notes.amount(field, lines.first().and_then(|line| line.rsplit([':', '：']).next()))
        };
        Some(Item {
            goods,
            goods_total: amount("items.goodsTotal", &headers.total),
            shop_discount: amount("items.shopDiscount", &headers.shop_discount),
            platform_discount: amount("items.platformDiscount", &headers.platform_discount),
            payment_discount: amount("items.paymentDiscount", &headers.payment_discount),
            unit_price: notes.amount("items.unitPrice", price),
            quantity: notes.parsed("items.quantity", count, quantity),
        })
    };
    rows.filter_map(item).take(MOST_ENTRIES).collect()
}

fn parcels(section: Lines<'_>, pack: &Pack, notes: &mut FieldNotes) -> Vec<Parcel> {
    let is_code = |c: char| c.is_ascii_alphanumeric() || ('\u{e000}'..='\u{f8ff}').contains(&c);
    let parcel = |index: usize| {
        let value = section.value_at(index, &pack.order.parcel)?;
        let carrier = value.trim_end_matches(is_code);
        let (carrier, number) = match &value[carrier.len()..] {
            number if number.contains(|c: char| !c.is_ascii_alphabetic()) => {
                (carrier, Some(number))
            }
            _ => {
                let mut next = section.after(index).lines.iter().take(2);
                let is_number = |line: &&str| *line != value && line.chars().all(is_code);
                (
                    value,
                    next.find_map(|line| Some(section.without_captions(line)).filter(is_number)),
                )
            }
        };
        Some(Parcel {
            carrier: notes.required("parcels.carrier", Some(carrier)),
            tracking_no: notes.required("parcels.trackingNo", number),
            latest_event: None,
        })
    };
    (0..section.lines.len()).filter_map(parcel).take(MOST_ENTRIES).collect()
}
