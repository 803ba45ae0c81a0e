//! Whether a row is what a search asks for.

use domain::Result;
use jiff::civil::DateTime;

use crate::arguments::{folded, half_width};
use crate::codes::VALIDATION_FAILED;
use crate::lists::ListRow;
use crate::orders::OrderRow;
use crate::orders::pack::Meanings;
use crate::orders::read::Parcel;
use crate::page::values;

const SHORTEST_TRACKING_NO: usize = 6;

/// A row must fit all that is set.
pub struct Wanted {
    pub tracking_no: Option<String>,
    /// Folded.
    pub words: Vec<String>,
    pub has_note: Option<bool>,
    pub stuck_hours: Option<u16>,
    /// In China.
    pub now: DateTime,
}

impl Wanted {
    /// All but the words, which may be in a note that the row does not show.
    pub fn allows(&self, row: &OrderRow, meanings: &Meanings) -> bool {
        let mut numbers = row.parcels.iter().filter_map(|parcel| parcel.tracking_no.as_ref());
        let has_note = || row.buyer_message.is_some() || meanings.has_note(&row.badges);
        self.tracking_no.as_ref().is_none_or(|it| numbers.any(|no| no.eq_ignore_ascii_case(it)))
            && self.has_note.is_none_or(|wanted| wanted == has_note())
            && self.stuck_hours.is_none_or(|least| {
                self.still_hours(row, meanings).is_some_and(|hours| hours >= least.into())
            })
    }

    pub fn has_words(&self, row: &OrderRow, note: Option<&String>) -> bool {
        let (goods, message) = (&row.goods, &row.buyer_message);
        let fields = [&goods.title, &goods.spec, &goods.code, &goods.id, message, &row.order_no];
        let numbers = row.parcels.iter().map(|parcel| &parcel.tracking_no);
        let texts = fields.into_iter().chain(numbers).flatten().chain(note);
        let texts: Vec<_> = texts.map(|text| folded(text)).collect();
        self.words.iter().all(|word| texts.iter().any(|text| text.contains(word)))
    }

    /// `None` unless stuck parcels are asked for.
    pub fn still_hours(&self, row: &OrderRow, meanings: &Meanings) -> Option<i64> {
        let has_unread_event = row.notes().gaps().any(|field| field == "parcels.latestEvent");
        self.stuck_hours.filter(|_| !has_unread_event)?;
        let moved = last_moved(&row.parcels, row.identity().time, meanings)?;
        Some(self.now.duration_since(moved).as_hours())
    }

    /// The fields that this search looks at, and that the row does not give in full.
    pub fn blind_spots<'a>(&'a self, row: &'a OrderRow) -> impl Iterator<Item = &'static str> + 'a {
        let gaps = row.notes().gaps().chain(row.notes().truncated_fields.iter().copied());
        let by_words = !self.words.is_empty();
        let lacks_parcels = row.is_shipped() && row.parcels.is_empty();
        gaps.chain(lacks_parcels.then_some("parcels")).filter(move |field| match *field {
            "parcels" => self.tracking_no.is_some() || self.stuck_hours.is_some(),
            "parcels.trackingNo" => by_words || self.tracking_no.is_some(),
            "parcels.latestEvent" | "placedAt" => self.stuck_hours.is_some(),
            "buyerMessage" => by_words || self.has_note.is_some(),
            field => by_words && field.starts_with("goods."),
        })
    }
}

/// Of the parcel that has stood longest. The row does not say when an order was shipped, so one
/// with no trace at all counts from when it was placed.
fn last_moved(
    parcels: &[Parcel],
    placed_at: Option<DateTime>,
    meanings: &Meanings,
) -> Option<DateTime> {
    let moved = |parcel: &Parcel| match &parcel.latest_event {
        Some(event) if meanings.delivered.is_match(event) => None,
        Some(event) => values::parse_time(values::TIME.find_iter(event).last()?.as_str()),
        None => placed_at,
    };
    parcels.iter().filter_map(moved).min()
}

/// Takes a number in groups, or one pasted with its label and carrier.
pub fn tracking_no(text: &str) -> Result<String> {
    let mut text = half_width(text).to_uppercase();
    if text.chars().all(|c| c.is_ascii_alphanumeric() || c == ' ') {
        text.retain(|c| c != ' ');
    }
    let words = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '-');
    let longest = words.max_by_key(|word| word.len());
    let number = longest.filter(|word| word.len() >= SHORTEST_TRACKING_NO);
    number.map(str::to_owned).ok_or_else(|| {
        VALIDATION_FAILED.because("trackingNo must be whole. For a part of one, pass text.")
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::orders::read::tests::row;
    use crate::pack::Pack;

    #[test]
    fn a_tracking_number_is_taken_as_it_is_pasted() {
        for text in ["sf 1234 5678 90", "快递单号：SF1234567890", "顺丰 ＳＦ1234567890 复制"]
        {
            assert_eq!(tracking_no(text).unwrap(), "SF1234567890");
        }
        assert!(tracking_no("尾号 7890").is_err());
    }

    #[test]
    fn a_parcel_stands_since_its_last_event_unless_it_has_arrived() {
        let (pack, time) = (Pack::built_in(), |text| values::parse_time(text));
        let moved = |events: &[Option<&str>]| {
            let parcel = |event: Option<&str>| Parcel {
                carrier: None,
                tracking_no: None,
                latest_event: event.map(str::to_owned),
            };
            let parcels: Vec<_> = events.iter().copied().map(parcel).collect();
            last_moved(&parcels, time("2026-07-01 08:00"), &pack.orders.meanings)
        };
        let (signed, on_its_way) =
            (Some("已签收 2026-07-02 09:00"), Some("已揽收 2026-07-03 10:00"));
        assert_eq!(moved(&[signed]), None);
        assert_eq!(moved(&[signed, on_its_way]), time("2026-07-03 10:00"));
        assert_eq!(moved(&[on_its_way, None]), time("2026-07-01 08:00"));
    }

    #[test]
    fn a_shipped_order_whose_parcel_was_not_read_is_a_blind_spot_and_not_stuck() {
        let (row, now) =
            (row("已发货，待收货", ""), values::parse_time("2026-08-01 08:00").unwrap());
        let wanted =
            Wanted { tracking_no: None, words: vec![], has_note: None, stuck_hours: Some(24), now };
        assert!(!wanted.allows(&row, &Pack::built_in().orders.meanings));
        assert_eq!(wanted.blind_spots(&row).collect::<Vec<_>>(), ["parcels"]);
    }
}
