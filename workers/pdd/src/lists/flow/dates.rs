//! Choosing whole days in the range picker, whose field cannot be typed into.

use std::time::Duration;

use browser::Node;
use domain::Result;
use jiff::ToSpan;
use jiff::civil::{Date, Time};

use crate::codes;
use crate::days::{Days, today};
use crate::failure::SiteFailure;
use crate::lists::{ShownFilters, picker};
use crate::page::{REACTION, Tab};

const DAY_START: &str = "00:00:00";
const DAY_END: &str = "23:59:59";
/// The lists cover four calendar months at most, and a click can be lost.
const MOST_ARROW_CLICKS: usize = 10;

/// An end at 00:00:00 leaves its day out, so the last day ends at 23:59:59 or at the next midnight.
pub fn shows(view: &ShownFilters, days: Days) -> bool {
    view.range().is_some_and(|(start, end)| {
        let ends = [days.last.at(23, 59, 59, 0), days.last.saturating_add(1.day()).into()];
        start == days.first.to_datetime(Time::midnight()) && ends.contains(&end)
    })
}

/// Whether earlier use has left a range that hides part of the three months.
pub fn is_narrow(view: &ShownFilters) -> bool {
    let usual = Days::usual(today());
    view.range().is_some_and(|(start, end)| {
        start.date() > usual.first.saturating_add(1.day()) || end.date() < usual.last
    })
}

pub async fn choose(tab: &Tab<'_>, days: Days) -> Result<()> {
    let picker = &tab.pack().list.picker;
    pick_days(tab, days).await?;
    match end_with_the_day(tab).await {
        Err(failure)
            if matches!(failure.cause(), Some(SiteFailure::PageChanged { .. }))
                && days.last < today() =>
        {
            pick_days(tab, Days { last: days.last.saturating_add(1.day()), ..days }).await?;
            zero(tab).await?;
        }
        ended => ended?,
    }
    let is_closed = |root: Node<'_>| picker::panel(root, picker).is_none();
    tab.press_until("the date picker's 确认", |root| picker.confirm.find(root), is_closed).await
}

async fn pick_days(tab: &Tab<'_>, days: Days) -> Result<()> {
    let picker = &tab.pack().list.picker;
    for day in [days.first, days.last] {
        show_month(tab, day).await?;
        tab.press(&format!("{day} in the date picker"), |root| picker::day(root, picker, day))
            .await?;
    }
    Ok(())
}

async fn show_month(tab: &Tab<'_>, day: Date) -> Result<()> {
    let picker = &tab.pack().list.picker;
    let month = |root: Node<'_>| picker::left_month(root, picker);
    for _ in 0..MOST_ARROW_CLICKS {
        // An arrow often closes the panel, though the month does change.
        let is_open = |root: Node<'_>| month(root).is_some();
        tab.press_until("the date picker", |root| picker.input.find(root), is_open).await?;
        let Some(left) = tab.find(Duration::ZERO, month).await? else { continue };
        let arrow = if day < left {
            &picker.earlier
        } else if day >= left.saturating_add(2.months()) {
            &picker.later
        } else {
            return Ok(());
        };
        tab.press("the date picker's arrow", |root| arrow.find(root)).await?;
        tab.sees(REACTION, |root| month(root) != Some(left)).await?;
    }
    Err(codes::page_changed(&format!("the date picker does not reach {day}")))
}

async fn end_with_the_day(tab: &Tab<'_>) -> Result<()> {
    let picker = &tab.pack().list.picker;
    let is_whole = |root: Node<'_>| match picker::times(root, picker) {
        [None, None] => true,
        times => times == [Some(DAY_START), Some(DAY_END)],
    };
    if tab.sees(Duration::ZERO, is_whole).await? {
        return Ok(());
    }
    zero(tab).await?;
    let what = "the date picker's end time";
    let is_open = |root: Node<'_>| picker.time_option.find(root).is_some();
    tab.press_until(what, |root| picker.end_time.find(root), is_open).await?;
    for (list, number) in picker.time_lists.iter().zip(["23", "59", "59"]) {
        tab.press(what, |root| {
            let options = picker.time_option.find_all(root.visible(list).next_back()?);
            options.filter(|option| option.node().text() == number).last()
        })
        .await?;
    }
    let is_set = tab.sees(REACTION, is_whole).await?;
    is_set.then_some(()).ok_or_else(|| codes::page_changed(&format!("{what} does not respond")))
}

async fn zero(tab: &Tab<'_>) -> Result<()> {
    let picker = &tab.pack().list.picker;
    let is_zero = |root: Node<'_>| picker::times(root, picker) == [Some(DAY_START); 2];
    tab.press_until("the date picker's 归零", |root| picker.zero.find_all(root).last(), is_zero)
        .await
}
