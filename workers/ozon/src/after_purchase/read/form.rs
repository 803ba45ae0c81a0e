//! One step of a return, a review or a cancellation. No capture of one exists, so it is read by the
//! meaning of its markup alone.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use browser::{Node, Pattern, Selector};
use domain::text;
use itertools::Itertools;

use super::{Backdrop, phrases};
use crate::after_purchase::pack::ActForm;
use crate::link::Sku;
use crate::page::Document;
use crate::page::read::words::{only, row_among, row_of};
use crate::page::read::{inwards, linked_sku, skus_under};

/// Whatever takes a person's input. These are HTML's names, not Ozon's, so no pack holds them.
static INPUTS: LazyLock<Selector> = LazyLock::new(|| {
    r#"input:not([type="hidden"], [type="submit"], [type="button"]), textarea, select, iframe,
       [contenteditable], [role="radio"], [role="checkbox"], [role="switch"], [role="textbox"],
       [role="combobox"], [role="listbox"], [role="slider"], [role="spinbutton"], [aria-checked]"#
        .parse()
        .expect("the selector is valid")
});

/// Fewer blocks in a row are not taken for a list of options.
const FEWEST_OPTIONS: usize = 3;

/// A form and where its parts are in the page.
pub struct Form<'a> {
    pub content: FormContent,
    /// What to press for each field: one node, or one for each option.
    pub targets: Vec<Vec<Node<'a>>>,
    pub button: Node<'a>,
}

/// All that a form shows.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct FormContent {
    pub fields: Vec<Field>,
    pub button: String,
    /// Its text outside the fields, such as a fee or the goods' title.
    pub notes: Vec<String>,
    pub skus: BTreeSet<Sku>,
    /// Those that are not links to goods, so perhaps attached files.
    pub pictures: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Field {
    pub label: String,
    pub is_required: bool,
    pub input: Input,
    /// The goods that a tick's row links to.
    pub skus: BTreeSet<Sku>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Input {
    /// `max_length` counts UTF-16 units, as a browser does.
    Text {
        value: String,
        max_length: Option<usize>,
        is_multiline: bool,
        is_locked: bool,
    },
    Choice {
        options: Vec<String>,
        chosen: Option<usize>,
    },
    Tick(bool),
    Files {
        takes_many: bool,
    },
    /// A snapshot does not show what it holds.
    Unreadable,
}

impl Field {
    pub fn new(label: String, is_required: bool, input: Input) -> Self {
        Self { label, is_required, input, skus: BTreeSet::new() }
    }
}

impl<'a> Form<'a> {
    /// A form for each button with this caption that is not the backdrop's own.
    pub fn all(document: &Document<'a>, backdrop: &Backdrop, caption: &Pattern) -> Vec<Self> {
        let container = &document.pack.after_purchase.form.container;
        let buttons = || super::buttons(document, caption);
        let marked: Vec<_> = buttons().filter_map(|button| button.closest(container)).collect();
        let read = |button| {
            let root = backdrop.step_around(document.snapshot, button, container, &marked)?;
            Some(Self::read(document, root, button))
        };
        buttons().filter_map(read).collect()
    }

    fn read(document: &Document<'a>, root: Node<'a>, button: Node<'a>) -> Self {
        let (landmarks, pack) = (&document.pack.after_purchase, &document.pack.after_purchase.form);
        let mut reader = Reader { root, button, pack, captions: Vec::new() };
        let (fields, targets) = reader.fields().into_iter().unzip();
        let is_note = |holder: Node<'_>| {
            holder.tag() != "textarea"
                && holder.closest(&landmarks.button).is_none()
                && !reader.captions.iter().any(|caption| caption.contains(holder))
        };
        let runs = phrases(root).into_iter().filter(|(holder, _)| is_note(*holder));
        let is_picture = |node: &Node<'_>| {
            node.tag() == "img"
                && node.is_visible()
                && node.ancestors().all(|above| linked_sku(above).is_none())
        };
        let content = FormContent {
            fields,
            button: button.caption(),
            notes: runs.map(|(_, run)| run).filter(|it| !pack.counter.matches_whole(it)).collect(),
            skus: skus_under(root),
            pictures: root.descendants().filter(is_picture).count(),
        };
        Self { content, targets, button }
    }
}

