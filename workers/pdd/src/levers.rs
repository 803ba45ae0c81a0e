//! What each reading tool keeps and drops when it is asked to save tokens.

use tool::Levers;

pub const PROFILES: Levers =
    Levers { kept: &["profileId"], titles: &["name"], ..Levers::on("profiles") };

const ONE_SHOP: Levers = Levers {
    frame: &["source", "profileId", "shop", "containsSensitiveData"],
    details: &["sourceText"],
    expendable: &[&["sourceText"]],
    ..Levers::on("item")
};

pub const ORDER: Levers =
    Levers { identity: &["orderNo"], kept: &["received", "unreadableFields"], ..ONE_SHOP };

pub const ORDERS: Levers = Levers {
    place: Some("items"),
    // The site shows `received` for an order that nobody paid for, too.
    kept: &["received", "paid", "stage", "unreadableFields"],
    titles: &["goods.title"],
    expendable: &[&["badges", "sourceText"]],
    ..ORDER
};

pub const FOUND_ORDER: Levers = Levers {
    place: Some("item"),
    other_place: Some("items"),
    kept: &["profileId", "received", "paid", "stage", "unreadableFields"],
    frame: &[
        "source",
        "found",
        "complete",
        "profileId",
        "shop",
        "containsSensitiveData",
        "failures",
    ],
    explanations: &["failures.message"],
    ..ORDERS
};

pub const AFTER_SALE: Levers = Levers {
    identity: &["orderNo", "afterSaleId"],
    kept: &["received", "refund", "unreadableFields"],
    titles: &["title"],
    ..ONE_SHOP
};

/// `appliedAt` tells two after-sales of one order apart.
pub const AFTER_SALES: Levers =
    Levers { place: Some("items"), identity: &["orderNo", "appliedAt"], ..AFTER_SALE };

pub const OVERVIEW: Levers = Levers {
    place: Some("deadlines"),
    kept: &["profileId", "orderNo", "amount", "doNotShip"],
    frame: &["source", "failures", "total"],
    titles: &["title"],
    explanations: &["failures.message"],
    ..ONE_SHOP
};

pub const SUMMARY: Levers = Levers {
    kept: &["profileId", "complete", "missing", "paidOrders", "paidAmount"],
    frame: &["failures", "complete", "startDate", "endDate", "total"],
    expendable: &[&["topReasons"], &["topGoods"]],
    explanations: &["failures.message"],
    ..Levers::on("shops")
};

#[cfg(test)]
mod tests {
    #[test]
    fn the_levers_name_only_fields_that_the_replies_have() {
        for tool in crate::toolset().tools {
            assert_eq!(tool.unknown_lever_fields(), [""; 0], "{}", tool.name);
        }
    }
}
