//! Choosing a saved pickup point or address by the words that a person gives. Nothing here types, adds
//! or edits one.

use browser::Snapshot;
use itertools::Itertools;

use super::Destination;
use super::journal::{Choices, Journal, Place};
use super::steps::CheckoutTab;
use crate::checkout::read::{self, Address, SavedAddress};
use crate::page::Document;
use crate::page::read::words::only;
use crate::plan::prepare::{Choice, Incomplete, Stop};
use crate::product::read::DeliveryMethod::{self, Courier, Pickup, Unknown};
use crate::settings::DeliveryChoice;

#[derive(Clone, Copy)]
pub enum WantedAddress<'a> {
    Named(&'a Destination),
    /// As the checkout has shown it before.
    Shown(&'a Place),
}

/// What the checkout must show from now on.
pub struct Chosen {
    argument: &'static str,
    method: DeliveryMethod,
    street: Option<String>,
    /// An address that it had to leave. Two flats in one house share their street.
    left: Option<Address>,
}

impl Chosen {
    pub fn check(&self, shown: &Address) -> Result<(), Stop> {
        if self.is(shown) {
            return Ok(());
        }
        let reason =
            format!("The checkout delivers to «{}», which was not asked for.", shown.place);
        Err(Stop::incomplete(self.argument, reason))
    }

    fn is(&self, shown: &Address) -> bool {
        shown.method == self.method
            && self.street.as_ref().is_none_or(|street| fits(street, &shown.place))
            && self.left.as_ref() != Some(shown)
    }
}

impl WantedAddress<'_> {
    fn as_chosen(self) -> Chosen {
        let (argument, method, street) = match self {
            Self::Named(wanted) => {
                let method = if wanted.method == DeliveryChoice::Pickup { Pickup } else { Courier };
                (wanted.argument(), method, wanted.name.clone())
            }
            Self::Shown(place) => ("delivery", place.method, Some(place.name.clone())),
        };
        Chosen { argument, method, street, left: None }
    }

    fn entry<'s, 'a>(self, saved: &'s [SavedAddress<'a>]) -> Result<&'s SavedAddress<'a>, Stop> {
        let wanted = match self {
            Self::Named(wanted) => wanted,
            Self::Shown(place) => {
                let gone = format!("«{}» is not among the saved addresses on offer.", place.name);
                return entry_of(place, saved).ok_or_else(|| Stop::incomplete("delivery", gone));
            }
        };
        let labels: Vec<_> = saved.iter().map(|it| (it.label.as_str(), it.is_available)).collect();
        pick(wanted.name.as_deref(), &labels).map(|index| &saved[index]).map_err(|problem| {
            let argument = wanted.argument();
            let choices = saved.iter().filter(|entry| entry.is_available);
            let choices = choices.map(|it| Choice { label: it.label.clone(), selected: it.is_chosen });
            let reason = format!(
                "{problem} Ask the owner which of availableChoices to give as {argument}. Only they can add an address."
            );
            Incomplete::new(argument, reason).offering(choices).into()
        })
    }
}

impl CheckoutTab<'_> {
    /// Goes back to a place that the checkout has shown before.
    pub async fn go_to(
        &mut self,
        place: &Place,
        journal: Option<&mut Journal<'_>>,
    ) -> Result<(), Stop> {
        let is_there =
            |tab: &Self| Choices::of(tab.checkout()).place.is_some_and(|it| it.is_like(place));
        if !is_there(self) {
            self.choose_destination(WantedAddress::Shown(place), journal).await?;
        }
        let reason = format!("The delivery to «{}» could not be chosen.", place.name);
        if is_there(self) { Ok(()) } else { Err(Stop::incomplete("delivery", reason)) }
    }

    /// Chooses the address. With a journal, the change is written down first, and not made if it is
    /// seen to have no way back.
    pub async fn choose_destination(
        &mut self,
        aim: WantedAddress<'_>,
        mut journal: Option<&mut Journal<'_>>,
    ) -> Result<Chosen, Stop> {
        let pack = &self.visit.pack.checkout.address_book;
        let as_named = aim.as_chosen();
        let argument = as_named.argument;
        let is_as_named = self.checkout().address.as_ref().is_some_and(|shown| as_named.is(shown));
        if is_as_named && as_named.street.is_none() {
            return Ok(as_named);
        }

        // A name that fits the current address may fit another too, so the book is opened anyway.
        let before = self.checkout().clone();
        let (page, block) = (self.snapshot.clone(), self.layout().addresses.first().copied());
        let open = if as_named.method == Pickup { &pack.open_pickup } else { &pack.open_courier };
        let opener =
            [open, &pack.open_any].into_iter().find_map(|it| self.find(argument, it, block).ok());
        if let Some(opener) = opener {
            self.press(argument, opener).await?;
            self.glance(|document| saved_addresses(document, &page).is_some()).await?;
        }
        let pressed =
            self.press_saved(aim, before.address.clone(), &page, journal.as_deref_mut()).await;
        if let Ok(Some(chosen)) = &pressed {
            self.glance_at(|it| it.address.as_ref().is_some_and(|shown| chosen.is(shown))).await?;
        }
        if matches!(pressed, Err(Stop::Failed(_))) {
            return pressed.map(|_| as_named);
        }
        self.reopen().await?;
        let shown = self.choices_like(&Choices::of(&before)).await?;
        if let Some(journal) = journal {
            journal.note_move(&self.start, shown).await?;
        }
        pressed?
            .or(is_as_named.then_some(as_named))
            .ok_or_else(|| Stop::unrecognised(argument, "The saved addresses could not be read."))
    }

    /// `None` when the page shows no address book that we know.
    async fn press_saved(
        &self,
        aim: WantedAddress<'_>,
        current: Option<Address>,
        before: &Snapshot,
        journal: Option<&mut Journal<'_>>,
    ) -> Result<Option<Chosen>, Stop> {
        let Some(mut saved) = saved_addresses(&self.document(), before) else { return Ok(None) };
        let Chosen { argument, method, .. } = aim.as_chosen();
        saved.retain(|entry| entry.address.method == method || method == Unknown);
        let entry = aim.entry(&saved)?;
        let is_shown = |entry: &SavedAddress<'_>| {
            current.as_ref().is_some_and(|it| it.method == method && fits(&entry.street, &it.place))
        };
        let is_current = is_shown(entry)
            && (entry.is_chosen
                || current.as_ref().is_some_and(|it| entry.is_exactly(it))
                || saved.iter().filter(|other| is_shown(other)).count() == 1);
        if !is_current {
            let choose = &self.visit.pack.checkout.address_book.choose;
            let Some(line) = choose.vouch_for(entry.street_node) else { return Ok(None) };
            let line = self.guarded(argument, line)?;
            if let Some(journal) = journal {
                // The other way has a book of its own.
                let has_way_back =
                    |was: &Place| was.method != method || entry_of(was, &saved).is_some();
                if !journal.found.place.as_ref().is_some_and(has_way_back) {
                    let reason =
                        "The present address could not be chosen again, so it was left as it is.";
                    return Err(Stop::unrecognised(argument, reason));
                }
                journal.note_place(&self.start, Place::of(&entry.address)).await?;
            }
            // The book is drawn by a script, so its handlers come with it.
            self.page.click(line).await?;
        }
        let (street, left) = (Some(entry.street.clone()), current.filter(|_| !is_current));
        Ok(Some(Chosen { argument, method, street, left }))
    }
}

