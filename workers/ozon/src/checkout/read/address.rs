//! Where the order would go, and the saved addresses that it could go to.
//!
//! An address is known by its shape, so a line that the site adds beside it is never a part of it.

use browser::Node;
use itertools::Itertools;

use super::Layout;
use crate::pack::Pack;
use crate::page::read::phrase::{self, Phrase};
use crate::page::read::state::texts_in;
use crate::page::read::words::{self, Name, letters};
use crate::page::{Document, Gaps};
use crate::product::read::DeliveryMethod;
use crate::repair::read::Field;

#[derive(Clone, Debug, PartialEq)]
pub struct Address {
    pub method: DeliveryMethod,
    /// With a pickup point's title.
    pub place: String,
    pub source_text: String,
}

/// An address among the lines of a block.
struct Found<'a> {
    holder: Node<'a>,
    /// Its first line.
    street: String,
    address: Address,
}

impl Address {
    /// `None` also when the parcels go to different places.
    pub(super) fn read<'a>(
        document: &Document<'a>,
        layout: &Layout<'a>,
        gaps: &mut Gaps,
    ) -> Option<Self> {
        let pack = document.pack;
        let in_block = |block: &Node<'a>| found_in(&Phrase::all_in(*block), pack);
        let found: Vec<_> = layout.addresses.iter().map(in_block).collect();
        let address = if found.iter().all(|found| found.len() == 1) {
            let places = found.iter().flatten().map(|it| (it.address.method, &it.address.place));
            gaps.agreed_if_any("delivery", places).map(|_| found[0][0].address.clone())
        } else if let [several] = &found[..] {
            document
                .pointed(Field::Address, several.iter().map(|it| (it.holder, it.address.clone())))
        } else {
            None
        };
        let embedded: Vec<_> = document.states(&pack.checkout.address.widget).collect();
        let texts = embedded.iter().flat_map(texts_in);
        let stated: Vec<_> =
            texts.filter_map(|text| street_in(text.split("<br").next()?, pack)).collect();
        let is_stated =
            |it: &Self| stated.iter().any(|street| letters(&it.place).contains(&letters(street)));
        if address.as_ref().is_some_and(|it| !stated.is_empty() && !is_stated(it)) {
            gaps.conflict("delivery");
            return None;
        }
        gaps.expect("delivery", address)
    }
}

/// An entry of the address book.
pub struct SavedAddress<'a> {
    pub address: Address,
    /// With a point's number.
    pub label: String,
    /// Its line with the house number, and the element that holds that line.
    pub street: String,
    pub street_node: Node<'a>,
    pub is_chosen: bool,
    /// Ozon delivers this order there.
    pub is_available: bool,
}

impl<'a> SavedAddress<'a> {
    /// `None` unless the book has entries and every one can be read.
    pub fn all(book: Node<'a>, pack: &Pack) -> Option<Vec<Self>> {
        let mut entries: Vec<_> = book.visible(&pack.checkout.address_book.entry).collect();
        if entries.is_empty() {
            let streets: Vec<_> =
                found_in(&Phrase::all_in(book), pack).iter().map(|it| it.holder).collect();
            entries = streets.iter().map(|it| words::row_among(*it, book, &streets)).collect();
        }
        let all: Option<Vec<_>> =
            entries.into_iter().map(|entry| Self::read(entry, pack)).collect();
        all.filter(|all| !all.is_empty())
    }

    fn read(entry: Node<'a>, pack: &Pack) -> Option<Self> {
        let phrases = Phrase::all_in(entry);
        let Found { holder, street, mut address } = words::only(found_in(&phrases, pack))?;
        let number = &pack.checkout.address_book.point_number;
        let number = phrases.iter().find_map(|it| Some(number.find(&it.text)?.as_str()));
        if number.is_some() {
            address.method = DeliveryMethod::Pickup;
        } else if address.method == DeliveryMethod::Unknown {
            address.method = DeliveryMethod::Courier;
        }
        let inputs = || entry.descendants().filter(|node| node.tag() == "input");
        let label = std::iter::once(address.place.as_str()).chain(number).join(", ");
        Some(Self {
            label,
            address,
            street,
            street_node: holder,
            is_chosen: entry.is_checked() || inputs().any(Node::is_checked),
            is_available: !entry.is_disabled() && !inputs().any(Node::is_disabled),
        })
    }

    /// Two flats in one house share their street, so only the whole place tells them apart.
    pub fn is_exactly(&self, shown: &Address) -> bool {
        Name(self.address.place.clone()) == Name(shown.place.clone())
    }
}

