//! An order's own page.

use browser::{Node, Snapshot};
use domain::Major;
use schemars::JsonSchema;
use serde::Serialize;

use super::lines::{self, Lines, Receiver};
use super::order_rows::{self, Goods, Parcel};
use super::{Notes, table, values};
use crate::pack::Pack;

/// Far above any real order, and low enough to bound a reply.
const MOST_ENTRIES: usize = 100;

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
    note: Option<String>,
    parcels: Vec<Parcel>,
    tracking: Option<String>,
    #[serde(flatten)]
    pub notes: Notes,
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
        let (page, mut notes) = (&pack.order, Notes::default());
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

fn items(scope: Node<'_>, pack: &Pack, notes: &mut Notes) -> Vec<Item> {
    let headers = &pack.order.columns;
    let Some((columns, rows)) = table::rows_under(scope, &headers.goods) else { return Vec::new() };
    let mut body = None;
    let rows = rows.take_while(|(row, _)| *body.get_or_insert(row.parent()) == row.parent());
    let item = |(_, cells): (Node<'_>, Vec<Node<'_>>)| {
        let goods = Goods::read(&columns.cell(&cells, &headers.goods)?.lines(), pack, notes);
        let price = columns.text(&cells, &headers.price).unwrap_or_default();
        let (price, quantity) = price.split_once(['x', '×']).unzip();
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
            quantity: notes.parsed("items.quantity", quantity, order_rows::quantity),
        })
    };
    rows.filter_map(item).take(MOST_ENTRIES).collect()
}

fn parcels(section: Lines<'_>, pack: &Pack, notes: &mut Notes) -> Vec<Parcel> {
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
