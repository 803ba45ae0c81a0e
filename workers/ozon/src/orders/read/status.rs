//! A parcel's status and its day of arrival, in the site's own words.

use gate::{Payment, Standing};
use itertools::Itertools;

use crate::account::read::Phrase;
use crate::account::read::sums::Amount;
use crate::pack::Pack;
use crate::page::Document;
use crate::page::read::date;
use crate::repair::read::Field;

/// How an order stands, by the status of each of its parcels. One that is unread, or whose words the
/// pack does not know, may mean that the order still waits to be paid.
pub fn standing<'t>(parcels: impl IntoIterator<Item = Option<&'t str>>, pack: &Pack) -> Standing {
    let (parcels, list) = (Vec::from_iter(parcels), &pack.orders.list);
    let are_all = |pattern: &browser::Pattern| {
        !parcels.is_empty() && parcels.iter().all(|it| it.is_some_and(|it| pattern.is_match(it)))
    };
    let words: Vec<&str> = parcels.iter().flatten().copied().dedup().collect();
    let payment = if are_all(&pack.after_purchase.cancel.cancelled) {
        Payment::Cancelled
    } else if words.iter().any(|status| list.unpaid.is_match(status)) {
        Payment::Awaiting
    } else if are_all(&list.status) {
        Payment::Paid
    } else {
        Payment::NotRead
    };
    Standing { payment, status: Some(words.join("; ")).filter(|status| !status.is_empty()) }
}

/// Whether the words say when goods come. A promotion can name a day too.
pub fn is_arrival(text: &str, pack: &Pack) -> bool {
    pack.account.arrival.is_match(text) && date::is_mentioned(text)
}

/// A phrase's text up to any words about the delivery that were joined to it.
fn cut<'t>(text: &'t str, pack: &Pack) -> &'t str {
    let end = pack.orders.list.delivery.find_iter(text).map(|it| it.start()).find(|at| *at > 0);
    text[..end.unwrap_or(text.len())].trim_end_matches([' ', ',', '›'])
}

/// The status in a phrase, if the pack knows its words.
pub fn known<'t>(phrase: &'t Phrase<'_>, pack: &Pack) -> Option<&'t str> {
    phrase.parts().find(|part| pack.orders.list.status.is_match(part)).map(|part| cut(part, pack))
}

fn possible<'t>(phrase: &'t Phrase<'_>, pack: &Pack) -> Option<&'t str> {
    let text = cut(phrase.parts().next()?, pack);
    let is_other = pack.orders.list.delivery.is_match(text)
        || pack.orders.page.heading.is_match(text)
        || !Amount::all_in(text).is_empty();
    (phrase.has_words() && !is_other).then_some(text)
}

pub fn is_heading(phrase: &Phrase<'_>, pack: &Pack) -> bool {
    phrase.holder.closest(&pack.account.heading).is_some() && possible(phrase, pack).is_some()
}

/// The phrase that is a status by its words or, failing that, by its style.
pub fn phrase<'p, 'a>(head: &[&'p Phrase<'a>], pack: &Pack) -> Option<&'p Phrase<'a>> {
    let by_words = head.iter().find(|it| known(it, pack).is_some());
    by_words.or_else(|| head.iter().find(|it| is_heading(it, pack))).copied()
}

/// What the state says, unless the page draws another status in its place. `head` is a parcel's leading
/// phrases. With `is_first`, the status is known to be the first of them.
pub fn agreed(
    document: &Document<'_>,
    stated: Option<String>,
    head: &[&Phrase<'_>],
    is_first: bool,
) -> Option<String> {
    let pack = document.pack;
    let Some(stated) = stated else {
        let claims = head.iter().filter_map(|it| Some((it.holder, possible(it, pack)?.to_owned())));
        let drawn = phrase(head, pack).or(head.first().copied().filter(|_| is_first));
        let drawn = drawn.and_then(|it| known(it, pack).or_else(|| possible(it, pack)));
        return drawn.map(str::to_owned).or_else(|| document.pointed(Field::Status, claims));
    };
    let is_drawn = head.iter().any(|phrase| phrase.text.contains(&stated));
    (is_drawn || phrase(head, pack).is_none()).then_some(stated)
}

#[cfg(test)]
mod tests {

    use super::*;

    #[test]
    fn only_a_known_status_of_every_parcel_is_paid() {
        let pack = Pack::built_in();
        for (parcels, payment) in [
            (&[Some("В пути")][..], Payment::Paid),
            (&[Some("Отменён"), Some("Получен 3 мая")], Payment::Paid),
            (&[Some("Отменён"), Some("Отменен")], Payment::Cancelled),
            (&[Some("В пути"), Some("Ожидает оплаты")], Payment::Awaiting),
            (&[Some("Ожидаем оплату до 18:00")], Payment::Awaiting),
            (&[Some("Не оплачен")], Payment::Awaiting),
            (&[Some("Проверяем заказ")], Payment::NotRead),
            (&[Some("Отменён"), None], Payment::NotRead),
            (&[], Payment::NotRead),
        ] {
            assert_eq!(standing(parcels.iter().copied(), &pack).payment, payment, "{parcels:?}");
        }
    }
}