/// The one entry on offer that the checkout shows as this place.
fn entry_of<'s, 'a>(place: &Place, saved: &'s [SavedAddress<'a>]) -> Option<&'s SavedAddress<'a>> {
    let alike = only(saved.iter().filter(|it| Place::of(&it.address).is_like(place)));
    let in_street = || only(saved.iter().filter(|it| fits(&it.street, &place.name)));
    alike.or_else(in_street).filter(|it| it.is_available)
}

fn saved_addresses<'a>(
    document: &Document<'a>,
    before: &Snapshot,
) -> Option<Vec<SavedAddress<'a>>> {
    let book = read::pop_up(document, &document.pack.checkout.address_book.widget, before)?;
    SavedAddress::all(book, document.pack)
}

/// The one entry that was meant, among labels and whether each can be delivered to.
fn pick(name: Option<&str>, saved: &[(&str, bool)]) -> Result<usize, &'static str> {
    let matching = |is_meant: &dyn Fn(&str, bool) -> bool| -> Vec<usize> {
        saved.iter().positions(|(label, is_available)| is_meant(label, *is_available)).collect()
    };
    let meant = match name {
        None => matching(&|_, is_available| is_available),
        // A whole label wins, or one that begins another could never be named.
        Some(name) => Some(matching(&|label, _| words(label) == words(name)))
            .filter(|exact| !exact.is_empty())
            .unwrap_or_else(|| matching(&|label, _| fits(name, label))),
    };
    match meant[..] {
        [] => Err("No saved address fits."),
        [index] if saved[index].1 => Ok(index),
        [_] => Err("Ozon does not deliver this order to that address."),
        _ => Err("Several saved addresses fit."),
    }
}

/// Whether the name's words stand together, whole and in order, in the address.
pub(super) fn fits(name: &str, address: &str) -> bool {
    let wanted = words(name);
    !wanted.is_empty() && words(address).windows(wanted.len()).any(|part| part == wanted)
}

/// An address's words, without those that people leave out or move, as in «ул. Мира, д. 7» and «Мира
/// улица, 7».
pub(super) fn words(address: &str) -> Vec<String> {
    let plain = address.to_lowercase().replace('ё', "е");
    let all = plain.split(|c: char| !c.is_alphanumeric() && c != '/' && c != '-');
    let is_filler = |word: &str| ["ул", "улица", "д", "дом", "город"].contains(&word);
    let telling = all.filter(|word| word.contains(char::is_alphanumeric) && !is_filler(word));
    telling.map(str::to_owned).collect()
}

#[cfg(test)]
mod tests {

    use super::*;

    #[test]
    fn an_address_is_picked_only_when_no_other_could_be_meant() {
        let saved = [("Мира, 7", true), ("Мира, 7, корпус 2", true), ("Лесная, 1", false)];
        assert_eq!(pick(Some("ул. Мира 7"), &saved), Ok(0));
        assert_eq!(pick(Some("корпус 2"), &saved), Ok(1));
        assert_eq!(pick(None, &saved[1..]), Ok(0));
        for name in [Some("Мира"), Some("Лесная"), Some("Мира, 70"), None] {
            assert!(pick(name, &saved).is_err(), "{name:?}");
        }
        // The one that cannot be delivered to may be the one that was meant.
        assert!(pick(Some("Мира"), &[("Мира, 7", true), ("Мира, 9", false)]).is_err());
    }

    #[test]
    fn a_name_fits_whole_words_only() {
        for name in ["ул. Учёбная, д. 7", "москва учебная 7", "Учебная"]
        {
            assert!(fits(name, "Пункт Ozon, Москва, Учебная улица, 7"), "{name}");
        }
        for address in ["Учебная улица, 70", "Учебная улица, 7/2", "Учебная, 7а", "Учебная, 1, 7"]
        {
            assert!(!fits("Учебная, 7", address), "{address}");
        }
        assert!(!fits("ул.", "ул. Мира, 1"));
    }
}
