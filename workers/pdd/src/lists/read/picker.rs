//! The open panel of the date range picker.

use browser::{Node, Reversible};
use jiff::ToSpan;
use jiff::civil::Date;

use crate::lists::pack::Picker;

pub fn panel<'a>(root: Node<'a>, picker: &Picker) -> Option<Node<'a>> {
    root.visible(&picker.panel).next()
}

/// The first day of the left calendar's month. The right one shows the month after.
pub fn left_month(root: Node<'_>, picker: &Picker) -> Option<Date> {
    let panel = panel(root, picker)?;
    let number_before = |text: &str, unit| {
        let (start, _) = text.split_once(unit)?;
        start.trim().rsplit(|c: char| !c.is_ascii_digit()).next()?.parse::<i16>().ok()
    };
    // The year is a select, which shows its value in an input.
    let values = panel.descendants().filter_map(|node| node.attr("value").map(str::to_owned));
    let year = values.chain([panel.text()]).find_map(|text| number_before(&text, '年'))?;
    let month = panel.visible(&picker.month).find_map(|node| number_before(&node.text(), '月'))?;
    Date::new(year, month.try_into().ok()?, 1).ok()
}

/// The day's cell, if either calendar shows it and it may be chosen.
pub fn day<'a>(root: Node<'a>, picker: &Picker, day: Date) -> Option<Reversible<'a>> {
    let left = left_month(root, picker)?;
    let months = [left, left.saturating_add(1.month())];
    let side = months.iter().position(|month| *month == day.first_of_month())?;
    let calendar = panel(root, picker)?.visible(&picker.calendar).nth(side)?;
    picker.day.find_all(calendar).find(|cell| {
        let cell = cell.node();
        cell.text().parse() == Ok(day.day()) && cell.closest(&picker.unusable_day).is_none()
    })
}

/// What the fields for the first and the last day's time hold.
pub fn times<'a>(root: Node<'a>, picker: &Picker) -> [Option<&'a str>; 2] {
    let end = picker.end_time.find(root).map(Reversible::node);
    [root.visible(&picker.begin_time).next(), end].map(|field| field?.attr("value"))
}
