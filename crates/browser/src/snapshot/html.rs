//! A snapshot written out as one HTML file, which gives the same snapshot when it is read again.

use std::fmt::Write;

use html_escape::{encode_double_quoted_attribute, encode_text};

use super::{CHECKED, Node, Snapshot, TRANSPARENT};

const ADDRESS_ATTRIBUTE: &str = "data-saved-from";
/// Pictures keep their addresses for the readers, and the policy stops a browser from loading them.
const PREAMBLE: &str = r#"<meta charset="utf-8"><meta http-equiv="x-dns-prefetch-control" content="off"><meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; form-action 'none'">"#;
const VOID_TAGS: [&str; 13] = [
    "area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source", "track",
    "wbr",
];
/// The tags that may stand in a paragraph without ending it when HTML is parsed.
const PHRASE_TAGS: [&str; 14] = [
    "a", "b", "br", "button", "del", "em", "i", "img", "input", "s", "small", "span", "strong",
    "svg",
];

impl Snapshot {
    /// The page without scripts, frames or anything that loads. It keeps what is drawn and hidden.
    ///
    /// `edit` gives what to write for each text, with its holder, and for each attribute's value,
    /// with its name. The page's own address comes as an attribute of the root.
    pub fn to_html(&self, mut edit: impl FnMut(Node<'_>, Option<&str>, &str) -> String) -> String {
        let mut html = String::from("<!DOCTYPE html>\n");
        let mut open: Vec<(usize, &str)> = Vec::new();
        let mut index = 0;
        loop {
            while let Some((_, tag)) = open.pop_if(|(end, _)| *end <= index) {
                let _ = write!(html, "</{tag}>");
            }
            let Some(row) = self.rows[..self.rows[0].end].get(index) else { return html };
            let node = self.root().at(index);
            index += 1;
            if !node.is_element() {
                html += &encode_text(&edit(node.at(row.parent), None, &row.strings.concat()));
                continue;
            }
            if node.acts_by_itself() {
                index = row.end;
                continue;
            }
            let tag = node.written_tag();
            let _ = write!(html, "<{tag}");
            let address = (node.index == 0).then_some((ADDRESS_ATTRIBUTE, self.url.as_str()));
            for (name, value) in address.into_iter().chain(node.inert_attributes()) {
                let value = edit(node, Some(name), value);
                let _ = write!(html, r#" {name}="{}""#, encode_double_quoted_attribute(&value));
            }
            let checked = if row.flags & CHECKED == 0 { "" } else { " checked" };
            let _ = write!(html, r#" style="{}"{checked}>"#, node.style());
            match tag {
                "html" => html += PREAMBLE,
                // JSON-LD, in which this escape means the same and cannot end the element.
                "script" => html += &edit(node, None, &node.raw_text()).replace('<', r"\u003c"),
                "textarea" => {
                    let value = node.attr("value").unwrap_or_default();
                    html += &encode_text(&edit(node, Some("value"), value));
                }
                _ => {}
            }
            if matches!(tag, "script" | "textarea") {
                index = row.end;
            }
            if !VOID_TAGS.contains(&tag) {
                open.push((row.end, tag));
            }
        }
    }

    /// Takes the address that [`Snapshot::to_html`] wrote, if it wrote this page.
    pub(crate) fn at_saved_address(mut self) -> Self {
        if let Some(url) = self.root().attr(ADDRESS_ATTRIBUTE).and_then(|it| it.parse().ok()) {
            self.url = url;
        }
        self
    }
}

impl<'a> Node<'a> {
    /// What a browser would follow or connect to in spite of the policy.
    fn acts_by_itself(self) -> bool {
        match self.tag() {
            "base" => true,
            "link" => self.attr("rel") != Some("canonical"),
            "meta" => self.attr("http-equiv").or(self.attr("charset")).is_some(),
            _ => false,
        }
    }

    /// A script can nest elements in ways that the parser would undo.
    fn written_tag(self) -> &'a str {
        match self.tag() {
            "p" if self.descendants().any(|inner| !PHRASE_TAGS.contains(&inner.tag())) => "div",
            "plaintext" | "xmp" | "noembed" | "noframes" | "noscript" | "style" | "template" => {
                "div"
            }
            tag if is_plain_name(tag) => tag,
            _ => "span",
        }
    }

    fn inert_attributes(self) -> impl Iterator<Item = (&'a str, &'a str)> {
        let is_frame = matches!(self.tag(), "iframe" | "frame" | "embed" | "object" | "script");
        self.attrs().filter(move |(name, _)| match *name {
            "style" | "checked" | "srcdoc" | "ping" | "nonce" => false,
            "src" | "data" => !is_frame,
            name => is_plain_name(name) && !name.starts_with("on"),
        })
    }

    /// All that a snapshot knows of the page's style sheets.
    fn style(self) -> String {
        let shows_nothing = !self.is_visible() && !self.descendants().any(Node::is_visible);
        let mut style = String::from(match (self.is_block(), shows_nothing) {
            (true, _) => "display:block",
            (false, true) => "display:none",
            (false, false) => "display:inline",
        });
        if self.is_visible() != self.parent().is_none_or(Node::is_visible) {
            style += if self.is_visible() { ";visibility:visible" } else { ";visibility:hidden" };
        }
        if self.row().flags & TRANSPARENT != 0 {
            style += ";opacity:0";
        }
        if let Some([red, green, blue]) = self.icon_colour() {
            let _ = write!(style, ";color:rgb({red},{green},{blue});width:1em;height:1em");
        }
        style
    }
}

fn is_plain_name(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_alphabetic())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_:.".contains(c))
}
