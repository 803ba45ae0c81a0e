//! The landmarks that count as found when the field that rests on them has a value in a reply.

use profiles::calibration::{Checklist, Reason, Seen, Status};
use serde::Serialize;
use serde_json::Value;

/// Each pair is a key of the site pack and a JSON pointer into a record.
pub struct Fields {
    always: &'static [(&'static str, &'static str)],
    at_times: &'static [(&'static str, &'static str)],
}

pub const ORDER_ROW: Fields = Fields {
    always: &[
        ("formats.order_no", "/orderNo"),
        ("orders.time", "/placedAt"),
        ("orders.goods", "/goods/goodsId"),
        ("orders.columns.status", "/status"),
        ("orders.columns.quantity", "/quantity"),
        ("orders.columns.goods_total", "/goodsTotal"),
        ("orders.columns.received", "/received"),
        ("orders.columns.buyer", "/buyer"),
        ("orders.stages", "/stage"),
    ],
    at_times: &[
        ("orders.badges", "/badges"),
        ("orders.columns.actions", "/buyerMessage"),
        ("orders.message", "/buyerMessage"),
        ("orders.parcel", "/parcels/0/trackingNo"),
    ],
};

pub const ORDER: Fields = Fields {
    always: &[
        ("order.steps", "/steps"),
        ("order.received", "/received"),
        ("order.columns.goods", "/items/0/title"),
        ("order.columns.price", "/items/0/unitPrice"),
        ("order.columns.total", "/items/0/goodsTotal"),
        ("receiver.name", "/receiver/name"),
        ("receiver.phone", "/receiver/phone"),
        ("receiver.address", "/receiver/address"),
    ],
    at_times: &[
        ("order.columns.shop_discount", "/items/0/shopDiscount"),
        ("order.columns.platform_discount", "/items/0/platformDiscount"),
        ("order.columns.payment_discount", "/items/0/paymentDiscount"),
        ("order.message", "/buyerMessage"),
        ("order.sections.note", "/note"),
        ("order.parcel", "/parcels/0/trackingNo"),
        ("order.tracking", "/tracking"),
    ],
};

pub const AFTER_SALE_ROW: Fields = Fields {
    always: &[
        ("after_sales.heading", "/orderNo"),
        ("after_sales.title", "/title"),
        ("after_sales.cell", "/status"),
        ("after_sales.received", "/received"),
        ("after_sales.refund", "/refund"),
        ("after_sales.columns.kind", "/type"),
        ("after_sales.columns.shipping", "/shippingStatus"),
        ("after_sales.columns.reason", "/reason"),
    ],
    at_times: &[("after_sales.spec", "/spec"), ("after_sales.columns.negotiation", "/negotiation")],
};

pub const AFTER_SALE: Fields = Fields {
    always: &[
        ("after_sale.sections.status", "/status"),
        ("after_sale.received", "/received"),
        ("after_sale.goods_summary", "/quantity"),
        ("after_sale.labels.kind", "/type"),
        ("after_sale.labels.refund", "/refund"),
        ("after_sale.labels.reason", "/reason"),
        ("after_sale.labels.order_no", "/orderNo"),
        ("after_sale.labels.ordered_at", "/orderedAt"),
        ("after_sale.labels.before_goods", "/title"),
        ("after_sale.sections.receiver", "/receiver/name"),
    ],
    at_times: &[
        ("after_sale.labels.shipping", "/shippingStatus"),
        ("after_sale.labels.description", "/description"),
        ("after_sale.labels.carrier", "/carrier"),
        ("after_sale.labels.tracking_no", "/trackingNo"),
        ("after_sale.labels.return_tracking_no", "/returnTrackingNo"),
        ("after_sale.sections.tracking", "/tracking"),
        ("after_sale.sections.negotiation", "/negotiation"),
    ],
};

impl Fields {
    pub fn check(&self, list: &mut Checklist, records: Seen<&[impl Serialize]>) {
        let records = records.and_then(|records| match records {
            [] => Err(Reason::TooFewRecords),
            _ => Ok(serde_json::json!(records)),
        });
        let any_has = |pointer: &str| {
            let records = records.as_ref().map_err(|reason| *reason)?.as_array();
            Ok(records.into_iter().flatten().any(|row| row.pointer(pointer).is_some_and(is_read)))
        };
        let rows = records.iter().filter_map(Value::as_array).flatten();
        let unreadable = rows.filter_map(|row| row["unreadableFields"].as_array()).flatten();
        let unreadable: Vec<_> = unreadable.filter_map(Value::as_str).map(last_name).collect();
        for (name, pointer) in self.always {
            match any_has(pointer) {
                Ok(false) if unreadable.contains(&last_name(pointer)) => {
                    list.note(name, Status::Unreadable);
                }
                is_found => list.needs(name, is_found),
            }
        }
        for (name, pointer) in self.at_times {
            list.may_show(name, any_has(pointer));
        }
    }
}

fn last_name(path: &str) -> &str {
    path.rsplit(['/', '.']).next().unwrap_or(path)
}

fn is_read(value: &Value) -> bool {
    !value.is_null() && value != "unknown" && value.as_array().is_none_or(|list| !list.is_empty())
}
