//! Making a selection through its form, or adding to the one that already has its name.
//!
//! Creating is the one reversible change that a repeat would double, and the index can lag. So a
//! receipt is written before the click, and bars that name until the list is seen, or until a whole
//! index still lacks it after the settling time.

use std::path::PathBuf;

use browser::{Reversible, Snapshot};
use domain::{AccountId, Digest, Failure, Result, Timestamp};
use gate::Record;
use serde::{Deserialize, Serialize};
use tool::Context;

use super::{Index, List, edit, favorites};
use crate::account::screen::{Screen, only, unknown_control};
use crate::codes::{
    COLLECTION_FIELDS_REQUIRED, LIST_AMBIGUOUS, LIST_ATTEMPT_UNRESOLVED, LIST_COMMIT_UNVERIFIED,
    VISIBILITY_UNVERIFIED,
};
use crate::failure::{PageChanged, SiteFailure};
use crate::link::ProductLink;
use crate::lists::read::{Fields, Form, IndexPage, Kind};
use crate::page::Document;
use crate::page::guard::never_final;
use crate::page::read::words;
use crate::plan::older_files;

/// The selection that the caller asked for.
pub struct NewList {
    pub fields: Fields,
    pub cover: Option<PathBuf>,
    pub links: Vec<ProductLink>,
}

pub struct FoundOrCreated {
    pub list: List,
    /// If not, its description and cover are as they were.
    pub is_new: bool,
}

pub async fn find_or_create(screen: &Screen<'_>, wanted: &NewList) -> Result<FoundOrCreated> {
    let (fields, name) = (&wanted.fields, &wanted.fields.name);
    let receipt = Receipt::open(&screen.visit.context, &screen.account, name).await?;
    let mut index = Index::open(screen, Kind::Collection).await?;
    if index.has(name)? {
        let list = enter_listed(screen, &index, fields, &receipt).await?;
        let list = edit::change(screen, list, &wanted.links, &[]).await?;
        return Ok(FoundOrCreated { list, is_new: false });
    }
    receipt.check_settled().await?;

    let members = favorites::add(screen, &wanted.links).await?;
    if !members.is_empty() {
        index = Index::open(screen, Kind::Collection).await?;
    }
    if index.has(name)? {
        return Err(LIST_AMBIGUOUS.because("A list with this name appeared meanwhile."));
    }
    open_form(screen, &index.snapshot).await?;
    let filled = fill_form(screen, fields, wanted.cover.as_ref()).await?;
    send_form(screen, &filled, &receipt).await?;
    let chosen = edit::tick_in_picker(screen, &members, &[]).await?;
    let answer = edit::save_picker(screen, &chosen, Some(&receipt)).await?;

    let index = Index::open(screen, Kind::Collection).await?;
    if !index.has(name)? {
        return Err(SiteFailure::ListNotSaved { said: screen.said(&answer) }.into());
    }
    let list = enter_listed(screen, &index, fields, &receipt).await?;
    if list.skus() != members.into_iter().map(|member| member.sku).collect() {
        return Err(screen.not_shown("just these products in the new list", &answer));
    }
    if fields.has_cover {
        let saved = saved_fields(screen, &list).await?;
        saved.filter(|it| it.has_cover).ok_or_else(|| screen.not_shown("the cover", &answer))?;
    }
    Ok(FoundOrCreated { list, is_new: true })
}

async fn open_form(screen: &Screen<'_>, index: &Snapshot) -> Result<()> {
    let (control, root) = (&screen.visit.pack.lists.form.create, index.root());
    // A list can be named like the button.
    let cards = IndexPage::read(&screen.document(index), Kind::Collection).cards;
    let buttons = control.find_all(root);
    let button = words::only(
        buttons.filter(|it| !cards.iter().any(|(_, drawn)| it.node().contains(drawn.name))),
    );
    screen.press(button.ok_or_else(|| unknown_control(control, root, "a new list"))?).await
}

/// The button may itself create the list, so it has a receipt until the picker shows that it did not finish.
async fn send_form(screen: &Screen<'_>, filled: &Snapshot, receipt: &Receipt<'_>) -> Result<()> {
    let button = only(&screen.visit.pack.lists.form.to_picker, filled.root(), "choosing products")?;
    receipt.write().await?;
    screen.save(button).await?;
    match screen.answer(filled, edit::is_picker_open).await? {
        (Some(()), _) => {}
        (None, page) if screen.has_new_notice(filled, &page) => {
            return Err(LIST_COMMIT_UNVERIFIED
                .because(format!("The form stayed open.{}", screen.said(&page))));
        }
        (None, _) => drop(screen.until("the product picker", edit::is_picker_open).await?),
    }
    receipt.clear().await
}

/// Opens the list that the index now has, which must be as public as was asked for.
async fn enter_listed(
    screen: &Screen<'_>,
    index: &Index,
    wanted: &Fields,
    receipt: &Receipt<'_>,
) -> Result<List> {
    receipt.clear().await?;
    let list = index.enter_whole(screen, &wanted.name).await?;
    let actual = match list.card.is_public {
        Some(is_public) if Some(is_public) == wanted.is_public => return Ok(list),
        Some(true) => "is public",
        Some(false) => "is private",
        None => "does not show whether it is public",
    };
    Err(VISIBILITY_UNVERIFIED.because(format!(
        "«{}» exists and {actual}. Use another name, or ask the owner to change it.",
        wanted.name
    )))
}

impl Fields {
    pub fn read(document: &Document<'_>) -> Option<Self> {
        Some(Form::read(document)?.fields)
    }

