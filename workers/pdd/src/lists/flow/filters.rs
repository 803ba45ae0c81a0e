//! Opening a list and setting its filters until the page reads back as the query asks.

use browser::{Node, Snapshot, Waited};
use domain::Result;

use super::{dates, results};
use crate::codes;
use crate::days::{Days, today};
use crate::lists::pack::{StatusTabs, StatusView};
use crate::lists::read::form::Field;
use crate::lists::{ListPage, ListRow, Query, ShownFilters, form};
use crate::page::Tab;
use crate::shops::{self, Shop};

/// Start-up can undo a tab, and 查询 clears a quick filter, so steps may need repeating.
const MOST_STEPS: usize = 6;

pub async fn open<Row: ListRow>(tab: &Tab<'_>, query: &Query) -> Result<(Shop, ListPage<Row>)> {
    let views = Row::views(tab.pack());
    let route = views.statuses.get(&query.status).and_then(|status| status.route.as_ref());
    tab.open(&tab.visit.url(route.unwrap_or(&views.route), &[])?).await?;
    let shop = shops::flow::identify(tab).await?;
    leave_detour(tab).await?;
    let listing = results::first(tab).await?;
    Ok((shop, apply(tab, query, listing).await?))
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
    let mut leftover_days = dates::is_narrow(&listing.view).then(|| Days::usual(today()));
    for _ in 0..MOST_STEPS {
        let view = &listing.view;
        let days = query.days.or(leftover_days).filter(|days| !dates::shows(view, *days));
        let is_number_set = view.order_no == query.order_no || !view.has_order_field;
        let is_form_set = days.is_none() && is_number_set && view.others.is_empty();
        let is_status_set = shows_status(view, status, query);
        if is_status_set && is_form_set {
            return Ok(listing);
        }
        if !is_status_set && (tabs_come_first || is_form_set) {
            choose_status(tab, views, status).await?;
        } else {
            match days {
                Some(days) if query.days.is_some() => dates::choose(tab, days).await?,
                // Nobody asked for dates, so a range that will not widen is reported, not fatal.
                Some(days) => drop(dates::choose(tab, days).await),
                None => {}
            }
            leftover_days = None;
            submit_form(tab, view, query).await?;
        }
        listing = results::requeried(tab, &listing.outline).await?;
    }
    Err(codes::page_changed("the list does not keep the filters that were asked for"))
}

/// A direct visit to the after-sales list can land on its settings instead.
async fn leave_detour(tab: &Tab<'_>) -> Result<()> {
    let list = &tab.pack().after_sales;
    let is_past = |snapshot: &Snapshot| {
        let is_detour = snapshot.url.path().starts_with(&list.detour);
        Some(!is_detour || snapshot.root().visible(&list.header).next().is_some())
    };
    if let Waited::Found(false, _) = tab.wait(std::time::Duration::ZERO, is_past).await? {
        tab.press("the 退款/售后 tab", |root| list.way_back.find(root)).await?;
    }
    Ok(())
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
    for label in view.others.keys() {
        clear(tab, label).await?;
    }
    if view.has_order_field && view.order_no != query.order_no {
        let number = query.order_no.as_deref().unwrap_or_default();
        let is_it = |field: &Field<'_>| field.is_order_no;
        let what = "the order number's field";
        tab.fill(
            what,
            |root| Some(form::fields(root, pack).into_iter().find(is_it)?.input),
            number,
        )
        .await?;
    }
    tab.press("the 查询 button", |root| {
        let mut buttons = pack.list.form.submit.find_all(root);
        buttons.find(|button| button.node().closest(&pack.shell.header).is_none())
    })
    .await
}

/// Undoes a filter that earlier use left set.
async fn clear(tab: &Tab<'_>, label: &str) -> Result<()> {
    fn field<'a>(root: Node<'a>, tab: &Tab<'_>, label: &str) -> Option<Field<'a>> {
        form::fields(root, tab.pack()).into_iter().find(|field| field.label == label)
    }
    let (form, what) = (&tab.pack().list.form, &format!("the {label} filter"));
    let is_select = |root: Node<'_>| field(root, tab, label).is_some_and(|f| f.select.is_some());
    if !tab.sees(std::time::Duration::ZERO, is_select).await? {
        return tab.fill(what, |root| Some(field(root, tab, label)?.input), "").await;
    }
    tab.press_until(
        what,
        |root| {
            let select = field(root, tab, label)?.select?;
            form.opener.find_all(root).find(|opener| opener.node() == select)
        },
        |root| form.neutral_option.find(root).is_some(),
    )
    .await?;
    tab.press(what, |root| form.neutral_option.find(root)).await
}
