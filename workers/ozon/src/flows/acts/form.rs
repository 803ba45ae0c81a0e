//! From an order to the start of its return or review. A form behind a plain link is read and left
//! blank; one behind a button is planned from the caller's answers.

use browser::{Node, Pattern, Snapshot, Waited};
use domain::{Result, text};
use gate::{Action, Item, OwnerStep};
use media::Upload;
use url::Url;

use super::answers::{self, Answer};
use super::order::{self, Opened};
use super::script::{Stage, Subject, Verdict};
use super::{Act, Goods, Offer, Ready, Route, Start, Stop, Task, read_back, term, walk};
use crate::flows::{Visit, guard};
use crate::link::Sku;
use crate::pack::Pack;
use crate::read::Document;
use crate::read::acts::backdrop::Backdrop;
use crate::read::acts::form::{Form, inputs_under};
use crate::read::acts::opener;
use crate::read::acts::records::Record;
use crate::read::order_page::{Line, Parcel};
use crate::read::words::only;

const BY_HAND: [OwnerStep; 3] = [OwnerStep::OpenForm, OwnerStep::CheckGoods, OwnerStep::FillForm];
const UNSEEN: &str = "The form shows only after a click, which could itself send the request. It is \
                      filled in if these answers fit it, and its other options stay as Ozon sets \
                      them. A step that is not known, or speaks of a charge, is left for the owner.";

pub(super) async fn enter(visit: &Visit, act: &Act, goods: &Goods) -> Result<Ready, Stop> {
    let (action, pack) = (act.action(), &*visit.pack);
    let files = walk::uploads(visit, &goods.media_ids).await?;
    let subject_of = |parcels: &[Parcel], line: Line| Subject {
        goods: order::goods(parcels),
        wanted: vec![line],
        file_names: files
            .iter()
            .filter_map(|it| Some(it.file.file_name()?.to_str()?.into()))
            .collect(),
        ..Subject::default()
    };
    let has_opener = |document: &Document<'_>, parcels: &[Parcel]| {
        let line = order::find(parcels, &goods.title, pack).ok();
        line.is_none_or(|line| opener(document, act, &subject_of(parcels, line)).is_some())
    };
    let Opened { page, mut snapshot, parcels } =
        order::open(visit, act.tab(), &goods.order, has_opener).await?;
    let line = order::has_goods(&parcels).then(|| order::find(&parcels, &goods.title, pack));
    let line = line.transpose()?;
    let mut offer = offer_of(act, goods, line.as_ref(), &snapshot.url)?;
    let records = read_back::records(visit, action).await?;
    note_earlier(&mut offer, action, records.as_deref().unwrap_or_default())?;
    let known = records.map(|records| records.into_iter().map(|record| record.id).collect());

    let mut task = if let Some(line) = line {
        let (subject, backdrop) = (subject_of(&parcels, line), Backdrop::of(&snapshot));
        let mut route = Route {
            start: Start::Button,
            subject,
            backdrop,
            files: files.clone(),
            doubts: Vec::new(),
        };
        match way_in(visit, act, &snapshot, &route.subject) {
            None if is_on_its_way(&parcels, &route.subject, pack) => {
                return Err(Stop::incomplete("form", "This product has not been received yet."));
            }
            None => {
                offer.leave(&BY_HAND, &format!("The order has no known button for a {action}."))
            }
            Some(None) => Task::Steps(Box::new(route)),
            Some(Some(url)) => {
                visit.context.report("Reading the form");
                snapshot = open_form(visit, act, &url, &route.backdrop).await?;
                (offer.url, route.start) = (url, Start::Step);
                read_form(visit, act, &snapshot, route, &mut offer)?
            }
        }
    } else {
        offer.leave(&BY_HAND, "The order's goods could not be read.")
    };
    match &task {
        Task::Steps(route) if known.is_none() => {
            let steps = if matches!(route.start, Start::Step) { &BY_HAND[1..] } else { &BY_HAND };
            task = offer.leave(steps, "The account's own list is not recognised.");
        }
        Task::Steps(route) if route.subject.approved.is_none() => {
            offer.warnings.push(UNSEEN.into());
        }
        _ => {}
    }
    offer.fields.extend(files.iter().map(|Upload { file, digest, .. }| {
        term("file", format!("{}, blake3 {digest}", file.display()))
    }));
    Ok(Ready { offer, page, snapshot, task, known })
}

/// With the caller's answers for fields. Without `line`, the caller's words stand for the product.
fn offer_of(act: &Act, goods: &Goods, line: Option<&Line>, url: &Url) -> Result<Offer, Stop> {
    let quantity = if let Act::Return { quantity, .. } = act { *quantity } else { 1 };
    if let Some(ordered) = line.and_then(|it| it.quantity).filter(|ordered| quantity > *ordered) {
        return Err(Stop::incomplete("quantity", format!("The order holds only {ordered}.")));
    }
    let by_sku = || {
        let sku = Sku::parse(goods.title.trim())?.to_string();
        Some(Item { sku, quantity: Some(quantity), ..Item::default() })
    };
    let item = line.map(|line| order::item(line, quantity)).or_else(by_sku);
    let mut offer = Offer::new(url.clone(), Some(goods.order.clone()), Vec::from_iter(item));
    offer.fields.extend(act.answers(line).into_iter().filter_map(Answer::term));
    if line.is_none() {
        offer.terms.push(term("product, not checked", text::clean(&goods.title)));
    }
    Ok(offer)
}