    /// Fails unless the form holds what was asked for. A stock picture is no cover, and no harm.
    pub fn check(&self, wanted: &Self) -> Result<()> {
        if self.is_public.is_none() || self.is_public != wanted.is_public {
            return Err(VISIBILITY_UNVERIFIED
                .because("The form does not show the privacy that was asked for."));
        }
        let differences = [
            ("name", self.name != wanted.name),
            ("description", self.description != wanted.description),
            ("cover", wanted.has_cover && !self.has_cover),
        ];
        let first = differences.into_iter().find(|(_, differs)| *differs);
        first.map_or(Ok(()), |(field, _)| Err(unfilled(field)))
    }
}

/// The list's edit form, the one place that states its fields. `None` if it does not open.
pub async fn saved_fields(screen: &Screen<'_>, list: &List) -> Result<Option<Fields>> {
    let pack = &screen.visit.pack.lists.form;
    let Some(id) = words::first_group(&pack.id_in_path, list.url.path()) else { return Ok(None) };
    let url = screen.visit.url(&format!("{}{id}", pack.edit_route))?;
    let is_own =
        |document: &Document<'_>| Fields::read(document).filter(|it| it.name == list.card.name);
    match screen.open(&url, "the list's form", is_own).await {
        Err(failure) if PageChanged::caused(&failure) => Ok(None),
        opened => Ok(Some(opened?.0)),
    }
}

/// Changes what differs in the form on the screen, and gives the page once it holds `wanted`.
pub async fn fill_form(
    screen: &Screen<'_>,
    wanted: &Fields,
    cover: Option<&PathBuf>,
) -> Result<Snapshot> {
    screen.visit.context.report("Filling the list's form");
    let (_, page) = screen.until("the list's form", Fields::read).await?;
    // Hydration would wipe what was typed before it.
    screen.wait_for_handlers(switch(screen, &page)?.node()).await?;
    let (held, page) = screen.until("the list's form", Fields::read).await?;
    let form = Form::read(&screen.document(&page)).ok_or_else(|| unfilled("name"))?;
    if held.name != wanted.name {
        screen.page.fill(never_final(form.name)?, &wanted.name).await?;
    }
    if held.description != wanted.description {
        let field = form.description.ok_or_else(|| unfilled("description"))?;
        screen.page.fill(never_final(field)?, &wanted.description).await?;
    }
    if held.is_public != wanted.is_public {
        screen.press_at_once(switch(screen, &page)?).await?;
    }
    if let Some(file) = cover {
        // With a picture there from the start, ours could not be told from it.
        let field = screen.visit.pack.lists.form.cover.find(page.root());
        let field = field.filter(|_| !held.has_cover).ok_or_else(|| unfilled("cover"))?;
        screen.page.set_files(field, std::slice::from_ref(file)).await?;
    }
    let is_filled = |document: &Document<'_>| Fields::read(document)?.check(wanted).ok();
    let (_, filled) = screen.answer(&page, is_filled).await?;
    Fields::read(&screen.document(&filled)).ok_or_else(|| unfilled("name"))?.check(wanted)?;
    Ok(filled)
}

fn switch<'a>(screen: &'a Screen<'_>, page: &'a Snapshot) -> Result<Reversible<'a>> {
    Form::read(&screen.document(page)).and_then(|form| form.switch).ok_or_else(|| {
        VISIBILITY_UNVERIFIED
            .because("The form has no single switch for privacy, so it was not sent.")
    })
}

fn unfilled(field: &str) -> Failure {
    COLLECTION_FIELDS_REQUIRED
        .because(format!("The form does not hold the {field} as given. Ozon may limit its size."))
}

/// The record that a new selection may have been saved. It is kept by account, not by profile: two
/// profiles can be signed in to one.
pub struct Receipt<'a> {
    context: &'a Context,
    key: String,
    /// When an earlier save was sent, if it had not had its time to show when this was opened.
    unsettled: Option<Timestamp>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SentList {
    pub sent_at: Timestamp,
}

impl Record for SentList {
    const KIND: &str = "ozon-list";
}

impl<'a> Receipt<'a> {
    /// Call it before the index is read.
    pub async fn open(context: &'a Context, account: &AccountId, name: &str) -> Result<Self> {
        older_files::take_in_receipts(context).await?;
        let digest = Digest::of(format!("ozon collection {account} {name}").as_bytes());
        let (gate, key) = (&context.gate, digest.as_str()[..32].to_owned());
        let earlier = gate.records::<SentList>().await?.into_iter().find(|(it, _)| *it == key);
        let unsettled = match earlier {
            Some((_, it)) if !gate.has_settled_since(it.sent_at).await? => Some(it.sent_at),
            _ => None,
        };
        Ok(Self { context, key, unsettled })
    }

    /// Call it when a whole index lacks the name.
    pub async fn check_settled(&self) -> Result<()> {
        let Some(sent_at) = self.unsettled else { return self.clear().await };
        let time = i64::from(self.context.settings.gate.settling_seconds);
        let seconds_left = (time - Timestamp::now().duration_since(sent_at).as_secs()).max(1);
        Err(LIST_ATTEMPT_UNRESOLVED.because(format!(
            "An earlier save of this list may have gone through, and Ozon does not list it yet. \
             Nothing was pressed. If it is still absent in {seconds_left} s, this call will create it."
        )))
    }

    pub async fn write(&self) -> Result<()> {
        self.context.gate.keep(&self.key, SentList { sent_at: Timestamp::now() }).await
    }

    pub async fn clear(&self) -> Result<()> {
        self.context.gate.forget::<SentList>(&self.key).await
    }
}
