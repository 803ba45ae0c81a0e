//! A walk through every page that the tools read, made with the tools' own flows.
//!
//! Each step is an operation of its own, so that waiting for a missing landmark fits the deadline.

use std::time::Duration;

use browser::{Node, Snapshot};
use domain::{ProfileId, Result};
use jiff::ToSpan;
use profiles::calibration::{Checklist, Landmark, Reason, Seen};

use super::fields;
use super::pages::{self, ListKeys};
use crate::after_sales::{self, AfterSaleKey, AfterSaleRow};
use crate::days::{Days, today};
use crate::failure::SiteFailure;
use crate::lists::{ListPage, ListRow, Query, filters, picker, results};
use crate::orders::{self, OrderRow};
use crate::overview::tickets::TicketRow;
use crate::pack::Pack;
use crate::page::{REACTION, Visit, visit};
use crate::shops::{self, IdSource};
use crate::{Context, overview};

pub async fn walk(context: &Context, profile: &ProfileId) -> Result<Vec<Landmark>> {
    let walk = Walk { context, profile };
    let (home, is_identified) = Visit::run(context, profile, look_at_home).await?;
    // Nothing more is read of a shop that cannot be told from another.
    let start = is_identified.then_some(()).ok_or(Reason::Unreachable);
    let (orders, order_no) = walk.list::<OrderRow>(start).await?;
    let order = walk.order(order_no.map(|sample| sample.order_no)).await?;
    let (mut after_sales, sample) = walk.list::<AfterSaleRow>(start).await?;
    let all = start.map(|()| Query::new(Query::ALL, 1));
    after_sales.needs("tickets.landmark", walk.keeps::<TicketRow>(all).await?);
    let order_no = sample.and_then(|sample| {
        sample.is_searchable.then_some(sample.order_no).ok_or(Reason::Unreachable)
    });
    let after_sale = walk.after_sale(order_no).await?;
    let pages = [home, orders, order, after_sales, after_sale];
    Ok(pages.into_iter().flat_map(|page| page.landmarks).collect())
}

struct Walk<'a> {
    context: &'a Context,
    profile: &'a ProfileId,
}

/// A record to open.
struct Sample {
    order_no: String,
    is_searchable: bool,
}

impl Walk<'_> {
    async fn list<Row: ListKeys>(&self, start: Seen<()>) -> Result<(Checklist, Seen<Sample>)> {
        let (mut list, table) = (Checklist::of(Row::TABLE), Row::TABLE);
        let order_no = match start {
            Ok(()) => {
                let look = Visit::run(self.context, self.profile, look_at_list::<Row>).await?;
                list = look.0;
                look.1
            }
            Err(reason) => {
                let pack = Pack::load(&self.context.settings)?;
                pages::listing::<Row>(&mut list, Err(reason), &pack);
                list.needs("list.pager.next", Err(reason));
                pages::open_picker(&mut list, Err(reason), &pack);
                Err(reason)
            }
        };
        let is_readable =
            if order_no == Err(Reason::Unreachable) { Err(Reason::Unreachable) } else { Ok(()) };
        let status = is_readable.map(|()| Query::new(Row::STATUS, 1));
        list.needs(&format!("{table}.views.active"), self.keeps::<Row>(status).await?);
        let days = Days { first: today().saturating_sub(7.days()), last: today() };
        let week = is_readable.map(|()| Query { days: Some(days), ..Query::new(Query::ALL, 1) });
        list.needs("list.picker.confirm", self.keeps::<Row>(week).await?);
        let search = order_no.clone().map(|number| Query::of_order(&number, 1));
        let searched = self.keeps::<Row>(search).await?;
        list.needs("list.form.field", searched);
        let is_searchable = searched == Ok(true);
        Ok((list, order_no.map(|order_no| Sample { order_no, is_searchable })))
    }

    /// Whether the list takes these filters and reads back as asked.
    async fn keeps<Row: ListRow>(&self, query: Seen<Query>) -> Result<Seen<bool>> {
        let is_kept = self.step(query, |visit, query| async move {
            let (_, listing) = filters::open::<Row>(&visit.tab(visit::MAIN).await?, &query).await?;
            let is_asked = |row: &Row| row.order_no() == query.order_no.as_deref();
            let has_order = listing.view.has_order_field && listing.rows.iter().any(is_asked);
            Ok(query.order_no.is_none() || has_order)
        });
        Ok(is_kept.await?.map(|is_kept| is_kept == Some(true)))
    }

    async fn order(&self, order_no: Seen<String>) -> Result<Checklist> {
        let read =
            |visit, number: String| async move { orders::flow::order(&visit, &number).await };
        let order = self.step(order_no, read).await?;
        let mut list = Checklist::of("order");
        for name in ["routes.order", "order.number"] {
            list.needs(name, was_read(&order));
        }
        let order = reached(order).map(|(_, order)| [order]);
        fields::ORDER.check(&mut list, order.as_ref().map(|one| &one[..]).map_err(|why| *why));
        Ok(list)
    }

    async fn after_sale(&self, order_no: Seen<String>) -> Result<Checklist> {
        let read =
            |visit, key| async move { Ok(after_sales::flow::after_sale(&visit, &key).await?.1) };
        let opened = self.step(order_no.clone().map(AfterSaleKey::Order), read).await?;
        let mut list = Checklist::of("after_sale");
        for name in ["after_sales.open", "after_sale.sections.form", "after_sale.labels.id"] {
            list.needs(name, was_read(&opened));
        }
        let opened = reached(opened).map(|found| [found]);
        let opened = opened.as_ref().map_err(|reason| *reason);
        fields::AFTER_SALE.check(&mut list, opened.map(|one| &one[..]));
        let both = opened.and_then(|[found]| {
            Ok(AfterSaleKey::Both { id: found.id.clone(), order_no: order_no? })
        });
        list.needs("routes.after_sale", was_read(&self.step(both, read).await?));
        Ok(list)
    }

    /// `Ok(Ok(None))` when the step was taken and the page was not as expected.
    async fn step<Input, T, Work>(
        &self,
        input: Seen<Input>,
        work: impl FnOnce(Visit, Input) -> Work + Send + 'static,
    ) -> Result<Seen<Option<T>>>
    where
        Input: Send + 'static,
        T: Send + 'static,
        Work: Future<Output = Result<T>> + Send + 'static,
    {
        match input {
            Ok(input) => {
                let outcome = Visit::run(self.context, self.profile, |visit| work(visit, input));
                unless_changed(outcome.await).map(Ok)
            }
            Err(reason) => Ok(Err(reason)),
        }
    }
}

