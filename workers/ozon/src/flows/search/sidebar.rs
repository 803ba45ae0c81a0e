//! The clicks in the sidebar, which reach the options that the page's state leaves out.

use std::time::Duration;

use browser::{Node, Snapshot, Waited};
use domain::Result;

use super::results::{self, Results};
use crate::flows::Visit;
use crate::flows::click::was_made;
use crate::flows::guard::never_final;
use crate::read::Document;
use crate::read::search::{Choice, Group, Kind, is_same_label};

/// The filters of the page that the site itself picks for these words, which has the category's own.
pub async fn survey(visit: &Visit, words: &str, expand: bool) -> Result<Results> {
    let start = results::start(visit, &visit.pack.routes.search_in_category, words)?;
    let mut results = Results::open_unfiltered(visit, start, |url| url).await?;
    let pack = &visit.pack.search.sidebar;
    let is_listed = |group: &&Group| group.is_cut && group.kind != Kind::Category;
    let cut = results.listing.sidebar.useful().filter(is_listed).map(|group| group.key.clone());
    let cut: Vec<_> = cut.take(if expand { pack.max_expansions } else { 0 }).collect();
    for key in cut {
        let list = List { visit, results: &results, key: &key };
        let Some(snapshot) = list.expand().await? else { continue };
        let document = Document::new(&snapshot, &visit.pack);
        let Some(block) = results.listing.sidebar.block(&document, &key) else { continue };
        let mut groups = results.listing.sidebar.groups.iter_mut();
        let Some(group) = groups.find(|group| group.key == key) else { continue };
        for (_, label) in Group::drawn(block, pack) {
            if group.option(&label).is_none() {
                group.options.push(Choice { key: String::new(), label, is_selected: false });
            }
        }
        // A list with a search field of its own can hold more than it draws.
        group.is_cut = pack.find_field.find(block).is_some();
    }
    Ok(results)
}

/// Learns an option's key by choosing it and loading the page that results. The tab is left there.
pub async fn hidden_option(
    visit: &Visit,
    results: &Results,
    key: &str,
    label: &str,
) -> Result<Option<Choice>> {
    let (list, pack) = (List { visit, results, key }, &visit.pack.search.sidebar);
    let Some(mut snapshot) = list.expand().await? else { return Ok(None) };
    let is_listed = |block: Node<'_>| holder(block, label, pack).is_some();
    let lacking = list.block(&snapshot).filter(|block| !is_listed(*block));
    if let Some(field) = lacking.and_then(|block| pack.find_field.find(block)) {
        if !was_made(results.page.fill(never_final(field)?, label).await)? {
            return Ok(None);
        }
        let Some(narrowed) = list.until(is_listed).await? else { return Ok(None) };
        snapshot = narrowed;
    }
    let option = list.block(&snapshot).and_then(|block| {
        let holder = holder(block, label, pack)?;
        pack.option.find_all(block).find(|option| option.node() == holder)
    });
    let Some(option) = option else { return Ok(None) };
    if !was_made(results.page.click(never_final(option)?).await)? {
        return Ok(None);
    }
    let moved = |document: &Document<'_>| {
        let url = &document.snapshot.url;
        results::linked(visit, url.as_str()).filter(|_| *url != snapshot.url)
    };
    let Waited::Found(url, _) = visit.wait(&results.page, list.patience(), moved).await? else {
        return Ok(None);
    };
    let chosen = Results::open(visit, &url).await?.listing.sidebar;
    Ok(chosen.with_key(key).and_then(|group| group.option(label)).cloned())
}

fn holder<'a>(block: Node<'a>, label: &str, pack: &crate::pack::Sidebar) -> Option<Node<'a>> {
    let mut drawn = Group::drawn(block, pack).into_iter();
    drawn.find(|(_, text)| is_same_label(text, label)).map(|(holder, _)| holder)
}

/// One group's options in the open page.
struct List<'a> {
    visit: &'a Visit,
    results: &'a Results,
    key: &'a str,
}

impl List<'_> {
    /// The page once «Посмотреть все» has drawn more labels. Colours have none, so they are left.
    async fn expand(&self) -> Result<Option<Snapshot>> {
        let (page, pack) = (&self.results.page, &self.visit.pack.search.sidebar);
        let snapshot = page.snapshot().await?;
        let Some(block) = self.block(&snapshot) else { return Ok(None) };
        let count = Group::drawn(block, pack).len();
        let Some(button) = pack.show_all.find(block).filter(|_| count > 0) else { return Ok(None) };
        page.wait_for_handlers(button.node(), self.patience() / 2).await?;
        if !was_made(page.click(never_final(button)?).await)? {
            return Ok(None);
        }
        self.until(|block| Group::drawn(block, pack).len() > count).await
    }

    async fn until(&self, holds: impl Fn(Node<'_>) -> bool) -> Result<Option<Snapshot>> {
        let look = |document: &Document<'_>| {
            holds(self.results.listing.sidebar.block(document, self.key)?).then_some(())
        };
        Ok(match self.visit.wait(&self.results.page, self.patience(), look).await? {
            Waited::Found((), snapshot) => Some(snapshot),
            Waited::GaveUp(_) => None,
        })
    }

    fn block<'s>(&'s self, snapshot: &'s Snapshot) -> Option<Node<'s>> {
        self.results.listing.sidebar.block(&Document::new(snapshot, &self.visit.pack), self.key)
    }

    fn patience(&self) -> Duration {
        self.visit.pack.page.quiet_time()
    }
}
