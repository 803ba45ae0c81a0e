//! Waiting for a list's rows. Old rows linger, and the site gives no sure sign that they are old.

use std::time::Duration;

use browser::{Node, Reversible, Snapshot, Waited};
use domain::Result;
use regex::regex;
use tokio::time::Instant;

use crate::codes;
use crate::lists::position::PageOutline;
use crate::lists::{ListPage, ListRow, Pager};
use crate::pack::Pack;
use crate::page::{REACTION, Tab};

/// Longer than old rows are reported to linger. A query can rightly give the rows that it replaces.
const LINGER: Duration = Duration::from_millis(2_600);

/// The rows of a page that has just been opened. Its frame can say "no rows" all through start-up.
pub async fn first<Row: ListRow>(tab: &Tab<'_>) -> Result<ListPage<Row>> {
    let hold = |listing: &ListPage<Row>| {
        Some(if listing.rows.is_empty() { LINGER } else { doubt(tab, listing) })
    };
    settle(tab, hold).await?.ok_or_else(|| codes::page_changed("the list's rows were not found"))
}

/// The rows that answer a change of filters.
pub async fn requeried<Row: ListRow>(tab: &Tab<'_>, old: &PageOutline) -> Result<ListPage<Row>> {
    let hold = |listing: &ListPage<Row>| {
        if listing.outline.identities != old.identities {
            Some(doubt(tab, listing))
        } else if listing.outline.total != old.total && listing.outline.has_next && old.has_next {
            listing.rows_fit_filters(tab.pack()).then_some(REACTION)
        } else {
            listing.rows_fit_filters(tab.pack()).then_some(LINGER)
        }
    };
    settle(tab, hold).await?.ok_or_else(|| codes::page_changed("the rows do not fit the filters"))
}

/// The rows that the tab has already settled on.
pub async fn current<Row: ListRow>(tab: &Tab<'_>) -> Result<ListPage<Row>> {
    let read = |snapshot: &Snapshot| {
        let is_loading = ListPage::<Row>::is_loading(snapshot, tab.pack());
        (!is_loading).then(|| ListPage::read(snapshot, tab.pack()))?
    };
    match tab.wait(tab.visit.patience(), read).await? {
        Waited::Found(listing, _) => Ok(listing),
        Waited::GaveUp(_) => Err(codes::page_changed("the list's rows were not found")),
    }
}

/// The first page at the largest size that the pager offers, or as it is if it offers none.
pub async fn enlarged<Row: ListRow>(tab: &Tab<'_>, old: &ListPage<Row>) -> Result<ListPage<Row>> {
    let (pager, what) = (&tab.pack().list.pager, "the page size");
    let size = |option: &Reversible<'_>| {
        regex!("[0-9]+").find(&option.node().caption())?.as_str().parse::<usize>().ok()
    };
    let largest =
        |root: Node<'_>| pager.size_option.find_all(root).filter_map(|it| size(&it)).max();
    if !tab.sees(Duration::ZERO, |root| pager.size.find(root).is_some()).await? {
        return current(tab).await;
    }
    tab.press(what, |root| pager.size.find(root)).await?;
    let Some(most) = tab.find(REACTION * 2, largest).await? else { return current(tab).await };
    tab.press(what, |root| pager.size_option.find_all(root).max_by_key(size)).await?;
    let hold = |listing: &ListPage<Row>| {
        let is_new = listing.rows.len() > old.rows.len() || most <= old.rows.len();
        // Rows that stand this long were not replaced.
        Some(if is_new { doubt(tab, listing) } else { LINGER * 2 })
    };
    settle(tab, hold).await?.ok_or_else(|| codes::page_changed("the list's rows were not found"))
}

/// Whether a visit to the after-sales list has been sent to its settings instead.
pub fn is_detour(snapshot: &Snapshot, pack: &Pack) -> bool {
    let list = &pack.after_sales;
    snapshot.url.path().starts_with(&list.detour)
        && snapshot.root().visible(&list.header).next().is_none()
}

