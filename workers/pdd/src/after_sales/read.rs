//! The rows of the after-sales list, which are divs and show no after-sale id, and an after-sale's
//! own page.

use browser::{Node, Reversible, Snapshot};
use domain::Major;
use schemars::JsonSchema;
use serde::Serialize;

use crate::lists::pack::StatusTabs;
use crate::lists::{ListRow, RowIdentity};
use crate::pack::Pack;
use crate::page::table::Columns;
use crate::page::{FieldNotes, Lines, Receiver, lines, values};

#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct AfterSaleRow {
    pub order_no: Option<String>,
    pub applied_at: Option<String>,
    #[serde(rename = "type")]
    pub kind: Option<String>,
    pub status: Option<String>,
    pub title: Option<String>,
    pub spec: Option<String>,
    pub received: Option<Major>,
    pub refund: Option<Major>,
    pub shipping_status: Option<String>,
    pub reason: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub negotiation: Option<String>,
    /// Until the site decides by itself.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub seconds_left: Option<u32>,
    #[serde(flatten)]
    notes: FieldNotes,
    #[serde(skip)]
    identity: RowIdentity,
}

impl ListRow for AfterSaleRow {
    const TAB: &str = "after-sales";

    fn views(pack: &Pack) -> &StatusTabs {
        &pack.after_sales.views
    }

    fn read_all(scope: Node<'_>, pack: &Pack) -> Option<Vec<Self>> {
        let list = &pack.after_sales;
        let columns = Columns::new(scope.visible(&list.header));
        let records = scope.visible(&list.record).map(|record| Self::read(record, &columns, pack));
        columns.has(&list.columns.status).then(|| records.collect())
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

impl AfterSaleRow {
    /// This row's 查看详情, wherever the row now stands. An earlier one belongs to a warning.
    pub fn opener<'a>(&self, root: Node<'a>, pack: &Pack) -> Option<Reversible<'a>> {
        let index =
            Self::read_all(root, pack)?.iter().position(|row| row.identity == self.identity)?;
        pack.after_sales.open.find_all(root.visible(&pack.after_sales.record).nth(index)?).last()
    }

