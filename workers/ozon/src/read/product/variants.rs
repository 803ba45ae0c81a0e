//! The other colours, sizes and versions of a product.

use browser::Node;
use domain::Money;
use serde_json::Value;
use url::Url;

use super::chosen;
use crate::link::{ProductLink, Sku};
use crate::pack;
use crate::read::document::{list_at, text_at};
use crate::read::{Document, Gaps, price, words};

#[derive(Clone, Debug)]
pub struct VariantGroup {
    pub label: String,
    pub options: Vec<Variant>,
}

#[derive(Clone, Debug)]
pub struct Variant {
    pub label: String,
    /// `None` when the page gives no link, or one that disagrees with the option's SKU.
    pub link: Option<ProductLink>,
    pub is_selected: bool,
    pub is_disabled: bool,
    /// It exists only with another choice in some other group.
    pub changes_others: bool,
    /// Without a label, so not known to be the card price.
    pub displayed: Option<Money>,
}

impl VariantGroup {
    /// From the state, which has sizes that a closed drop-down does not draw; or else from the links.
    pub fn read_all(
        document: &Document<'_>,
        shown: Option<&Sku>,
        origin: &Url,
        gaps: &mut Gaps,
    ) -> Vec<Self> {
        let pack = &document.pack.product.variants;
        let state = document.state(&pack.widget).unwrap_or_default();
        let stated = list_at(&state, &pack.groups);
        let mut groups: Vec<_> =
            stated.iter().filter_map(|group| Self::stated(group, origin, pack)).collect();
        let is_cut = |group: &Value| {
            pack.more_link.is_match(&group.to_string())
                || list_at(group, &pack.options)
                    .iter()
                    .any(|it| text_at(it, &pack.option_label).is_none())
        };
        if groups.len() < stated.len() || stated.iter().any(is_cut) {
            gaps.miss("groups.options");
        }
        if let Some(widget) = document.widget(&pack.widget).filter(|_| groups.is_empty()) {
            gaps.miss("groups.options");
            groups = Self::drawn(widget, shown, origin, pack);
        }
        if groups.iter().flat_map(|group| &group.options).any(|option| option.link.is_none()) {
            gaps.miss("groups.options.sku");
        }
        groups
    }

    fn stated(group: &Value, origin: &Url, pack: &pack::Variants) -> Option<Self> {
        let options = list_at(group, &pack.options).iter().filter_map(|option| {
            let sku = text_at(option, &pack.option_sku).map(|sku| Sku::parse(&sku));
            let link = text_at(option, &pack.option_link);
            let link = link.and_then(|href| ProductLink::in_page(&href, origin));
            let availability = text_at(option, &pack.option_availability);
            let changes_others = availability.as_ref() == Some(&pack.other_combination);
            Some(Variant {
                label: text_at(option, &pack.option_label)?,
                link: link.filter(|link| sku.is_none_or(|sku| sku.as_ref() == Some(link.sku()))),
                is_selected: chosen::is_chosen(option, pack),
                is_disabled: !changes_others && availability.is_some_and(|it| it != pack.in_stock),
                changes_others,
                displayed: text_at(option, &pack.option_price).and_then(|text| price::parse(&text)),
            })
        });
        let label = text_at(group, &pack.group_label)?;
        let label = words::first_group(&pack.group_name, &label)?.to_owned();
        Some(Self { label, options: options.collect() })
    }

    /// A group's links follow its label, which has a colon.
    fn drawn(
        widget: Node<'_>,
        shown: Option<&Sku>,
        origin: &Url,
        pack: &pack::Variants,
    ) -> Vec<Self> {
        let labels: Vec<_> =
            words::runs(widget).into_iter().filter(|(_, run)| run.contains(':')).collect();
        let group = |(_, run): &(Node<'_>, String)| Self {
            label: words::first_group(&pack.group_name, run).unwrap_or(run).to_owned(),
            options: Vec::new(),
        };
        let mut groups: Vec<_> = labels.iter().map(group).collect();
        for anchor in widget.descendants().filter(|node| node.is_visible()) {
            let link = anchor.attr("href").and_then(|href| ProductLink::in_page(href, origin));
            let Some(link) = link else { continue };
            let mut captions =
                std::iter::once(anchor).chain(anchor.descendants()).map(Node::caption);
            let label = captions.find(|caption| !caption.is_empty());
            let place = labels.iter().rposition(|(holder, _)| *holder < anchor);
            if let Some((label, place)) = label.zip(place) {
                groups[place].options.push(Variant {
                    label,
                    is_selected: shown == Some(link.sku()),
                    link: Some(link),
                    is_disabled: anchor.is_disabled(),
                    changes_others: false,
                    displayed: None,
                });
            }
        }
        groups
    }
}
