//! The acts' arguments, each brought to one spelling where it enters.

use config::Settings;
use domain::{Code, Result, text};
use media::MediaId;

use crate::codes::INVALID_URL;
use crate::pack::Pack;
use crate::read::order_number::{Named, OrderNumber};
use crate::settings::OzonSettings;

/// For an act on one product, which is named as well, a parcel's number is as good as its order's.
pub fn order_number(given: &str, settings: &Settings) -> Result<String> {
    named(given, settings).map(|named| named.order.to_string())
}

/// For an act on a whole order, into which a parcel must not widen.
pub fn whole_order_number(given: &str, settings: &Settings) -> Result<String> {
    match named(given, settings)? {
        Named { order, parcel: None } => Ok(order.to_string()),
        Named { order, parcel: Some(_) } => Err(Code::INVALID_REQUEST.because(format!(
            "This names one parcel of order {order}, and only a whole order can be cancelled here. \
             Nothing was prepared. The owner can cancel that parcel in the Chrome window."
        ))),
    }
}

fn named(given: &str, settings: &Settings) -> Result<Named> {
    OrderNumber::given(given, &*Pack::load(settings)?, &OzonSettings::of(settings).origin)
        .ok_or_else(|| {
            INVALID_URL.because(
            "This is not an Ozon order. Give a detailUrl or an orderNumber from ozon_orders, like \
             https://www.ozon.ru/my/orderdetails/?order=12345678-0001.",
        )
        })
}

/// Without what a screen would not show, so that the owner reads the very text that is sent.
pub fn optional_text(given: Option<&str>) -> Option<String> {
    let lines: Vec<String> = given?.lines().map(text::clean).collect();
    Some(lines.join("\n").trim().to_owned()).filter(|text| !text.is_empty())
}

pub fn text(argument: &str, given: &str) -> Result<String> {
    optional_text(Some(given)).ok_or_else(|| {
        Code::INVALID_REQUEST
            .because(format!("Invalid argument `{argument}`: it has no visible characters."))
    })
}

/// Each picture once.
pub fn media_ids(given: Option<Vec<String>>) -> Result<Vec<String>> {
    let mut ids = Vec::new();
    for id in given.into_iter().flatten() {
        let id = id.parse::<MediaId>()?.to_string();
        if !ids.contains(&id) {
            ids.push(id);
        }
    }
    Ok(ids)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_keeps_its_paragraphs_and_loses_what_hides() {
        let given = "\n Первый\u{202e}  абзац\r\n\r\nвторой\u{1b}[2J\u{e0041} ";
        assert_eq!(text("text", given).unwrap(), "Первый абзац\n\nвторой[2J");
        assert!(text("text", "\u{200b}").is_err());
    }
}