    fn read(record: Node<'_>, columns: &Columns, pack: &Pack) -> Self {
        let (list, mut notes) = (&pack.after_sales, FieldNotes::default());
        let cells: Vec<_> = record.visible(&list.cell).collect();
        let text = |header| columns.text(&cells, header);
        let part = |selector| record.visible(selector).next().map(Node::text);
        let heading = record.visible(&list.heading).next().map(values::spaced).unwrap_or_default();
        let number = pack.formats.order_no.find(&heading).map(|number| number.as_str());
        let applied_at = values::time_in(&heading);
        let amounts = text(&list.columns.amounts).unwrap_or_default();
        let identity = [number, applied_at].map(Option::unwrap_or_default).join(" ");
        Self {
            identity: RowIdentity::new(&identity, applied_at),
            order_no: notes.required("orderNo", number),
            applied_at: notes.required("appliedAt", applied_at),
            kind: notes.required("type", text(&list.columns.kind).as_deref()),
            status: notes.required("status", text(&list.columns.status).as_deref()),
            title: notes.required("title", part(&list.title).as_deref()),
            spec: notes.optional("spec", part(&list.spec).as_deref()),
            received: notes.amount("received", values::captured(&list.received, &amounts)),
            refund: notes.amount("refund", values::captured(&list.refund, &amounts)),
            shipping_status: notes
                .optional("shippingStatus", text(&list.columns.shipping).as_deref()),
            reason: notes.optional("reason", text(&list.columns.reason).as_deref()),
            negotiation: notes
                .masked("negotiation", &text(&list.columns.negotiation).unwrap_or_default()),
            seconds_left: notes.countdown("secondsLeft", &values::TIME.replace_all(&heading, " ")),
            notes,
        }
    }
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct AfterSale {
    #[serde(rename = "afterSaleId")]
    pub id: String,
    pub order_no: Option<String>,
    #[serde(rename = "type")]
    kind: Option<String>,
    status: Option<String>,
    /// Until the site decides by itself, by the page's own clock.
    seconds_left: Option<u32>,
    refund: Option<Major>,
    received: Option<Major>,
    reason: Option<String>,
    description: Option<String>,
    shipping_status: Option<String>,
    carrier: Option<String>,
    tracking_no: Option<String>,
    return_tracking_no: Option<String>,
    ordered_at: Option<String>,
    title: Option<String>,
    spec: Option<String>,
    quantity: Option<u32>,
    receiver: Receiver,
    tracking: Option<String>,
    negotiation: Option<String>,
    /// How many after-sales the list shows for the order, when it was looked up there.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub count_for_order: Option<usize>,
    #[serde(flatten)]
    pub notes: FieldNotes,
}

impl AfterSale {
    /// `None` when the page shows no after-sale id.
    pub fn read(snapshot: &Snapshot, pack: &Pack) -> Option<Self> {
        let (page, mut notes) = (&pack.after_sale, FieldNotes::default());
        let (named, labels) = (&page.sections, &page.labels);
        let text = lines::of_page(snapshot, pack);
        let mut headings =
            vec![&named.receiver, &named.tracking, &named.status, &named.negotiation, &named.chat];
        headings.extend(&page.other_sections);
        let section = |heading| Lines::new(&text, pack).section(heading, &headings);
        let (form, state) = (section(&named.form), section(&named.status));
        let value = |label| form.value(label);
        let id = value(&labels.id).filter(|id| id.len() <= 40)?;
        let kind = value(&labels.kind);
        let kind = kind.map(|kind| page.kinds.find(kind).map_or(kind, |known| known.as_str()));
        let status = state.lines.iter().find(|line| !page.status_noise.is_match(line));
        let order_no = value(&labels.order_no).and_then(|text| pack.formats.order_no.find(text));
        let summary = form.lines.iter().rposition(|line| page.goods_summary.is_match(line));
        let totals = summary.map(|at| form.lines[at..].join(" ")).unwrap_or_default();
        let goods = goods(form, summary, &labels.before_goods);
        Some(Self {
            id: notes.required("afterSaleId", Some(id))?,
            order_no: notes.required("orderNo", order_no.map(|number| number.as_str())),
            kind: notes.required("type", kind),
            status: notes.required("status", status.map(String::as_str)),
            seconds_left: notes.countdown("secondsLeft", &state.lines.join(" ")),
            refund: notes.amount("refund", value(&labels.refund)),
            received: notes.amount("received", values::captured(&page.received, &totals)),
            reason: notes.required("reason", value(&labels.reason)),
            description: notes.optional("description", value(&labels.description)),
            shipping_status: notes.optional("shippingStatus", value(&labels.shipping)),
            carrier: notes.optional("carrier", value(&labels.carrier)),
            tracking_no: notes.optional("trackingNo", value(&labels.tracking_no)),
            return_tracking_no: notes
                .optional("returnTrackingNo", value(&labels.return_tracking_no)),
            ordered_at: notes.time("orderedAt", value(&labels.ordered_at)),
            title: notes.required("title", goods.first().map(String::as_str)),
            spec: notes.optional("spec", goods.get(1).map(String::as_str)),
            quantity: notes.parsed(
                "quantity",
                values::captured(&page.goods_summary, &totals),
                values::count,
            ),
            receiver: Receiver::read(section(&named.receiver), &mut notes),
            tracking: notes.masked("tracking", &section(&named.tracking).text()),
            negotiation: notes.masked("negotiation", &section(&named.negotiation).text()),
            count_for_order: None,
            notes,
        })
    }
}

/// The goods card has no label: it lies between the form's last field and its own summary.
fn goods<'a>(form: Lines<'a>, summary: Option<usize>, last_label: &str) -> &'a [String] {
    let card = || {
        let last = form.label_at(last_label)?;
        let has_own_line = form.lines[last].trim_end_matches([':', '：']) == last_label;
        form.lines.get(last + 1 + usize::from(has_own_line)..summary?)
    };
    card().unwrap_or_default()
}