/// A tick or a file field is often hidden behind a drawn stand-in, so its parent's look counts.
pub fn inputs_under(block: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    block.select(&INPUTS).filter(|node| {
        let has_stand_in = matches!(node.attr("type"), Some("radio" | "checkbox" | "file"));
        let is_drawn =
            node.is_visible() || (has_stand_in && node.parent().is_some_and(Node::is_visible));
        // The inner one is the field.
        is_drawn && node.select(&INPUTS).next().is_none()
    })
}

struct Reader<'a, 'p> {
    root: Node<'a>,
    button: Node<'a>,
    pack: &'p ActForm,
    /// The nodes whose text has gone into a label.
    captions: Vec<Node<'a>>,
}

impl<'a> Reader<'a, '_> {
    fn fields(&mut self) -> Vec<(Field, Vec<Node<'a>>)> {
        let inputs: Vec<_> = inputs_under(self.root).collect();
        let mut fields = Vec::new();
        for node in &inputs {
            let group: Vec<_> =
                inputs.iter().copied().filter(|it| are_alternatives(*node, *it)).collect();
            if kind(*node) != "radio" {
                fields.push(self.single(*node, &inputs));
            } else if group.first() == Some(node) {
                fields.push(self.choice(*node, &group));
            }
        }
        if !inputs.iter().any(|node| kind(*node) == "radio") {
            fields.extend(self.drawn_reasons());
        }
        fields
    }

    fn single(&mut self, node: Node<'a>, inputs: &[Node<'a>]) -> (Field, Vec<Node<'a>>) {
        let mut field = Field::new(self.label(node), is_required(node), input(node));
        let mut target = node;
        if matches!(field.input, Input::Tick(_)) {
            let ticks = inputs.iter().filter(|it| **it != node && kind(**it) != "text");
            let others: Vec<_> = ticks.copied().chain([self.button]).collect();
            let row = row_of(node, self.root, &others);
            field.skus = skus_under(row);
            if field.label.is_empty() {
                field.label = row.text();
            }
            // A hidden input is pressed through what is drawn for it.
            if !node.is_visible() || node.is_transparent() {
                target = self.label_node(node).or(node.parent()).unwrap_or(node);
            }
        } else if field.label.is_empty() {
            field.label = self.text_before(node);
        }
        (field, vec![target])
    }

    fn choice(&mut self, first: Node<'a>, radios: &[Node<'a>]) -> (Field, Vec<Node<'a>>) {
        let named = group_of(first).map(|group| {
            let legend = group.children().find(|child| child.tag() == "legend");
            self.title(legend, group)
        });
        let named = named.filter(|label| !label.is_empty());
        let offered = || radios.iter().copied().filter(|it| it.is_checked() || !it.is_disabled());
        let (mut options, mut targets) = (Vec::new(), Vec::new());
        for radio in offered() {
            let mut option = (self.label(radio), self.label_node(radio).unwrap_or(radio));
            if option.0.is_empty() {
                let row = row_among(radio, self.root, radios);
                option = (self.title(Some(row), radio), row);
            }
            options.push(option.0);
            targets.push(option.1);
        }
        let label = named.unwrap_or_else(|| self.text_before(*targets.first().unwrap_or(&first)));
        let input = Input::Choice { options, chosen: offered().position(Node::is_checked) };
        (Field::new(label, true, input), targets)
    }

    /// Like blocks under a question about the reason. The chosen one alone looks different.
    fn drawn_reasons(&mut self) -> Option<(Field, Vec<Node<'a>>)> {
        let options_in = |list: Node<'a>| {
            let rows: Vec<_> = list.children().filter(|row| !row.text().is_empty()).collect();
            let is_option = |row: &Node<'a>| {
                row.tag() == rows[0].tag()
                    && phrases(*row).len() == 1
                    && row.select(&INPUTS).next().is_none()
            };
            let is_list = rows.len() >= FEWEST_OPTIONS && rows.iter().all(is_option);
            let label = (is_list && !list.contains(self.button)).then(|| self.text_before(list))?;
            self.pack.labels.reason.is_match(&label).then_some((label, rows))
        };
        let (label, rows) = only(self.root.descendants().filter_map(options_in))?;
        let look = |row: &Node<'a>| -> Vec<_> {
            let marks = inwards(*row).map(|part| (part.attr("class"), part.icon_colour()));
            marks.filter(|mark| *mark != (None, None)).collect()
        };
        let looks: Vec<_> = rows.iter().map(look).collect();
        let is_odd = |at: &usize| looks.iter().filter(|it| **it == looks[*at]).count() == 1;
        let options = rows.iter().map(|row| row.text()).collect();
        let input = Input::Choice { options, chosen: only((0..rows.len()).filter(is_odd)) };
        self.captions.extend(&rows);
        Some((Field::new(label, true, input), rows))
    }

    fn text_before(&self, node: Node<'a>) -> String {
        let is_before = |holder: Node<'a>| holder < node && !holder.contains(node);
        let last = phrases(self.root).into_iter().rfind(|(holder, _)| is_before(*holder));
        last.map(|(_, text)| text).unwrap_or_default()
    }

    fn label(&mut self, field: Node<'a>) -> String {
        let holds_its_own = matches!(kind(field), "radio" | "checkbox" | "switch");
        self.title(self.label_node(field).or(holds_its_own.then_some(field)), field)
    }

    fn label_node(&self, field: Node<'a>) -> Option<Node<'a>> {
        let is_label = |node: &Node<'_>| node.tag() == "label";
        field.ancestors().find(is_label).or_else(|| {
            let id = field.attr("id")?;
            self.root.descendants().filter(is_label).find(|label| label.attr("for") == Some(id))
        })
    }

    /// The text of `caption`, or else what the attributes of `owner` call it.
    fn title(&mut self, caption: Option<Node<'a>>, owner: Node<'a>) -> String {
        let caption = caption.or_else(|| {
            let id = owner.attr("aria-labelledby")?;
            self.root.descendants().find(|node| node.attr("id") == Some(id))
        });
        self.captions.extend(caption);
        let runs = caption.into_iter().flat_map(phrases).filter(|(holder, run)| {
            let is_count = kind(owner) != "radio" && self.pack.counter.matches_whole(run);
            holder.tag() != "textarea" && !is_count
        });
        let drawn = runs.map(|(_, run)| run).join(" ");
        let named = ["aria-label", "title", "placeholder"].map(|name| owner.attr(name));
        let mut titles = std::iter::once(drawn).chain(named.into_iter().flatten().map(text::clean));
        titles.find(|title| !title.is_empty()).unwrap_or_default()
    }
}

