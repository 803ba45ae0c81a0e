//! What a snapshot from [`crate::Page::deep`] adds: where things lie on the screen, and what frames
//! and shadow roots hold. In any other snapshot nothing floats and nothing has an inside.

use super::{COVERING, FLOATING, HIDDEN, INNER, Node, OUT_OF_SIGHT, PICTURE, Raw};

impl Node<'_> {
    /// Whether a person could see it: drawn, not transparent, and not clipped or moved away.
    pub fn is_seen(self) -> bool {
        self.row().flags & (HIDDEN | OUT_OF_SIGHT) == 0 && !self.is_transparent()
    }

    /// Whether it is fixed to the screen, in front of the page.
    pub fn is_floating(self) -> bool {
        self.row().flags & FLOATING != 0
    }

    /// Whether it floats over the whole screen, as a dialog's mask does.
    pub fn is_covering(self) -> bool {
        self.row().flags & COVERING != 0
    }

    /// Whether it draws a picture larger than an icon, as its content or as its background.
    pub fn is_picture(self) -> bool {
        self.row().flags & PICTURE != 0
    }

    pub fn is_frame(self) -> bool {
        is_frame(self.tag())
    }

    /// The node itself, then the root of each frame and shadow tree in it, however deep. Such a
    /// root's parent is its host.
    pub fn with_inner(self) -> impl Iterator<Item = Self> {
        let rows = &self.snapshot.rows;
        let after = move |row: &super::Row| (row.end < rows.len()).then_some(row.end);
        let roots = std::iter::successors(after(&rows[0]), move |index| after(&rows[*index]));
        let roots = roots.map(move |index| self.at(index));
        std::iter::once(self).chain(roots.filter(move |root| root.ancestors().any(|it| it == self)))
    }
}

impl Raw {
    /// The rows of the frames that are drawn where they can be seen.
    pub(crate) fn frames(&self) -> impl Iterator<Item = usize> {
        self.rows.iter().enumerate().filter_map(|(index, (_, tag, flags, _))| {
            (is_frame(tag) && flags & (HIDDEN | OUT_OF_SIGHT) == 0).then_some(index)
        })
    }

    /// Adds the document of the frame in row `host`.
    pub(crate) fn add_frame(&mut self, host: usize, frame: Self) {
        let offset = self.rows.len();
        for (index, (parent, tag, flags, strings)) in frame.rows.into_iter().enumerate() {
            // A frame's own screen is not the page's.
            let flags = flags & !(FLOATING | COVERING);
            self.rows.push(match index {
                0 => (host, tag, flags | INNER, strings),
                _ => (parent + offset, tag, flags, strings),
            });
        }
    }
}

fn is_frame(tag: &str) -> bool {
    matches!(tag, "iframe" | "frame")
}
