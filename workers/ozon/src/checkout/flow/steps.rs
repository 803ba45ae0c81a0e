//! Clicking, waiting and reading back in the checkout's tab.

use std::sync::OnceLock;

use browser::{Control, Node, Page, Reversible, Snapshot, Waited};
use domain::Timestamp;
use gate::Halt;
use url::Url;

use crate::checkout::read::{self, Checkout, Contents, Layout};
use crate::page::guard::{never_final, speaks_of_buying};
use crate::page::read::notice;
use crate::page::read::phrase::Phrase;
use crate::page::visit::was_made;
use crate::page::{Document, Visit};
use crate::plan::prepare::Stop;

/// The tab in which a checkout is entered and read.
pub(super) struct CheckoutTab<'a> {
    pub visit: &'a Visit,
    pub page: Page,
    /// The latest, whose controls can be clicked.
    pub snapshot: Snapshot,
    /// Where the flow began. A later address could repeat a change when it is loaded again.
    pub start: Url,
    /// What `snapshot` shows, once that was asked for.
    read: OnceLock<Checkout>,
}

impl<'a> CheckoutTab<'a> {
    pub fn new(visit: &'a Visit, page: Page, snapshot: Snapshot) -> Self {
        Self { visit, page, start: snapshot.url.clone(), snapshot, read: OnceLock::new() }
    }

    pub fn checkout(&self) -> &Checkout {
        self.read.get_or_init(|| Checkout::read(&self.document()))
    }

