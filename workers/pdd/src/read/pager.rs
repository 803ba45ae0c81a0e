//! A list's pager, and the way from its page to another.

use browser::{Node, Reversible};

use crate::pack::Pack;

pub struct Pager<'a> {
    pub(super) root: Node<'a>,
    pub page: usize,
    numbers: Vec<(usize, Reversible<'a>)>,
    previous: Option<Reversible<'a>>,
    next: Option<Reversible<'a>>,
}

impl<'a> Pager<'a> {
    pub fn read(page: Node<'a>, pack: &Pack) -> Option<Self> {
        let pager = &pack.list.pager;
        let root = page.visible(&pager.root).next_back()?;
        let number = |node: Node<'_>| node.text().parse::<u16>().ok().map(usize::from);
        let numbers = pager.number.find_all(root);
        let is_enabled = |arrow: &Reversible<'_>| !arrow.node().matches(&pager.disabled);
        Some(Self {
            root,
            page: root.visible(&pager.active).find_map(number).unwrap_or(1),
            numbers: numbers.filter_map(|item| Some((number(item.node())?, item))).collect(),
            previous: pager.previous.find(root).filter(is_enabled),
            next: pager.next.find(root).filter(is_enabled),
        })
    }

    /// The highest page that the pager offers.
    pub fn last_page(&self) -> usize {
        self.numbers.last().map_or(self.page, |(number, _)| *number)
    }

    pub fn has_previous(&self) -> bool {
        self.previous.is_some()
    }

    pub fn has_next(&self) -> bool {
        self.next.is_some()
    }

    /// The control that lands nearest to `target`. A number wins over an arrow to the same page.
    pub fn toward(&self, target: usize) -> Option<Reversible<'a>> {
        let arrows = [(self.page.saturating_sub(1), self.previous), (self.page + 1, self.next)];
        let arrows = arrows.into_iter().filter_map(|(page, arrow)| Some((page, arrow?)));
        let ways = self.numbers.iter().copied().chain(arrows);
        let nearer = ways.filter(|(page, _)| page.abs_diff(target) < self.page.abs_diff(target));
        nearer.min_by_key(|(page, _)| page.abs_diff(target)).map(|(_, control)| control)
    }
}
