//! Favourites. The heart is a toggle, and is drawn unset before the page knows better, so the
//! favourites page decides whether to press it and whether that worked.

use browser::{Control, Snapshot};
use domain::Result;

use crate::account::read::PageView;
use crate::account::screen::{Loaded, MoreRows, Screen, only};
use crate::codes::NATIVE_UI_INCOMPLETE;
use crate::link::{ProductLink, Sku};
use crate::lists::read::{Member, favorites_count};
use crate::page::Document;

pub struct Favorites {
    pub members: Vec<Member>,
    /// The page's own count.
    pub total: Option<usize>,
    /// Whether they are as many as that, so that a product which is not among them is no favourite.
    pub is_whole: bool,
}

impl Favorites {
    /// Reads from the newest on, until `is_enough` or the end: by scrolling, then by any link onwards.
    pub async fn open(screen: &Screen<'_>, is_enough: impl Fn(&[Member]) -> bool) -> Result<Self> {
        screen.visit.context.report("Reading favourites");
        let route = &screen.visit.pack.lists.favorites.route;
        let (mut members, mut total) = (Vec::new(), None);
        let (mut parts, mut at) = (vec![screen.visit.url(route)?], 0);
        while let Some(url) =
            parts.get(at).filter(|_| at < screen.visit.pack.lists.favorites.max_parts).cloned()
        {
            screen.page.goto(&url).await?;
            let (mut links, mut is_done) = (Vec::new(), false);
            let loading = screen.load(|document| {
                let last = Member::gather(document, "", &mut members);
                total = total.or_else(|| favorites_count(document));
                links = PageView::new(document, &[]).next_parts(route);
                let rest = match MoreRows::up_to(total, members.len()) {
                    _ if is_enough(&members) => MoreRows::Needless,
                    MoreRows::Unknown | MoreRows::Expected if members.is_empty() => {
                        MoreRows::Likely
                    }
                    MoreRows::Expected if last.is_some() && !links.is_empty() => MoreRows::Unknown,
                    rest => rest,
                };
                is_done = rest == MoreRows::Needless;
                Loaded { count: members.len(), last, rest }
            });
            loading.await?;
            for link in links.iter().filter(|_| !is_done).filter_map(|link| url.join(link).ok()) {
                if link.origin() == url.origin() && !parts.contains(&link) {
                    parts.push(link);
                }
            }
            at += 1;
        }
        Ok(Self { is_whole: total == Some(members.len()), total, members })
    }

    async fn with(screen: &Screen<'_>, links: &[ProductLink]) -> Result<Self> {
        let has_all =
            |members: &[Member]| links.iter().all(|link| find(members, link.sku()).is_some());
        Self::open(screen, has_all).await
    }
}

/// Makes each product a favourite, and gives them as the favourites page shows them.
pub async fn add(screen: &Screen<'_>, links: &[ProductLink]) -> Result<Vec<Member>> {
    if links.is_empty() {
        return Ok(Vec::new());
    }
    let pack = &screen.visit.pack.lists.favorites;
    let mut favorites = Favorites::with(screen, links).await?;
    let absent: Vec<_> =
        links.iter().filter(|it| find(&favorites.members, it.sku()).is_none()).collect();
    let mut answer = None;
    for link in absent {
        let mut page = screen.open_product(link).await?;
        if !favorites.is_whole {
            page = shown(screen, &page, &pack.remove).await?;
        }
        if pack.remove.find(page.root()).is_none() {
            screen.save(only(&pack.add, page.root(), "favourites")?).await?;
            let after = shown(screen, &page, &pack.remove).await?;
            let is_refused = pack.remove.find(after.root()).is_none();
            answer = Some(after);
            if is_refused {
                break;
            }
        }
    }
    if answer.is_some() {
        favorites = Favorites::with(screen, links).await?;
    }
    let member = |link: &ProductLink| {
        let what = format!("SKU {} among the favourites", link.sku());
        find(&favorites.members, link.sku()).cloned().ok_or_else(|| match &answer {
            Some(answer) => screen.not_shown(&what, answer),
            None => NATIVE_UI_INCOMPLETE
                .because(format!("Its heart is set, but Ozon does not show {what}.")),
        })
    };
    links.iter().map(member).collect()
}

pub async fn remove(screen: &Screen<'_>, links: &[ProductLink]) -> Result<()> {
    let pack = &screen.visit.pack.lists.favorites;
    let may_remain = |favorites: &Favorites, link: &ProductLink| {
        !favorites.is_whole || find(&favorites.members, link.sku()).is_some()
    };
    let before = Favorites::with(screen, links).await?;
    let present: Vec<_> = links.iter().filter(|link| may_remain(&before, link)).collect();
    let mut answer = None;
    for link in present {
        let page = shown(screen, &screen.open_product(link).await?, &pack.remove).await?;
        screen.save(only(&pack.remove, page.root(), "leaving favourites")?).await?;
        answer = Some(shown(screen, &page, &pack.add).await?);
    }
    let Some(answer) = answer else { return Ok(()) };
    let after = Favorites::open(screen, |_| false).await?;
    let Some(left) = links.iter().find(|link| may_remain(&after, link)) else { return Ok(()) };
    Err(screen.not_shown(&format!("favourites without SKU {}", left.sku()), &answer))
}

fn find<'a>(members: &'a [Member], sku: &Sku) -> Option<&'a Member> {
    members.iter().find(|member| member.sku == *sku)
}

/// The page once the heart has turned into `heart`, or has had its time to.
async fn shown(screen: &Screen<'_>, before: &Snapshot, heart: &Control) -> Result<Snapshot> {
    let has_turned = |document: &Document<'_>| heart.find(document.snapshot.root()).map(drop);
    Ok(screen.answer(before, has_turned).await?.1)
}
