//! Cells found by the text of their column's header.

use browser::{Node, Pattern};

pub struct Columns(Vec<String>);

impl Columns {
    pub fn new<'a>(headers: impl Iterator<Item = Node<'a>>) -> Self {
        Self(headers.map(Node::text).collect())
    }

    pub fn has(&self, header: &Pattern) -> bool {
        self.0.iter().any(|text| header.matches_whole(text))
    }

    /// A row may lack the cells of blank headers. If it fits neither way, no cell is trusted.
    pub fn cell<'a>(&self, cells: &[Node<'a>], header: &Pattern) -> Option<Node<'a>> {
        let keeps_blanks = cells.len() == self.0.len();
        let headers: Vec<_> =
            self.0.iter().filter(|text| keeps_blanks || !text.is_empty()).collect();
        let index = headers.iter().position(|text| header.matches_whole(text))?;
        (headers.len() == cells.len()).then(|| cells[index])
    }

    pub fn text(&self, cells: &[Node<'_>], header: &Pattern) -> Option<String> {
        self.cell(cells, header).map(Node::text)
    }
}

/// Every drawn table row with its cells, and the columns of the first row that has `header`.
/// Header and body may be separate tables, so only the rows after the header are given.
pub fn rows_under<'a>(
    scope: Node<'a>,
    header: &Pattern,
) -> Option<(Columns, impl Iterator<Item = (Node<'a>, Vec<Node<'a>>)> + use<'a>)> {
    let rows = scope.descendants().filter(|node| node.tag() == "tr" && node.is_visible());
    let mut rows = rows.map(|row| {
        let cells: Vec<_> = row.children().filter(|cell| cell.is_visible()).collect();
        (row, cells)
    });
    let mut candidates = rows.by_ref().map(|(_, cells)| Columns::new(cells.into_iter()));
    let columns = candidates.find(|columns| columns.has(header))?;
    Some((columns, rows))
}
