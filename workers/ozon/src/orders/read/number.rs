//! An order's number, and which of two numbers was given out first.

use derive_more::Display;
use url::Url;

use crate::link;
use crate::pack::Pack;
use crate::page::read::words;

/// The customer's number, a dash and a counter.
#[derive(Clone, Debug, Display, PartialEq, Eq)]
pub struct OrderNumber(String);

/// What a caller's link or number names.
#[derive(Debug, PartialEq)]
pub struct OrderReference {
    pub order: OrderNumber,
    /// A parcel's number or id. Whoever acts on the order then acts on more than was named.
    pub parcel: Option<String>,
}

impl OrderNumber {
    pub fn all_in(text: &str, pack: &Pack) -> Vec<Self> {
        let found = pack.orders.number_in_link.captures_iter(text);
        found.filter_map(|link| Some(Self(link.get(1)?.as_str().to_owned()))).collect()
    }

    /// The order that a page's words name, as in «№ 12-0003».
    pub fn written_in(text: &str, pack: &Pack) -> Option<Self> {
        words::first_group(&pack.orders.number_in_text, text).map(|number| Self(number.to_owned()))
    }

    /// The order that a caller's link or number names, and the parcel if it names just one of them.
    pub fn given(text: &str, pack: &Pack, origin: &Url) -> Option<OrderReference> {
        let in_link = || {
            let url = link::pasted(text.trim(), origin)?;
            let number = pack.orders.number_in_link.captures(url.as_str())?.get(1)?;
            let spelled = url.as_str()[number.start()..].split(['&', '#']).next()?;
            let named = Self::spelled(spelled)?;
            let mut query = url.query_pairs();
            let posting = query.find(|(key, _)| pack.orders.parcel_key.matches_whole(key));
            let parcel = named.parcel.or(posting.map(|(_, id)| id.into_owned()));
            Some(OrderReference { parcel, ..named })
        };
        Self::spelled(text.trim()).or_else(in_link)
    }

    /// The order whose number, parcel or link the owner has copied or typed.
    pub fn typed(text: &str, pack: &Pack, origin: &Url) -> Option<Self> {
        let in_words = || {
            let text = domain::text::clean(text).replace(['‐', '‑', '‒', '–', '—', '−'], "-");
            let number = text.trim_matches(|c: char| !c.is_ascii_digit()).replace(' ', "");
            Self::spelled(&number)
        };
        Self::given(text, pack, origin).or_else(in_words).map(|named| named.order)
    }

    fn spelled(number: &str) -> Option<OrderReference> {
        let parts: Vec<&str> = number.split('-').collect();
        let is_digits = |part: &&str| {
            (1..=20).contains(&part.len()) && part.bytes().all(|c| c.is_ascii_digit())
        };
        (matches!(parts.len(), 2 | 3) && parts.iter().all(is_digits)).then(|| OrderReference {
            order: Self(parts[..2].join("-")),
            parcel: (parts.len() == 3).then(|| number.to_owned()),
        })
    }

    /// Whether this order is `other`, or one that the same customer made before it.
    pub fn is_no_newer_than(&self, other: &str) -> bool {
        is_no_newer(&self.0, other, "-")
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

/// Whether `number` was given out no later than `other`. Each is the customer's, `separator` and a
/// counter.
pub fn is_no_newer(number: &str, other: &str, separator: &str) -> bool {
    let parts = |number: &str| {
        let (customer, counter) = number.split_once(separator)?;
        Some((customer.to_owned(), counter.parse::<u64>().ok()?))
    };
    let both = parts(number).zip(parts(other));
    number == other || both.is_some_and(|(ours, theirs)| ours.0 == theirs.0 && ours.1 <= theirs.1)
}

#[cfg(test)]
mod tests {

    use super::*;

    #[test]
    fn counters_are_compared_as_numbers_and_only_within_one_customer() {
        let is_no_newer_than_ten = |number| is_no_newer(number, "12-0010", "-");
        assert_eq!(["12-9", "12-0010"].map(is_no_newer_than_ten), [true; 2]);
        assert_eq!(["12-0011", "13-0001", "12-x"].map(is_no_newer_than_ten), [false; 3]);
    }

    #[test]
    fn a_number_is_known_however_the_owner_copies_it() {
        let pack = Pack::built_in();
        let typed = |text| OrderNumber::typed(text, &pack, &link::real_origin()).map(|it| it.0);
        for text in ["Заказ № 1234-0006.", "1234–0006\u{200b}", " 1234 - 0006-2\r\n", "#1234-0006"]
        {
            assert_eq!(typed(text).as_deref(), Some("1234-0006"), "{text}");
        }
        assert_eq!(["", "12340006", "1234-0006 и 1234-0007"].map(typed), [None, None, None]);
    }

    #[test]
    fn every_spelling_of_an_order_gives_one_number() {
        let pack = Pack::built_in();
        let number = |text| OrderNumber::given(text, &pack, &link::real_origin());
        for (text, parcel) in [
            (" 0123-0004 ", None),
            ("0123-0004-2", Some("0123-0004-2")),
            ("https://www.ozon.ru/my/orderdetails/?order=0123-0004", None),
            ("https://www.ozon.ru/my/orderdetails/?order=0123-0004&postingId=77", Some("77")),
            (
                "OZON.ru/my/orderdetails?from=https://a.test&order=0123-0004-1#top",
                Some("0123-0004-1"),
            ),
        ] {
            let named = number(text).unwrap();
            assert_eq!((named.order.as_str(), named.parcel.as_deref()), ("0123-0004", parcel));
        }
        for text in [
            "",
            "123",
            "123-",
            "1-2-3-4",
            "1-2&order=3-4",
            "https://www.ozon.ru/my/orderdetails/?order=1-2%2D3",
            "https://example.com/my/orderdetails/?order=1-2",
            "https://www.ozon.ru/product/7/?order=1-2",
        ] {
            assert_eq!(number(text), None, "{text}");
        }
    }
}