    pub fn layout(&self) -> Layout<'_> {
        Layout::of(&self.document())
    }

    pub fn final_button(&self) -> Option<Node<'_>> {
        read::final_button(&self.document(), &self.layout(), &self.checkout().total)
    }

    pub async fn reopen(&mut self) -> Result<(), Stop> {
        let was_known = Checkout::is_drawn(&self.document());
        let has_left = !was_known && self.snapshot.url.path() != self.start.path();
        if has_left && read::says_order_is_placed(&self.document()) {
            drop(self.page.show().await);
            let caption = "a control of the checkout".to_owned();
            let halt = Halt { at: Timestamp::now(), caption, orders: Vec::new() };
            return Err(self.visit.context.gate.halt(halt).await.into());
        }
        self.page.goto(&self.start).await?;
        self.until("checkout", |it| (!was_known || Checkout::is_drawn(it)).then_some(())).await
    }

    /// What each parcel lists. `None` when one does not open as we know it.
    pub async fn parcels(&mut self, titles: &[&str]) -> Result<Option<Vec<Contents>>, Stop> {
        let pack = &self.visit.pack.checkout.parcel;
        let mut parcels = Vec::new();
        for index in 0..self.layout().parcels.len() {
            let (before, contents) = match self.open_parcel(index, titles).await {
                Err(Stop::Incomplete(_)) => return Ok(None),
                opened => opened?,
            };
            parcels.push(contents);
            let has_closed =
                |it: &Document<'_>| read::pop_up(it, &pack.details_widget, &before).is_none();
            // Its close button can stand beside its text, in the frame round it.
            let pop_up = read::pop_up(&self.document(), &pack.details_widget, &before);
            let frame = pop_up.map(|it| it.parent().filter(|it| it.tag() != "body").unwrap_or(it));
            match self.click("items", &pack.close, frame).await {
                Ok(()) => self.glance(has_closed).await?,
                Err(Stop::Incomplete(_)) => {}
                Err(failed) => return Err(failed),
            }
            // How the real one closes is not known, and a reload always does it.
            if !has_closed(&self.document()) {
                self.reopen().await?;
            }
        }
        Ok(Some(parcels).filter(|parcels| !parcels.is_empty()))
    }

    /// Opens a parcel's pop-up, and also gives the page as it was before. A pop-up that cannot be read
    /// is closed again.
    pub async fn open_parcel(
        &mut self,
        index: usize,
        titles: &[&str],
    ) -> Result<(Snapshot, Contents), Stop> {
        let pack = &self.visit.pack.checkout.parcel;
        self.glance(|document| Layout::of(document).parcels.len() > index).await?;
        let before = self.snapshot.clone();
        self.click("items", &pack.open, self.layout().parcels.get(index).copied()).await?;
        let read = |document: &Document<'_>| {
            let pop_up = read::pop_up(document, &pack.details_widget, &before)?;
            Some(Contents::read(pop_up, titles, document.pack))
                .filter(|it| *it != Contents::default())
        };
        self.glance(|document| read(document).is_some()).await?;
        let Some(contents) = read(&self.document()) else {
            self.reopen().await?;
            return Err(Stop::unrecognised("items", "The parcel did not show what it holds."));
        };
        Ok((before, contents))
    }

    /// Clicks the control in `part`, which is `None` when the page has no such part.
    pub async fn click(
        &self,
        step: &'static str,
        control: &Control,
        part: Option<Node<'_>>,
    ) -> Result<(), Stop> {
        self.press(step, self.find(step, control, part)?).await
    }

    pub async fn press(&self, step: &'static str, control: Reversible<'_>) -> Result<(), Stop> {
        let control = self.guarded(step, control)?;
        self.wait_for_handlers(control.node()).await?;
        let covered = || Stop::unrecognised(step, format!("The control for {step} is covered."));
        was_made(self.page.click(control).await)?.then_some(()).ok_or_else(covered)
    }

    /// The control, unless it could be final: by its words, or by standing in the summary.
    pub fn guarded<'s>(
        &self,
        step: &'static str,
        control: Reversible<'s>,
    ) -> Result<Reversible<'s>, Stop> {
        let (layout, node) = (self.layout(), control.node());
        let summary = layout.summary.filter(|_| layout.is_checkout());
        let may_be_final = |summary: Node<'_>| {
            summary.contains(node) || node.contains(summary) || speaks_of_buying(&node.caption())
        };
        if summary.is_some_and(may_be_final) {
            let reason = "Nothing that could be the final button is pressed before approval.";
            return Err(Stop::unrecognised(step, reason));
        }
        never_final(control).map_err(|refusal| Stop::unrecognised(step, refusal.message))
    }

    /// Finds a control as the pack describes it, or else by its caption alone.
    pub fn find<'s>(
        &self,
        step: &'static str,
        control: &Control,
        part: Option<Node<'s>>,
    ) -> Result<Reversible<'s>, Stop> {
        let by_caption = |part: Node<'s>| {
            let labelled = part.descendants().filter(|node| node.attr("aria-label").is_some());
            let mut holders = Phrase::all_in(part).into_iter().map(|it| it.holder).chain(labelled);
            // The whole button's caption counts, not only one of its lines.
            let button = &self.visit.pack.after_purchase.button;
            holders.find_map(|holder| control.vouch_for(holder.closest(button).unwrap_or(holder)))
        };
        part.and_then(|part| control.find(part).or_else(|| by_caption(part))).ok_or_else(|| {
            let seen = format!("{:?}", control.captions_seen(self.snapshot.root()));
            let seen = domain::text::cut(&seen, 600);
            let reason = format!("The page has no known control for {step}. It shows: {seen}.");
            Stop::unrecognised(step, reason)
        })
    }

    /// A control that is only words has its handler on a block round them.
    pub async fn wait_for_handlers(&self, node: Node<'_>) -> Result<(), Stop> {
        let button = node.closest(&self.visit.pack.after_purchase.button);
        let listener = button.or_else(|| node.ancestors().take(2).last()).unwrap_or(node);
        Ok(self.page.wait_for_handlers(listener, self.visit.handlers_time()).await?)
    }

    /// Waits a short while for something that need not come.
    pub async fn glance(&mut self, is_there: impl Fn(&Document<'_>) -> bool) -> Result<(), Stop> {
        self.show(self.visit.glance(&self.page, self.visit.handlers_time(), is_there).await?);
        Ok(())
    }

    /// The same, for what the checkout says.
    pub async fn glance_at(&mut self, is_there: impl Fn(&Checkout) -> bool) -> domain::Result<()> {
        let find = |document: &Document<'_>| Some(Checkout::read(document)).filter(&is_there);
        match self.visit.wait(&self.page, self.visit.handlers_time(), find).await? {
            Waited::Found(read, snapshot) => (self.snapshot, self.read) = (snapshot, read.into()),
            Waited::GaveUp(snapshot) => self.show(snapshot),
        }
        Ok(())
    }

    fn show(&mut self, snapshot: Snapshot) {
        (self.snapshot, self.read) = (snapshot, OnceLock::new());
    }

    pub async fn until<T>(
        &mut self,
        step: &'static str,
        find: impl FnMut(&Document<'_>) -> Option<T>,
    ) -> Result<T, Stop> {
        let waited = self.visit.wait(&self.page, self.visit.patience(), find).await?;
        let (found, snapshot) = waited.into_parts();
        self.show(snapshot);
        if let Some(found) = found {
            return Ok(found);
        }
        self.visit.account_on(&self.snapshot).await?;
        let notice = notice::quoted(&self.snapshot, &self.visit.pack.checkout.notice);
        Err(Stop::unrecognised(step, format!("The page did not show the {step}.{notice}")))
    }

    pub fn document(&self) -> Document<'_> {
        Document::new(&self.snapshot, &self.visit.pack)
    }
}
