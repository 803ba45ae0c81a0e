//! Opening a list and setting its filters until the page reads back as the query asks.

use std::time::Duration;

use browser::{Node, Reversible, Snapshot};
use domain::Result;
use regex::regex;

use super::{dates, results};
use crate::codes;
use crate::days::{Days, today};
use crate::failure::SiteFailure;
use crate::lists::pack::{Form, StatusTabs, StatusView};
use crate::lists::read::form::Field;
use crate::lists::{ListPage, ListRow, Query, ShownFilters, form};
use crate::pack::Pack;
use crate::page::Tab;
use crate::shops::{self, Shop};

/// Start-up can undo a tab, and 查询 clears a quick filter, so steps may need repeating.
const MOST_STEPS: usize = 8;

pub async fn open<Row: ListRow>(tab: &Tab<'_>, query: &Query) -> Result<(Shop, ListPage<Row>)> {
    let views = Row::views(tab.pack());
    let route = views.statuses.get(&query.status).and_then(|status| status.route.as_ref());
    tab.open(&tab.visit.url(route.unwrap_or(&views.route), &[])?).await?;
    let shop = shops::flow::identify(tab).await?;
    let attempt = async || apply(tab, query, results::first(tab).await?).await;
    let listing = match attempt().await {
        // The site can turn away from the list at once, or after it has drawn it.
        Err(failure) if matches!(failure.cause(), Some(SiteFailure::PageChanged { .. })) => {
            if !leave_detour(tab).await? {
                return Err(failure);
            }
            attempt().await?
        }
        listing => listing?,
    };
    Ok((shop, listing))
}

/// The tab or quick filter of the query's status.
pub fn tab_of<'a, Row: ListRow>(root: Node<'a>, query: &Query, pack: &Pack) -> Option<Node<'a>> {
    let views = Row::views(pack);
    let status = views.statuses.get(&query.status)?;
    let tab = form::tabs(root, views).into_iter().rfind(|tab| status.label.is_match(&tab.label))?;
    Some(tab.control.node())
}

/// The number on the tab or quick filter of the query's status. "99+" is no number.
pub fn count_of<Row: ListRow>(root: Node<'_>, query: &Query, pack: &Pack) -> Option<usize> {
    let caption = tab_of::<Row>(root, query, pack)?.caption();
    regex!("^[^0-9+]*([0-9]+)[^0-9+]*$").captures(&caption)?[1].parse().ok()
}

pub async fn apply<Row: ListRow>(
    tab: &Tab<'_>,
    query: &Query,
    mut listing: ListPage<Row>,
) -> Result<ListPage<Row>> {
    let views = Row::views(tab.pack());
    let status = views.statuses.get(&query.status);
    if status.is_none() && query.status != Query::ALL {
        return Err(codes::page_changed(&format!("the site pack has no view {}", query.status)));
    }
    // Tabs can reset the form, so they come before it. The form can clear a quick filter.
    let tabs_come_first = views.statuses.contains_key(Query::ALL);
    let (mut has_tried_days, mut has_tried_fold) = (false, false);
    for _ in 0..MOST_STEPS {
        let is_status_set = shows_status(&listing.view, status, query);
        let may_unfold = !has_tried_fold && (is_status_set || needs_form(query));
        if may_unfold && unfold(tab, query, &listing).await? {
            has_tried_fold = true;
            listing = results::current(tab).await?;
            continue;
        }
        let view = &listing.view;
        let leftover_days =
            (!has_tried_days && dates::is_narrow(view)).then(|| Days::usual(today()));
        let days = query.days.or(leftover_days).filter(|days| !dates::shows(view, *days));
        let are_filters_set = days.is_none() && view.others == query.others;
        let is_number_set = view.order_no == query.order_no || !view.has_order_field;
        let is_form_set = are_filters_set && is_number_set;
        if is_status_set && is_form_set {
            return Ok(listing);
        }
        if !is_status_set && (tabs_come_first || is_form_set) {
            choose_status(tab, views, status).await?;
        } else if are_filters_set {
            search(tab, query.order_no.as_deref().unwrap_or_default()).await?;
        } else {
            match days {
                Some(days) if query.days.is_some() => dates::choose(tab, days).await?,
                // Nobody asked for dates, so a range that will not widen is reported, not fatal.
                Some(days) => drop(dates::choose(tab, days).await),
                None => {}
            }
            has_tried_days = true;
            submit_form(tab, view, query).await?;
        }
        listing = results::requeried(tab, &listing.outline).await?;
    }
    Err(codes::page_changed("the list does not keep the filters that were asked for"))
}

fn needs_form(query: &Query) -> bool {
    query.status == Query::ALL
        || query.days.is_some()
        || query.order_no.is_some()
        || !query.others.is_empty()
}