/// Whether the site has no page at a list's address, or has sent the visit home.
pub fn is_nowhere(snapshot: &Snapshot, pack: &Pack) -> bool {
    snapshot.http_status == 404 || pack.routes.is_home(&snapshot.url)
}

/// Makes one click towards page `target`, and gives the page that it lands on.
pub async fn turn<Row: ListRow>(
    tab: &Tab<'_>,
    old: &ListPage<Row>,
    target: usize,
) -> Result<ListPage<Row>> {
    let pack = tab.pack();
    let has_reacted = |root: Node<'_>| {
        Pager::read(root, pack).is_none_or(|pager| pager.page != old.outline.number)
    };
    tab.press("the pager", |root| Pager::read(root, pack)?.toward(target)).await?;
    let look = |snapshot: &Snapshot| {
        (has_reacted(snapshot.root()) || ListPage::<Row>::is_loading(snapshot, pack)).then_some(())
    };
    // A pop-up that opens at the wrong moment swallows the click.
    if let Waited::GaveUp(_) = tab.wait(LINGER * 2, look).await? {
        tab.press("the pager", |root| Pager::read(root, pack)?.toward(target)).await?;
    }
    let hold = |listing: &ListPage<Row>| {
        let (old_outline, new) = (&old.outline, &listing.outline);
        let size = old_outline.identities.len();
        // Exactly a page of new rows pushes the same rows onto the next page.
        let is_pushed = old_outline
            .total
            .zip(new.total)
            .is_some_and(|(was, is)| is + old_outline.number * size == was + new.number * size);
        let is_mixed = old_outline.has_next && new.identities.len() > size;
        let is_new =
            (new.identities != old_outline.identities || is_pushed) && *new != *old_outline;
        let has_moved = new.number != old_outline.number || listing.view != old.view;
        (is_new && !is_mixed).then(|| if has_moved { doubt(tab, listing) } else { LINGER })
    };
    settle(tab, hold).await?.ok_or_else(|| codes::page_changed("the page did not turn"))
}

fn doubt<Row: ListRow>(tab: &Tab<'_>, listing: &ListPage<Row>) -> Duration {
    if listing.adds_up() && listing.rows_fit_filters(tab.pack()) { Duration::ZERO } else { LINGER }
}

/// `hold` says how long a listing must stand unchanged to be believed, or `None` for never.
async fn settle<Row: ListRow>(
    tab: &Tab<'_>,
    hold: impl Fn(&ListPage<Row>) -> Option<Duration>,
) -> Result<Option<ListPage<Row>>> {
    let pack = tab.pack();
    let (mut has_loaded, mut standing) = (false, None::<(PageOutline, Instant)>);
    let look = |snapshot: &Snapshot| {
        if is_detour(snapshot, pack) || is_nowhere(snapshot, pack) {
            return Some(None);
        }
        let is_loading = !snapshot.is_parsed || ListPage::<Row>::is_loading(snapshot, pack);
        has_loaded |= is_loading && snapshot.is_parsed;
        let previous = standing.take();
        let listing = (!is_loading).then(|| ListPage::<Row>::read(snapshot, pack))??;
        let same = previous.filter(|(outline, _)| *outline == listing.outline);
        let since = same.map_or_else(Instant::now, |(_, since)| since);
        standing = Some((listing.outline.clone(), since));
        // The frame can say "no rows" before it has asked for any.
        let least = if listing.rows.is_empty() && !has_loaded { REACTION } else { Duration::ZERO };
        (since.elapsed() >= hold(&listing)?.max(least)).then_some(Some(listing))
    };
    match tab.wait(tab.visit.patience().max(LINGER * 2), look).await? {
        Waited::Found(listing, _) => Ok(listing),
        Waited::GaveUp(last) => {
            tab.check_requests().await?;
            if ListPage::<Row>::is_loading(&last, pack) { Err(codes::too_slow()) } else { Ok(None) }
        }
    }
}