fn kind(node: Node<'_>) -> &str {
    match node.tag() {
        "input" => node.attr("type").unwrap_or("text"),
        "textarea" => "text",
        _ => node.attr("role").unwrap_or_else(|| {
            let has_state = |it: &Node<'_>| it.attr("aria-checked").is_some();
            let alike = node.parent().into_iter().flat_map(Node::children).filter(has_state);
            match (has_state(&node), alike.count()) {
                (false, _) => "",
                (true, 1) => "checkbox",
                (true, _) => "radio",
            }
        }),
    }
}

fn input(node: Node<'_>) -> Input {
    match kind(node) {
        "text" | "number" | "tel" | "email" if node.attr("role") != Some("combobox") => {
            Input::Text {
                value: node.attr("value").unwrap_or_default().to_owned(),
                max_length: node.attr("maxlength").and_then(|length| length.parse().ok()),
                is_multiline: node.tag() == "textarea",
                is_locked: node.is_disabled() || node.attr("readonly").is_some(),
            }
        }
        "checkbox" | "switch" => Input::Tick(node.is_checked()),
        "file" => Input::Files { takes_many: node.attr("multiple").is_some() },
        _ => Input::Unreadable,
    }
}

fn is_required(node: Node<'_>) -> bool {
    node.attr("required").is_some() || node.attr("aria-required") == Some("true")
}

fn group_of(radio: Node<'_>) -> Option<Node<'_>> {
    let is_marked = |it: &Node<'_>| it.tag() == "fieldset" || it.attr("role") == Some("radiogroup");
    let has_another = |block: &Node<'_>| block.select(&INPUTS).nth(1).is_some();
    radio.ancestors().find(is_marked).or_else(|| radio.ancestors().find(has_another))
}

fn are_alternatives<'a>(one: Node<'a>, other: Node<'a>) -> bool {
    kind(other) == "radio"
        && one.attr("name") == other.attr("name")
        && group_of(one) == group_of(other)
}
