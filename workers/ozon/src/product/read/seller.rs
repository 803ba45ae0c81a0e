//! Who sells a product.

use browser::Node;
use schemars::JsonSchema;
use serde::Serialize;

use crate::link::real_origin;
use crate::page::read::layout::{Card, Run};
use crate::page::read::words::{self, Name, Rating};
use crate::page::{Document, Gaps};
use crate::product::pack;

/// Between the heading and the name stand at most a button and the initial of a missing logo.
const RUNS_TO_NAME: usize = 4;
/// Between the name and the rating stand at most a motto and some buttons.
const RUNS_TO_RATING: usize = 6;

#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Seller {
    pub name: String,
    /// The page gives only the beginning of the name.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    name_truncated: bool,
    url: Option<String>,
    rating: Option<Rating>,
}

impl Seller {
    /// `notice` is the block of a sold-out product, which has no card.
    pub(super) fn read(
        document: &Document<'_>,
        card: Option<&Card<'_>>,
        notice: Option<Node<'_>>,
        gaps: &mut Gaps,
    ) -> Option<Self> {
        let pack = &document.pack.product.seller;
        let widgets = pack.within.iter().flat_map(|name| document.widgets(name));
        let shown = widgets.chain(notice).find_map(|scope| Self::shown(&Run::under(scope), pack));
        let shown =
            shown.or_else(|| card.and_then(|it| Self::shown(&it.runs[it.title_run..], pack)));
        let (name, url, rating) =
            shown.map_or((None, None, None), |it| (Some(it.name), it.url, it.rating));
        let names: Vec<_> = name.into_iter().chain(document.readings(&pack.name)).collect();
        // A name that is cut short agrees with any longer one that begins as it does.
        let is_outdone = |name: &String| {
            let begins = |start: &str| {
                names.iter().any(|it| {
                    it.starts_with(start) && cut(it).is_none_or(|other| other.len() > start.len())
                })
            };
            cut(name).is_some_and(begins)
        };
        let whole = names.iter().filter(|name| !is_outdone(name)).cloned().map(Name);
        let name = gaps.agreed("seller", whole)?.0;
        let name_truncated = cut(&name).is_some();
        gaps.miss_if("seller.name", name_truncated);
        let urls = document.readings(&pack.url).filter_map(|href| page_at(&href));
        let ratings = document.readings(&pack.rating).filter_map(|text| Rating::parse(&text));
        Some(Self {
            name,
            name_truncated,
            url: gaps.agreed("seller.url", url.into_iter().chain(urls)),
            rating: gaps.agreed("seller.rating", rating.into_iter().chain(ratings)),
        })
    }

    /// The name is a link just after the heading, or stands just before «Перейти».
    fn shown(runs: &[Run<'_>], pack: &pack::Seller) -> Option<Self> {
        let is_heading = |at: &usize| {
            words::parts(&runs[*at].text).first().is_some_and(|it| pack.heading.matches_whole(it))
        };
        (0..runs.len()).filter(is_heading).find_map(|heading| {
            let after = runs[heading + 1..].iter().take(RUNS_TO_NAME + RUNS_TO_RATING);
            let after: Vec<_> = after.flat_map(|run| apart(run, pack)).collect();
            let link = after.first()?.0.closest(&pack.link);
            let mut near = after.iter().take(RUNS_TO_NAME + 1);
            let caption = near.position(|(_, text)| pack.after_name.matches_whole(text));
            let name = if link.is_some() { 0 } else { caption?.checked_sub(1)? };
            // Without a link, only a block that holds just these two ties the name to the caption.
            if let (None, Some(caption)) = (link, caption) {
                let cell = after[name].0.ancestors().find(|it| it.contains(after[caption].0))?;
                let is_crowded = name > 0 && cell.contains(after[name - 1].0);
                if is_crowded
                    && !cell.contains(runs[heading].node)
                    && after[name - 1].1.chars().count() > 1
                    && after[name].0 != after[caption].0
                {
                    return None;
                }
            }
            let rest = &after[name + 1..];
            let labelled = (0..rest.len()).find_map(|at| {
                let text = words::join(rest[at..].iter().take(2).map(|(_, it)| (*it).to_owned()));
                Rating::parse(words::first_group(&pack.rating_label, &text)?)
            });
            let bare = || Rating::parse(after.get(caption? + 1)?.1);
            // A link's hint can have the whole of a name that is cut short.
            let hint = link.and_then(|link| link.attr("title")).map(domain::text::clean);
            let hint =
                hint.filter(|it| cut(after[name].1).is_some_and(|start| it.starts_with(start)));
            Some(Self {
                name: hint.unwrap_or_else(|| after[name].1.to_owned()),
                name_truncated: false,
                url: link.and_then(|link| page_at(link.attr("href")?)),
                rating: labelled.or_else(bare),
            })
        })
    }
}

/// A run, with «Перейти» apart from a name that it follows.
fn apart<'r>(run: &'r Run<'r>, pack: &pack::Seller) -> Vec<(Node<'r>, &'r str)> {
    let caption = pack.after_name.find(&run.text).filter(|it| it.end() == run.text.len());
    let (name, caption) = run.text.split_at(caption.map_or(0, |it| it.start()));
    let texts = [name.trim_end_matches([' ', '•', '·']), caption].into_iter();
    texts.filter(|text| !text.is_empty()).map(|text| (run.node, text)).collect()
}

/// What is left of a name that ends in an ellipsis.
fn cut(name: &str) -> Option<&str> {
    name.strip_suffix("...").or_else(|| name.strip_suffix('…')).map(str::trim_end)
}

/// The seller's page, without tracking.
fn page_at(href: &str) -> Option<String> {
    let mut url = real_origin().join(href).ok().filter(|url| url.scheme().starts_with("http"))?;
    url.set_query(None);
    url.set_fragment(None);
    Some(url.into())
}
