//! One tab on a feed: scrolling until rows come, choosing scope and order, and unfolding entries.

use std::marker::PhantomData;
use std::time::Duration;

use browser::{Page, Reversible, Snapshot};
use domain::Result;
use tokio::time::Instant;

use super::{Address, Request};
use crate::link::{ProductLink, Sku};
use crate::page::guard::never_final;
use crate::page::visit::was_made;
use crate::page::{Document, MAIN_TAB, Visit};
use crate::product;
use crate::product::read::Product;
use crate::reviews::read::{self, Entry, Listing, Refusal, Sort};

const SCROLL_GAP: Duration = Duration::from_millis(100);
/// The scope takes one click, and the order up to two.
const MAX_STEERING_CLICKS: usize = 3;
/// After this many clicks that showed nothing, the rest of a call's entries stay folded.
const MAX_IDLE_CLICKS: usize = 2;

pub struct Tab<'a, T> {
    pub visit: &'a Visit,
    pub request: &'a Request,
    page: Page,
    /// The latest, whose controls can be clicked.
    snapshot: Snapshot,
    /// With its slug, once the site has given that.
    product: ProductLink,
    has_handlers: bool,
    clicks: usize,
    idle_clicks: usize,
    entry: PhantomData<T>,
}

impl<'a, T: Entry> Tab<'a, T> {
    /// Returns when the feed is there, or will not come.
    pub async fn open(visit: &'a Visit, request: &'a Request, address: &Address) -> Result<Self> {
        let (page, snapshot) = Self::load(visit, &request.link, address).await?;
        let mut tab = Self {
            visit,
            request,
            page,
            snapshot,
            product: request.link.clone(),
            has_handlers: false,
            clicks: 0,
            idle_clicks: 0,
            entry: PhantomData,
        };
        tab.settle(address).await?;
        Ok(tab)
    }

    /// As [`Tab::open`], for another page.
    pub async fn turn_to(&mut self, address: &Address) -> Result<()> {
        (self.page, self.snapshot) = Self::load(self.visit, &self.product, address).await?;
        self.has_handlers = false;
        self.settle(address).await
    }