fn found_in<'a>(phrases: &[Phrase<'a>], whole: &Pack) -> Vec<Found<'a>> {
    let pack = &whole.checkout.address;
    let streets = phrases.iter().enumerate().filter(|(_, it)| !pack.detail.is_match(&it.text));
    let streets: Vec<_> =
        streets.filter_map(|(at, it)| Some((at, street_in(&it.text, whole)?))).collect();
    let found = |(index, (at, street)): (usize, &(usize, String))| {
        let start = index.checked_sub(1).map_or(0, |earlier| streets[earlier].0 + 1);
        let end = streets.get(index + 1).map_or(phrases.len(), |(next, _)| *next);
        let (before, after) = (&phrases[start..*at], &phrases[*at..end]);
        let is_way = |text: &&str| {
            !pack.not_address.is_match(text) && !text.contains(|c: char| c.is_ascii_digit())
        };
        let mut titles = before.iter().rev().map(|it| it.text.as_str()).filter(is_way);
        let title = titles.find(|text| pack.pickup.is_match(text));
        let details = after[1..].iter().filter(|it| pack.detail.is_match(&it.text));
        let details: Vec<_> = details.map(|it| own_part(&it.text, whole)).collect();
        let is_tab = |it: &Phrase<'a>| {
            pack.not_address.is_match(&it.text)
                && whole.checkout.address_book.open_courier.vouch_for(it.holder).is_some()
        };
        // Only a pickup point keeps a parcel, whatever it is called.
        let method = if title.is_some()
            || pack.pickup.is_match(street)
            || after.iter().any(|it| pack.storage.is_match(&it.text))
        {
            DeliveryMethod::Pickup
        } else if !details.is_empty()
            || phrases.iter().any(|it| pack.courier.is_match(&it.text) && !is_tab(it))
        {
            DeliveryMethod::Courier
        } else {
            DeliveryMethod::Unknown
        };
        let place = title.into_iter().chain([street.as_str()]).chain(details).join(", ");
        let texts = phrases.iter().map(|it| &it.text);
        let source_text = texts.filter(|text| !pack.not_address.is_match(text)).join(" ");
        let address = Address { method, place, source_text };
        Found { holder: phrases[*at].holder, street: street.clone(), address }
    };
    streets.iter().enumerate().map(found).collect()
}

/// What a page puts between texts that it joins.
const SEPARATORS: [char; 3] = ['•', '·', '|'];

/// The address that a line holds, without the words that are joined to it.
pub(super) fn street_in(line: &str, pack: &Pack) -> Option<String> {
    let line = own_part(line, pack);
    let address = &pack.checkout.address;
    let start = address.lead.find_iter(line).last().map_or(0, |lead| lead.end());
    let street = line[start..].trim_start_matches(|c: char| !c.is_alphanumeric());
    (address.street.is_match(street) && phrase::amounts(street).next().is_none())
        .then(|| street.split(SEPARATORS).map(str::trim).join(", "))
}

/// Up to the last number before a storage term, a point's number or the recipient's telephone.
fn own_part<'t>(line: &'t str, pack: &Pack) -> &'t str {
    let (address, book) = (&pack.checkout.address, &pack.checkout.address_book);
    let ends = [&address.storage, &address.not_address, &book.point_number];
    let line = super::before_any(line, &ends);
    let ends_street = |(at, mark): &(usize, &str)| {
        address.street.is_match(line[..*at].trim_end())
            && !address.detail.is_match(line[at + mark.len()..].trim_start())
    };
    let line = line.match_indices(SEPARATORS).find(ends_street).map_or(line, |(at, _)| &line[..at]);
    let Some(digit) = line.rfind(|c: char| c.is_ascii_digit()) else { return "" };
    let rest = line[digit..].find(|c: char| !c.is_alphanumeric() && c != ')');
    let end = rest.map_or(line.len(), |length| digit + length);
    &line[..end + address.lettered_building.find(&line[end..]).map_or(0, |it| it.end())]
}

#[cfg(test)]
mod tests {

    use super::*;

    #[test]
    fn only_an_address_is_taken_from_a_line() {
        let pack = Pack::built_in();
        for (line, street) in [
            (
                "Москва, поселение Внуковское, улица Мира, 14",
                Some("Москва, поселение Внуковское, улица Мира, 14"),
            ),
            (
                "ул. Мира 7а Срок хранения заказа — 7 дней. Можно продлить хранение",
                Some("ул. Мира 7а"),
            ),
            (
                "Пункт Ozon Тверь, Арбат, д. 7/2 • № 101-10-07",
                Some("Пункт Ozon Тверь, Арбат, д. 7/2"),
            ),
            (
                "Доставка по адресу Тверь, Арбат, 3, кв. 15 Иван Петров +7 900 000-00-00",
                Some("Тверь, Арбат, 3, кв. 15"),
            ),
            ("Можно продлить хранение ещё на 7 дней после доставки в пункт выдачи", None),
            ("Москва, ул. Мира, 7 • 350 м от вас", Some("Москва, ул. Мира, 7")),
            ("Москва, ул. Мира, 7 Храним 7 дней", Some("Москва, ул. Мира, 7")),
            ("Москва, ул. Мира, д. 7, корп. Б", Some("Москва, ул. Мира, д. 7, корп. Б")),
            ("Москва, ул. Мира, 3 • кв. 41", Some("Москва, ул. Мира, 3, кв. 41")),
            ("Иван Петров, +79000000000", None),
            ("Бесплатно, 2 дня", None),
            ("Завтра, 26 сентября", None),
            ("Подъём на этаж, 149 ₽", None),
        ] {
            assert_eq!(street_in(line, &pack).as_deref(), street, "{line}");
        }
    }
}
