use super::*;
use crate::link::Sku;

const NOW: i64 = 1_800_000_000;

fn record(id: &str, skus: &[&str]) -> Record {
    let skus = skus.iter().map(|sku| Sku::parse(sku).unwrap()).collect();
    Record { id: id.into(), skus, ..Record::default() }
}

/// The signs of an attempt on SKU 7, before which the list showed `1-R5`.
fn signs(new: Record, words: Option<&str>) -> Vec<Sign> {
    let clicked_at = Timestamp::from_second(NOW).unwrap();
    record_signs(&[new, record("1-R5", &["7"])], &["7"], words, Some(&["1-R5".into()]), clicked_at)
}

#[test]
fn only_a_later_return_of_the_same_product_settles() {
    assert_eq!(signs(record("1-R10", &["7"]), None), [Sign::matching("1-R10")]);
    assert_eq!(signs(record("1-R6", &["7", "8"]), None), [Sign::unlike("1-R6")]);
    assert_eq!(signs(record("1-R6", &[]), None), [Sign::unlike("1-R6")]);
    assert_eq!(signs(record("1-R6", &["8"]), None), []);
    assert_eq!(signs(record("1-R4", &["7"]), None), []);
}

#[test]
fn only_a_later_review_with_the_same_words_settles() {
    let check = |text: &str, time| {
        let review = Record { text: text.into(), time: Some(time), ..record("a", &["7"]) };
        signs(review, Some("Хороший\n\nчай"))
    };
    assert_eq!(check("Чай Хороший чай", NOW), [Sign::matching("a")]);
    assert_eq!(check("Чай", NOW), [Sign::unlike("a")]);
    assert_eq!(check("Чай Хороший чай", NOW - 3600), []);
}

#[test]
fn a_parcel_that_was_cancelled_earlier_does_not_count() {
    let check = |now: &[&str]| {
        cancel_signs("1-1", &["7", "8"], &["7".into()], now.iter().map(|&it| it.into()).collect())
    };
    assert_eq!(check(&["7"]), []);
    assert_eq!(check(&["7", "8"]), [Sign::unclear("a part of 1-1")]);
    assert_eq!(check(&["8", "7", "7"]), [Sign::matching("1-1")]);
}