    pub fn document(&self) -> Document<'_> {
        Document::new(&self.snapshot, &self.visit.pack)
    }

    pub fn listing(&self) -> Option<Listing<T>> {
        T::listing(&self.document())
    }

    /// Whether this call has clicked as often as one may.
    pub fn is_spent(&self) -> bool {
        self.clicks >= self.visit.pack.feeds.max_clicks
    }

    async fn load(
        visit: &Visit,
        product: &ProductLink,
        address: &Address,
    ) -> Result<(Page, Snapshot)> {
        let is_drawn = |it: &Document<'_>| {
            let is_drawn = if address.is_card() { Product::is_drawn(it) } else { it.has_widgets() };
            is_drawn || T::listing(it).is_some()
        };
        visit.open_drawn(MAIN_TAB, &address.under(product.url()), is_drawn).await
    }

    async fn settle(&mut self, address: &Address) -> Result<()> {
        let listing = self.listing();
        self.check_product(address, listing.as_ref()).await?;
        if listing.is_none() {
            let pack = &self.visit.pack;
            let dead_ends = [&pack.page.error_widget, &pack.product.sold_out.widget];
            if dead_ends.iter().any(|name| self.document().widget(name).is_some()) {
                return Ok(());
            }
            self.show_more(0).await?;
        }
        self.steer().await
    }

    /// Scrolls, or presses the feed's button, until there are more than `shown` entries.
    pub async fn show_more(&mut self, shown: usize) -> Result<bool> {
        let (pack, place) = (&self.visit.pack, T::place(&self.visit.pack));
        let [quiet_time, lazy_time] =
            [pack.page.quiet_ms, pack.page.lazy_ms].map(|ms| Duration::from_millis(ms.into()));
        let button = if shown == 0 { place.open.as_ref() } else { Some(&place.more) };
        let (mut button, started, mut moved_at) = (button, Instant::now(), Instant::now());
        let last_row = read::rows(&self.document(), place).last().map(|row| row.card);
        if let Some(row) = last_row {
            // A row that has just been redrawn only costs more scrolling.
            drop(self.page.scroll_to(row).await);
        }
        loop {
            if let Some(found) = button.and_then(|button| button.find(self.snapshot.root())) {
                self.press(found).await?;
                (button, moved_at) = (None, Instant::now());
            } else if self.page.scroll_down().await? {
                moved_at = Instant::now();
            }
            tokio::time::sleep(SCROLL_GAP).await;
            // Judged before the snapshot, so that a slow machine still gets a look after the wait.
            let is_last_look = moved_at.elapsed() > quiet_time || started.elapsed() > lazy_time;
            self.until(self.visit.patience(), |_| Some(())).await?;
            let has_grown =
                |it: Listing<T>| it.items.len() > shown || (shown == 0 && it.total == Some(0));
            if self.listing().is_some_and(has_grown) {
                return Ok(true);
            }
            if is_last_look {
                return Ok(false);
            }
        }
    }

    /// The entry with its whole text and all its replies, as far as the page gives them.
    pub async fn unfold(&mut self, mut entry: T) -> Result<T> {
        let last_click = self.clicks + self.visit.pack.feeds.max_clicks;
        while self.idle_clicks < MAX_IDLE_CLICKS && self.clicks < last_click {
            let Some(fold) = entry.fold(&self.document()) else { break };
            self.press(fold).await?;
            (self.clicks, self.has_handlers) = (self.clicks + 1, true);
            let unfolded = |document: &Document<'_>| {
                let mut items = T::listing(document)?.items.into_iter();
                items.find(|it| it.key() == entry.key()).filter(|it| it.shows_more_than(&entry))
            };
            let Some(unfolded) = self.until(self.click_time(), unfolded).await? else {
                self.idle_clicks += 1;
                break;
            };
            entry = unfolded;
        }
        Ok(entry)
    }

    /// Presses the switches of a drawn feed that has ignored its address.
    async fn steer(&mut self) -> Result<()> {
        let keys = |listing: &Listing<T>| -> Vec<String> {
            listing.items.iter().map(|item| item.key().to_owned()).collect()
        };
        for _ in 0..MAX_STEERING_CLICKS {
            let Some(listing) = self.listing().filter(|it| !it.is_embedded) else { break };
            let Some(switch) = self.switch(&listing) else { break };
            self.press(switch).await?;
            self.has_handlers = true;
            // A switch moves before its rows do. If the same rows are right, this waits in vain.
            let before = keys(&listing);
            let has_redrawn =
                |document: &Document<'_>| (keys(&T::listing(document)?) != before).then_some(());
            self.until(self.click_time(), has_redrawn).await?;
            if self.listing().is_none() {
                self.show_more(0).await?;
            }
        }
        Ok(())
    }

    fn switch(&self, listing: &Listing<T>) -> Option<Reversible<'_>> {
        let (pack, root) = (&*self.visit.pack, self.snapshot.root());
        let (choice, view) = self.request.choice.zip(listing.view.as_ref())?;
        match self.request.check(listing).err()? {
            Refusal::Scope(_) => {
                let is_chosen =
                    view.chosen_scope().is_some_and(|it| it.meaning == Some(choice.scope));
                let label = &choice.scope.option(pack).label;
                let mut chips = pack.feeds.reviews.scope.choose.find_all(root);
                chips.find(|chip| !is_chosen && label.matches_whole(&chip.node().caption()))
            }
            Refusal::Sort => {
                // One control stands for both orders by rating, and flips.
                let leads_there = |sort: Sort| {
                    sort == choice.sort || (sort.is_by_rating() && choice.sort.is_by_rating())
                };
                let is_chosen =
                    view.chosen_sort().is_some_and(|it| it.meaning == Some(choice.sort));
                pack.feeds.reviews.sort.choose.find_all(root).find(|control| {
                    !is_chosen
                        && Sort::labelled(&control.node().caption(), pack).is_some_and(leads_there)
                })
            }
        }
    }

    async fn check_product(
        &mut self,
        address: &Address,
        listing: Option<&Listing<T>>,
    ) -> Result<()> {
        let landed = ProductLink::in_page(self.snapshot.url.as_str(), self.visit.origin());
        let mut named: Vec<Sku> = landed.iter().map(|link| link.sku().clone()).collect();
        named.extend(listing.and_then(|it| it.view.as_ref()?.sku.clone()));
        if address.is_card() && listing.is_none_or(|it| !it.items.is_empty()) {
            named.extend(product::flow::read(self.visit, &self.page, &self.snapshot).await?.sku);
        }
        named.iter().try_for_each(|shown| self.product.expect(Some(shown)))?;
        if let Some(landed) = landed {
            self.product = landed;
        }
        Ok(())
    }

    /// A control that has moved or is covered is left alone; the reply then names what is missing.
    async fn press(&self, control: Reversible<'_>) -> Result<()> {
        if !self.has_handlers {
            self.page.wait_for_handlers(control.node(), self.click_time()).await?;
        }
        was_made(self.page.click(never_final(control)?).await).map(drop)
    }

    async fn until<F>(
        &mut self,
        patience: Duration,
        find: impl FnMut(&Document<'_>) -> Option<F>,
    ) -> Result<Option<F>> {
        let found;
        (found, self.snapshot) = self.visit.wait(&self.page, patience, find).await?.into_parts();
        Ok(found)
    }

    fn click_time(&self) -> Duration {
        Duration::from_millis(self.visit.pack.feeds.click_ms.into())
    }
}
