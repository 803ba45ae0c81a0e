//! A selection's product picker. Saving replaces the whole set, so every row is checked first.

use browser::Snapshot;
use domain::{Failure, Result};

use super::receipt::Receipt;
use crate::codes::lists::{
    LIST_COMMIT_UNVERIFIED, PICKER_EXTRA_PRODUCTS, PICKER_IDENTITY_UNVERIFIED,
    PICKER_STATE_UNVERIFIED,
};
use crate::flows::screen::{Loaded, Rest, Screen, only};
use crate::read::Document;
use crate::read::lists::{Choice, Form, Member};

/// A title, and whether its row must end up ticked.
type Aim<'a> = (&'a str, bool);

pub fn is_open(document: &Document<'_>) -> Option<()> {
    let is_there = document.pack.lists.picker.path.is_match(document.snapshot.url.path());
    (Form::read(document).is_none() && (is_there || !Choice::all(document).is_empty()))
        .then_some(())
}

/// Leaves just `kept` ticked. Only the rows of `kept` and `dropped` are ever pressed.
pub async fn choose(screen: &Screen<'_>, kept: &[Member], dropped: &[Member]) -> Result<Snapshot> {
    screen.visit.context.report("Choosing the products");
    let aims = aims(kept, dropped)?;
    let loaded = screen
        .load(|document| {
            let choices = Choice::all(document);
            let absent = aims.iter().filter(|(title, _)| !choices.iter().any(|it| it.says(title)));
            let rest = match absent.map(|(_, is_kept)| *is_kept).max() {
                None => Rest::Needless,
                Some(true) if choices.is_empty() => Rest::Expected,
                Some(_) => Rest::Unknown,
            };
            Loaded { count: choices.len(), last: choices.last().map(|it| it.tick.node()), rest }
        })
        .await?;
    let first = Choice::all(&screen.document(&loaded)).first().map(|choice| choice.tick.node());
    if let Some(first) = first {
        screen.wait_for_handlers(first).await?;
    }
    let ((), mut snapshot) = screen.until("the picker", |_| Some(())).await?;
    for (title, is_kept) in wrong_rows(&screen.document(&snapshot), &aims)? {
        let choice =
            Choice::titled(&screen.document(&snapshot), title).ok_or_else(|| no_row(title))?;
        screen.press_at_once(choice.tick).await?;
        snapshot = turned(screen, &snapshot, title, is_kept).await?;
    }
    match wrong_rows(&screen.document(&snapshot), &aims)?.first() {
        Some((title, _)) => Err(unturned(title)),
        None => Ok(snapshot),
    }
}

/// The page once the row's tick is as wanted.
pub async fn turned(
    screen: &Screen<'_>,
    before: &Snapshot,
    title: &str,
    is_ticked: bool,
) -> Result<Snapshot> {
    let has_turned = |document: &Document<'_>| {
        (Choice::titled(document, title)?.is_ticked == is_ticked).then_some(())
    };
    let (has_turned, snapshot) = screen.answer(before, has_turned).await?;
    has_turned.map(|()| snapshot).ok_or_else(|| unturned(title))
}

/// Presses the picker's one save button, once any receipt is written, and gives the page that answers.
pub async fn save(
    screen: &Screen<'_>,
    chosen: &Snapshot,
    receipt: Option<&Receipt<'_>>,
) -> Result<Snapshot> {
    let button = only(&screen.visit.pack.lists.picker.save, chosen.root(), "saving the list")
        .map_err(|failure| LIST_COMMIT_UNVERIFIED.because(failure.message))?;
    if let Some(receipt) = receipt {
        receipt.write().await?;
    }
    screen.save(button).await?;
    let has_left = |document: &Document<'_>| is_open(document).is_none().then_some(());
    Ok(screen.answer(chosen, has_left).await?.1)
}

fn aims<'a>(kept: &'a [Member], dropped: &'a [Member]) -> Result<Vec<Aim<'a>>> {
    let mut aims: Vec<Aim<'a>> = Vec::new();
    for (members, is_kept) in [(kept, true), (dropped, false)] {
        for Member { sku, title, .. } in members {
            let own = title.as_deref().filter(|title| aims.iter().all(|(other, _)| other != title));
            let title = own.ok_or_else(|| {
                PICKER_IDENTITY_UNVERIFIED.because(format!(
                    "SKU {sku} has no title of its own, and Ozon's picker shows nothing but titles."
                ))
            })?;
            aims.push((title, is_kept));
        }
    }
    Ok(aims)
}

/// The aims that are not met yet. It fails if saving could add or lose any other product.
fn wrong_rows<'a>(document: &Document<'_>, aims: &[Aim<'a>]) -> Result<Vec<Aim<'a>>> {
    let (choices, mut wrong) = (Choice::all(document), Vec::new());
    for &(title, is_kept) in aims {
        match choices.iter().filter(|choice| choice.says(title)).collect::<Vec<_>>()[..] {
            [] if !is_kept => {}
            [choice] if choice.is_ticked == is_kept => {}
            [_] => wrong.push((title, is_kept)),
            _ => return Err(no_row(title)),
        }
    }
    let is_extra = |it: &Choice<'_>| it.is_ticked && !aims.iter().any(|(title, _)| it.says(title));
    if choices.iter().any(is_extra) {
        return Err(PICKER_EXTRA_PRODUCTS
            .because("The picker has other products ticked, so the list was not saved."));
    }
    Ok(wrong)
}

fn no_row(title: &str) -> Failure {
    PICKER_IDENTITY_UNVERIFIED.because(format!(
        "The picker, which offers only favourites, has no single row for «{title}». Saving could \
         drop or swap it, so the list was not saved. Make it a favourite, or unfavourite its namesake."
    ))
}

fn unturned(title: &str) -> Failure {
    PICKER_STATE_UNVERIFIED.because(format!("The tick of «{title}» did not change as it should."))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::link::Sku;

    #[test]
    fn products_that_the_picker_cannot_tell_apart_are_refused() {
        let member = |sku, title: Option<&str>| Member {
            sku: Sku::parse(sku).unwrap(),
            title: title.map(Into::into),
            picture: None,
        };
        let (tea, mug) = ([member("1", Some("Чай"))], [member("2", Some("Кружка"))]);
        assert_eq!(aims(&tea, &mug), Ok(vec![("Чай", true), ("Кружка", false)]));
        for other in [member("3", Some("Чай")), member("4", None)] {
            assert_eq!(aims(&tea, &[other]).unwrap_err().code, PICKER_IDENTITY_UNVERIFIED);
        }
    }
}
