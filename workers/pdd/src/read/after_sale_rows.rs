//! The rows of the after-sales list, which are divs and show no after-sale id.

use browser::{Node, Reversible};
use domain::Major;
use schemars::JsonSchema;
use serde::Serialize;

use super::table::Columns;
use super::{Notes, Record, listing, values};
use crate::pack::{Pack, Views};
use crate::position::Mark;

#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct AfterSaleRow {
    pub order_no: Option<String>,
    applied_at: Option<String>,
    #[serde(rename = "type")]
    pub kind: Option<String>,
    pub status: Option<String>,
    pub title: Option<String>,
    spec: Option<String>,
    received: Option<Major>,
    pub refund: Option<Major>,
    shipping_status: Option<String>,
    reason: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    negotiation: Option<String>,
    /// Until the site decides by itself.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub seconds_left: Option<u32>,
    #[serde(flatten)]
    notes: Notes,
    #[serde(skip)]
    mark: Mark,
}

impl Record for AfterSaleRow {
    fn views(pack: &Pack) -> &Views {
        &pack.after_sales.views
    }

    fn read_all(scope: Node<'_>, pack: &Pack) -> Option<Vec<Self>> {
        let list = &pack.after_sales;
        let columns = Columns::new(scope.visible(&list.header));
        let records = scope.visible(&list.record).map(|record| Self::read(record, &columns, pack));
        columns.has(&list.columns.status).then(|| records.collect())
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

impl AfterSaleRow {
    /// This row's 查看详情, wherever the row now stands.
    pub fn opener<'a>(&self, root: Node<'a>, pack: &Pack) -> Option<Reversible<'a>> {
        let index = Self::read_all(root, pack)?.iter().position(|row| row.mark == self.mark)?;
        pack.after_sales.open.find(root.visible(&pack.after_sales.record).nth(index)?)
    }

    fn read(record: Node<'_>, columns: &Columns, pack: &Pack) -> Self {
        let (list, mut notes) = (&pack.after_sales, Notes::default());
        let cells: Vec<_> = record.visible(&list.cell).collect();
        let text = |header| columns.text(&cells, header);
        let part = |selector| record.visible(selector).next().map(Node::text);
        let heading = record.visible(&list.heading).next().map(values::spaced).unwrap_or_default();
        let number = pack.formats.order_no.find(&heading).map(|number| number.as_str());
        let applied_at = values::time_in(&heading);
        let amounts = text(&list.columns.amounts).unwrap_or_default();
        let identity = [number, applied_at].map(Option::unwrap_or_default).join(" ");
        Self {
            mark: listing::mark(&identity, applied_at),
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