/// Also says whether the shop could be identified.
async fn look_at_home(visit: Visit) -> Result<(Checklist, bool)> {
    let (tab, pack) = (visit.tab(visit::MAIN).await?, &*visit.pack);
    tab.open(&visit.url(&pack.routes.home, &[])?).await?;
    let has_stored_id = match shops::flow::shown(&tab).await {
        Ok(shop) if matches!(shop.id_source, IdSource::Header) => Err(Reason::NotShown),
        Ok(_) => Ok(true),
        Err(failure) if matches!(failure.cause(), Some(SiteFailure::ShopMismatch { .. })) => {
            Ok(false)
        }
        Err(failure) if matches!(failure.cause(), Some(SiteFailure::PageChanged { .. })) => {
            Err(Reason::Unreachable)
        }
        Err(failure) => return Err(failure),
    };
    let is_identified = matches!(has_stored_id, Ok(true) | Err(Reason::NotShown));
    if is_identified {
        shops::flow::identify(&tab).await?;
    }
    let page = overview::flow::home_page(&tab).await?;
    let mut list = Checklist::of("home");
    pages::home(&mut list, &page, pack);
    list.needs("shell.storage_key", has_stored_id);
    Ok((list, is_identified))
}

/// Also gives an order number from the list.
async fn look_at_list<Row: ListKeys>(visit: Visit) -> Result<(Checklist, Seen<String>)> {
    let (tab, pack) = (visit.tab(visit::MAIN).await?, &*visit.pack);
    // Whatever stopped it shows below, as the landmarks that the page lacks.
    unless_changed(filters::open::<Row>(&tab, &Query::new(Query::ALL, 1)).await)?;
    let page = tab.look(Duration::ZERO, |_| true).await?;
    let mut list = Checklist::of(Row::TABLE);
    pages::listing::<Row>(&mut list, Ok(&page), pack);

    let listing = ListPage::<Row>::read(&page, pack);
    let is_whole = |listing: &ListPage<Row>| {
        !listing.outline.has_next
            && listing.outline.total.is_none_or(|all| all <= listing.rows.len())
    };
    let turns = match &listing {
        Some(listing) if is_whole(listing) => Err(Reason::TooFewRecords),
        Some(listing) => Ok(unless_changed(results::turn(&tab, listing, 2).await)?.is_some()),
        None => Err(Reason::Unreachable),
    };
    list.needs("list.pager.next", turns);

    let parts = &pack.list.picker;
    if parts.input.find(page.root()).is_some() {
        let is_open = |root: Node<'_>| picker::panel(root, parts).is_some();
        unless_changed(
            tab.press_until("the date picker", |root| parts.input.find(root), is_open).await,
        )?;
        let has_month = |page: &Snapshot| picker::left_month(page.root(), parts).is_some();
        let opened = tab.look(REACTION, has_month).await?;
        pages::open_picker(&mut list, Ok(&opened), pack);
    } else {
        pages::open_picker(&mut list, Err(Reason::Unreachable), pack);
    }
    let order_no = match listing {
        Some(listing) if listing.rows.is_empty() => Err(Reason::TooFewRecords),
        _ => (listing.iter().flat_map(|listing| &listing.rows))
            .find_map(|row| row.order_no().map(str::to_owned))
            .ok_or(Reason::Unreachable),
    };
    Ok((list, order_no))
}

/// A changed page is a finding. A login, a challenge or a time-out still ends the walk.
fn unless_changed<T>(outcome: Result<T>) -> Result<Option<T>> {
    match outcome {
        Err(failure)
            if matches!(
                failure.cause(),
                Some(SiteFailure::PageChanged { .. } | SiteFailure::NotFound(_))
            ) =>
        {
            Ok(None)
        }
        outcome => outcome.map(Some),
    }
}

fn was_read<T>(step: &Seen<Option<T>>) -> Seen<bool> {
    step.as_ref().map(Option::is_some).map_err(|reason| *reason)
}

fn reached<T>(step: Seen<Option<T>>) -> Seen<T> {
    step?.ok_or(Reason::Unreachable)
}