/// Shows the filters that lie behind 展开高级查询, and says whether it tried. They are left
/// there when the list has all the rows that its quick filter counts, since then none is set.
async fn unfold<Row: ListRow>(
    tab: &Tab<'_>,
    query: &Query,
    listing: &ListPage<Row>,
) -> Result<bool> {
    let (pack, total) = (tab.pack(), listing.outline.total);
    let (Form { unfold, submit, .. }, dates) = (&pack.list.form, &pack.list.picker.input);
    // The link may keep its caption once the form is shown.
    let is_open = |root: Node<'_>| {
        (dates.find(root).is_some() && submit.find(root).is_some()) || unfold.find(root).is_none()
    };
    let is_due = |root: Node<'_>| {
        let is_counted = || total.is_some() && count_of::<Row>(root, query, pack) == total;
        (needs_form(query) || !is_counted()) && !is_open(root)
    };
    if !tab.sees(Duration::ZERO, is_due).await? {
        return Ok(false);
    }
    // If it stays shut, only a query that needs one of its filters fails.
    tab.try_pressing("展开高级查询", 2, |root| unfold.find_all(root).last(), is_open).await?;
    Ok(true)
}

/// False when the tab is not on the after-sales settings.
async fn leave_detour(tab: &Tab<'_>) -> Result<bool> {
    let pack = tab.pack();
    if !results::is_detour(&tab.look(Duration::ZERO, |_| true).await?, pack) {
        return Ok(false);
    }
    tab.press("the 退款/售后 tab", |root| pack.after_sales.way_back.find_all(root).last()).await?;
    tab.look(tab.visit.patience(), |page: &Snapshot| !results::is_detour(page, pack)).await?;
    Ok(true)
}

fn shows_status(view: &ShownFilters, status: Option<&StatusView>, query: &Query) -> bool {
    match (&view.tab, status) {
        (Some(label), Some(status)) => status.label.is_match(label),
        (Some(_), None) => false,
        (None, Some(_)) => !view.has_tabs && query.status == Query::ALL,
        (None, None) => true,
    }
}

/// With no `status`, turns off the quick filter that is on.
async fn choose_status(
    tab: &Tab<'_>,
    views: &StatusTabs,
    status: Option<&StatusView>,
) -> Result<()> {
    let is_target = |choice: &form::StatusTab<'_>| {
        status.map_or(choice.is_chosen, |status| status.label.is_match(&choice.label))
    };
    let is_done = |root: Node<'_>| {
        let is_on =
            form::tabs(root, views).iter().any(|choice| choice.is_chosen && is_target(choice));
        is_on == status.is_some()
    };
    let what = "the tab for this status";
    tab.press_until(
        what,
        |root| Some(form::tabs(root, views).into_iter().rfind(is_target)?.control),
        is_done,
    )
    .await
}

async fn submit_form(tab: &Tab<'_>, view: &ShownFilters, query: &Query) -> Result<()> {
    let pack = tab.pack();
    for label in view.others.keys().filter(|label| !query.others.contains_key(*label)) {
        set(tab, label, None).await?;
    }
    for (label, value) in &query.others {
        if view.others.get(label) != Some(value) {
            set(tab, label, Some(value)).await?;
        }
    }
    tab.press("the 查询 button", |root| {
        let form = &pack.list.form;
        let mut buttons = form.submit.find_all(root).chain(form.search.find_all(root));
        buttons.find(|button| button.node().closest(&pack.shell.header).is_none())
    })
    .await
}

/// The number's box can have a button of its own, apart from the form's and the header's.
async fn search(tab: &Tab<'_>, number: &str) -> Result<()> {
    fn input<'a>(root: Node<'a>, pack: &Pack) -> Option<Reversible<'a>> {
        Some(form::fields(root, pack).into_iter().find(|field| field.is_order_no)?.input)
    }
    let pack = tab.pack();
    tab.fill("the order number's field", |root| input(root, pack), number).await?;
    tab.press("the button beside the order number", |root| {
        input(root, pack)?.node().ancestors().find_map(|around| {
            let mut buttons = pack.list.form.search.find_all(around);
            buttons.find(|button| button.node().closest(&pack.shell.header).is_none())
        })
    })
    .await
}

/// With no `value`, undoes a filter that earlier use left set.
async fn set(tab: &Tab<'_>, label: &str, value: Option<&str>) -> Result<()> {
    fn field<'a>(root: Node<'a>, tab: &Tab<'_>, label: &str) -> Option<Field<'a>> {
        form::fields(root, tab.pack()).into_iter().find(|field| field.label == label)
    }
    fn option<'a>(root: Node<'a>, form: &Form, value: Option<&str>) -> Option<Reversible<'a>> {
        match value {
            Some(value) => form.option.find_all(root).find(|it| it.node().caption() == value),
            None => form.neutral_option.find(root),
        }
    }
    let (form, what) = (&tab.pack().list.form, &format!("the {label} filter"));
    let is_select = |root: Node<'_>| field(root, tab, label).is_some_and(|f| f.select.is_some());
    if !tab.sees(Duration::ZERO, is_select).await? {
        let text = value.unwrap_or_default();
        return tab.fill(what, |root| Some(field(root, tab, label)?.input), text).await;
    }
    tab.press_until(
        what,
        |root| {
            let select = field(root, tab, label)?.select?;
            form.opener.find_all(root).find(|opener| opener.node() == select)
        },
        |root| form.neutral_option.find(root).or(option(root, form, value)).is_some(),
    )
    .await?;
    tab.press(what, |root| option(root, form, value)).await
}