fn note_earlier(offer: &mut Offer, action: Action, records: &[Record]) -> Result<(), Stop> {
    let is_ours = |sku: &Sku| offer.items.iter().any(|item| item.sku == sku.as_str());
    let earlier: Vec<_> = records.iter().filter(|it| it.skus.iter().any(is_ours)).collect();
    if action == Action::Review && !earlier.is_empty() {
        let reason =
            "This product already has a review from this account, which could be replaced.";
        return Err(Stop::incomplete("productTitle", reason));
    }
    offer.warnings.extend(earlier.iter().map(|record| {
        format!("This product already has a return, {}, perhaps from another order.", record.id)
    }));
    Ok(())
}

fn caption<'p>(act: &Act, Pack { acts, .. }: &'p Pack) -> &'p Pattern {
    if act.action() == Action::Return { &acts.returns.link } else { &acts.own_reviews.link }
}

/// A return's button is the whole order's, and its first step asks for the goods.
pub(super) fn opener<'a>(
    document: &Document<'a>,
    act: &Act,
    subject: &Subject,
) -> Option<Node<'a>> {
    let takes_any = act.action() == Action::Return || subject.goods.len() == 1;
    opener::find(document, caption(act, document.pack), &subject.wanted.first()?.sku, takes_any)
}

/// The opener's address if that only leads to a form, and `Some(None)` if it has to be pressed.
#[expect(clippy::option_option, reason = "it is matched in one place")]
fn way_in(visit: &Visit, act: &Act, snapshot: &Snapshot, subject: &Subject) -> Option<Option<Url>> {
    let document = Document::new(snapshot, &visit.pack);
    let control = opener(&document, act, subject)?;
    let Some(address) = opener::address(&document, control, caption(act, &visit.pack)) else {
        return Some(None);
    };
    let url = snapshot.url.join(&address).ok()?;
    let is_safe = url.origin() == visit.origin().origin()
        && guard::leads_to_form(act.action(), &control.caption(), &url);
    is_safe.then_some(Some(url))
}

fn is_on_its_way(parcels: &[Parcel], subject: &Subject, pack: &Pack) -> bool {
    let holds_it = |parcel: &&Parcel| {
        parcel.lines.iter().any(|line| subject.wanted.iter().any(|it| it.sku == line.sku))
    };
    let mut holders = parcels.iter().filter(|parcel| !parcel.is_cancelled(pack)).filter(holds_it);
    holders.all(|parcel| order::has_known_status(parcel, pack) && !parcel.has_ended(pack))
}

/// The page once it has a known form, or once it has shown other fields for a while.
async fn open_form(visit: &Visit, act: &Act, url: &Url, backdrop: &Backdrop) -> Result<Snapshot> {
    let pack = &visit.pack;
    let has_form = |document: &Document<'_>| {
        only(Form::all(document, backdrop, act.step_caption(pack))).map(drop)
    };
    let is_drawn = |document: &Document<'_>| {
        let search_bar = document.widget(&pack.search.query_widget);
        let mut inputs = inputs_under(document.snapshot.root());
        let has_fields = inputs.any(|input| search_bar.is_none_or(|bar| !bar.contains(input)));
        (has_fields || document.widget(&pack.page.error_widget).is_some()).then_some(())
    };
    let (page, _) = visit.open(act.tab(), url, is_drawn).await?;
    let (Waited::Found((), snapshot) | Waited::GaveUp(snapshot)) =
        visit.wait(&page, pack.page.quiet_time(), has_form).await?;
    Ok(snapshot)
}

/// Puts all that a linked form shows into the plan, if it is the one that takes the answers.
fn read_form(
    visit: &Visit,
    act: &Act,
    snapshot: &Snapshot,
    mut route: Route,
    offer: &mut Offer,
) -> Result<Task, Stop> {
    let (pack, by_hand) = (&*visit.pack, &BY_HAND[1..]);
    let forms = Form::all(&Document::new(snapshot, pack), &route.backdrop, act.step_caption(pack));
    let Some(Form { sheet, .. }) = only(forms) else {
        return Ok(offer.leave(by_hand, "The form is not recognised."));
    };
    route.subject.approved = Some(sheet.clone());
    match route.script(act, pack).judge(&sheet) {
        Ok(Verdict { stage: Stage::Form, fields, .. }) => offer.fields = fields,
        Ok(_) => {
            route.subject.approved = None;
            return Ok(Task::Steps(Box::new(route)));
        }
        // The caller can pick from the choices, so the owner is not disturbed.
        Err(gap) if gap.missing == "reason" && !gap.choices.is_empty() => {
            let reason = format!("{} See availableChoices.", gap.reason);
            return Err(Stop::choose(gap.missing, reason, gap.choices));
        }
        Err(gap) => return Ok(offer.leave(by_hand, &gap.reason)),
    }
    offer.terms.extend(sheet.notes.iter().map(|note| term("form says", note)));
    if sheet.pictures > 0 {
        offer.terms.push(term("form shows", format!("{} pictures already", sheet.pictures)));
    }
    offer.choices = sheet.fields.iter().flat_map(answers::choices).collect();
    Ok(Task::Steps(Box::new(route)))
}
