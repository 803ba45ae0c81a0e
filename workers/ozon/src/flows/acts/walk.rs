//! Going through an act's steps, which needs the attempt's permit. Each step is judged afresh after
//! every entry, and whatever the script does not know ends the walk with the page as it is.

use std::time::Duration;

use browser::{FileInput, Node, Page, Reversible, Snapshot, Waited, Writes};
use domain::{Failure, Result};
use gate::driver::WAITS_BEFORE_LOOKS;
use gate::{Action, Permit, Plan, codes};
use media::{Library, Upload};

use super::answers::{Entry, Step};
use super::script::{Script, Verdict};
use super::{Act, Route, Shortfall, read_back, stillness};
use crate::flows::Visit;
use crate::read::Document;
use crate::read::acts::form::{Form, Sheet};
use crate::read::words::only;

/// Entries and presses together: enough to tick every line of a large order.
const MOST_MOVES: usize = 200;

pub(super) struct Walk<'a> {
    visit: &'a Visit,
    page: &'a Page,
    plan: &'a Plan,
    route: &'a Route,
    script: Script<'a>,
    /// The form's pictures before the files were attached, once they are.
    pictures_before_files: Option<usize>,
}

/// The walk's last press.
pub struct Pressed {
    /// The page just before it, unless it was the first.
    pub before: Option<Snapshot>,
    pub caption: String,
    /// If not, it was meant to lead on, and no known step came.
    pub is_final: bool,
}

type Judged = Result<(Sheet, Verdict), Shortfall>;

impl<'a> Walk<'a> {
    pub fn new(
        visit: &'a Visit,
        page: &'a Page,
        plan: &'a Plan,
        act: &'a Act,
        route: &'a Route,
    ) -> Self {
        let script = route.script(act, &visit.pack);
        Self { visit, page, plan, route, script, pictures_before_files: None }
    }

    /// `opener` is a button of `start`, unless that already shows the first step. An error means
    /// that the final click was not made.
    pub async fn run(
        mut self,
        start: &Snapshot,
        opener: Option<Node<'_>>,
        permit: Permit,
    ) -> Result<Pressed> {
        let mut writes = self.page.watch_writes(self.visit.origin()).await?;
        let mut pressed = None;
        if let Some(opener) = opener {
            self.page.click(Reversible::during_attempt(opener, self.page, &permit)?).await?;
            pressed = Some(opener.caption());
        }
        let (mut earlier, mut has_entries, mut has_written) = (None, false, false);
        for _ in 0..MOST_MOVES {
            let before = earlier.as_ref().unwrap_or(start);
            let (judged, snapshot) = self.next_step(pressed.as_ref().map(|_| before)).await?;
            let Some(judged) = judged else {
                let caption = pressed.ok_or_else(changed)?;
                return Ok(Pressed { before: earlier, caption, is_final: false });
            };
            let (sheet, verdict) = judged.map_err(refused)?;
            let button = self.form_in(&self.document(&snapshot)).ok_or_else(changed)?.button;
            if pressed.take().is_some() {
                self.page.wait_for_handlers(button, self.handlers_time()).await?;
            }
            if !has_entries {
                writes.excuse();
            }
            if let Some(step) = verdict.entries.first() {
                let is_upload = step.entry == Entry::Attach;
                has_written |= is_upload && has_entries && self.has_written(&mut writes).await;
                self.enter(step, &snapshot, &permit).await?;
                if is_upload {
                    writes.excuse();
                }
                // Whatever carries the answers may be the act. But an order cannot be cancelled twice.
                has_entries = self.plan.facts.action != Action::Cancel;
                continue;
            }
            has_written |= has_entries && self.has_written(&mut writes).await;
            self.check_unsent(has_written).await?;
            let Some(snapshot) = self.ready_to_press(&sheet, verdict.is_final).await? else {
                continue;
            };
            let button = self.form_in(&self.document(&snapshot)).ok_or_else(changed)?.button;
            let caption = button.caption();
            if has_entries && writes.any() {
                return Err(self.may_have_been_sent());
            }
            if verdict.is_final {
                drop(self.page.click_final(button, permit).await);
                return Ok(Pressed { before: Some(snapshot), caption, is_final: true });
            }
            self.page.click(Reversible::during_attempt(button, self.page, &permit)?).await?;
            self.script.passed.push((verdict.stage, sheet));
            (earlier, pressed, self.pictures_before_files) = (Some(snapshot), Some(caption), None);
        }
        Err(changed())
    }

    /// The step on the page. `None` once the page is still without one; after a press, it must
    /// first differ from `before`.
    async fn next_step(&self, before: Option<&Snapshot>) -> Result<(Option<Judged>, Snapshot)> {
        let old = before.map(|before| before.root().text());
        let mut is_still = stillness(self.visit.pack.page.quiet_time(), old);
        let has_settled = |document: &Document<'_>| {
            (is_still(document) || self.judge(document).is_some_and(|it| it.is_ok())).then_some(())
        };
        let (Waited::Found((), snapshot) | Waited::GaveUp(snapshot)) =
            self.visit.wait(self.page, self.visit.patience(), has_settled).await?;
        Ok((self.judge(&self.document(&snapshot)), snapshot))
    }

    /// Makes one entry, and waits until the step shows it.
    async fn enter(&mut self, step: &Step, snapshot: &Snapshot, permit: &Permit) -> Result<()> {
        let (page, visit) = (self.page, self.visit);
        visit.context.report("Filling the form in");
        let form = self.form_in(&self.document(snapshot)).ok_or_else(changed)?;
        let option = if let Entry::Choose(option) = step.entry { option } else { 0 };
        let target = form.targets.get(step.field).and_then(|targets| targets.get(option));
        let target = *target.ok_or_else(changed)?;
        let field = Reversible::during_attempt(target, page, permit)?;
        let mut patience = self.handlers_time() + visit.pack.page.quiet_time();
        match &step.entry {
            Entry::Type(text) => page.fill(field, text).await?,
            Entry::Toggle | Entry::Choose(_) => page.click(field).await?,
            Entry::Attach => {
                let paths: Vec<_> = self.route.files.iter().map(|it| it.file.clone()).collect();
                page.set_files(FileInput::during_attempt(target, page, permit)?, &paths).await?;
                (self.pictures_before_files, patience) =
                    (Some(form.sheet.pictures), visit.patience());
            }
        }
        waypoint::reach!("confirm.while_filling");
        let has_taken = |document: &Document<'_>| {
            let (_, verdict) = self.judge(document)?.ok()?;
            (!verdict.entries.contains(step)).then_some(())
        };
        match visit.wait(page, patience, has_taken).await? {
            Waited::Found(..) => Ok(()),
            Waited::GaveUp(snapshot) => {
                let judged = self.judge(&self.document(&snapshot));
                Err(judged.and_then(Result::err).map_or_else(changed, refused))
            }
        }
    }

    /// A page may wait a moment before it sends what was entered.
    async fn has_written(&self, writes: &mut Writes) -> bool {
        tokio::time::sleep(self.visit.pack.page.quiet_time()).await;
        writes.any()
    }

    /// Any press or entry so far may have sent the act, and the next button would send it again. A
    /// list that shows nothing may only lag, so it does not clear a page that `has_written`.
    async fn check_unsent(&self, has_written: bool) -> Result<()> {
        let looks = if has_written { WAITS_BEFORE_LOOKS.len() } else { 1 };
        for wait in WAITS_BEFORE_LOOKS.into_iter().take(looks) {
            tokio::time::sleep(wait).await;
            if read_back::signs(self.visit, self.plan, self.script.act).await? != self.route.doubts
            {
                let noun = self.plan.facts.action.noun();
                let reason = format!("The site already shows what may be this {noun}.");
                return Err(codes::PREVIEW_CHANGED.because(reason));
            }
        }
        if has_written {
            return Err(self.may_have_been_sent());
        }
        // The page read the files after their digests were taken.
        let ids: Vec<_> = self.route.files.iter().map(|upload| upload.id.to_string()).collect();
        if uploads(self.visit, &ids).await? == self.route.files { Ok(()) } else { Err(changed()) }
    }

    fn may_have_been_sent(&self) -> Failure {
        codes::PREVIEW_CHANGED.because(format!(
            "The page sent something to the site as it was filled in, which may have been the {}. \
             The owner should go on only if the site still does not list it in {} min.",
            self.plan.facts.action.noun(),
            self.visit.context.settings.gate.settling_seconds.div_ceil(60)
        ))
    }

    /// The page with the step's button on. `None` when the step has changed and is to be judged again.
    async fn ready_to_press(&self, sheet: &Sheet, is_final: bool) -> Result<Option<Snapshot>> {
        self.page.take_turn().await;
        if is_final {
            self.page.close_idle_connections().await;
        }
        let is_same = |document: &Document<'_>| match self.form_in(document) {
            Some(form) if form.sheet == *sheet => (!form.button.is_disabled()).then_some(true),
            _ => Some(false),
        };
        match self.visit.wait(self.page, self.handlers_time(), is_same).await? {
            Waited::Found(is_same, snapshot) => Ok(is_same.then_some(snapshot)),
            Waited::GaveUp(_) => {
                Err(codes::PREVIEW_CHANGED.because("The page kept its button off."))
            }
        }
    }

    fn judge(&self, document: &Document<'_>) -> Option<Judged> {
        let sheet = self.form_in(document)?.sheet;
        Some(self.script.judge(&sheet).and_then(|mut verdict| {
            if let Some(before) = self.pictures_before_files {
                let names = &self.script.subject.file_names;
                let are_named = names.iter().all(|name| sheet.notes.contains(name));
                if sheet.pictures != before + names.len()
                    && !(sheet.pictures == before && are_named)
                {
                    return Err(Shortfall::new("form", "The form does not show the files."));
                }
                verdict.entries.retain(|step| step.entry != Entry::Attach);
            }
            Ok((sheet, verdict))
        }))
    }

    /// A step that has been passed can stay on the page, under the next.
    fn form_in<'d>(&self, document: &Document<'d>) -> Option<Form<'d>> {
        let forms =
            Form::all(document, &self.route.backdrop, self.script.act.step_caption(document.pack));
        let is_passed = |form: &Form<'_>| {
            let mut passed = self.script.passed.iter();
            passed.any(|(_, old)| {
                (&old.fields, &old.button) == (&form.sheet.fields, &form.sheet.button)
                    && (!old.fields.is_empty() || old.notes == form.sheet.notes)
            })
        };
        only(forms.into_iter().filter(|form| !is_passed(form)))
    }

    fn document<'d>(&self, snapshot: &'d Snapshot) -> Document<'d>
    where
        'a: 'd,
    {
        Document::new(snapshot, &self.visit.pack)
    }

    fn handlers_time(&self) -> Duration {
        self.visit.pack.checkout.handlers_time()
    }
}

/// The imported pictures with these ids, each with the digest of its content as it is now.
pub async fn uploads(visit: &Visit, ids: &[String]) -> Result<Vec<Upload>> {
    let (library, ids) = (Library::of(&visit.context.home), ids.to_vec());
    let reading = move || ids.iter().map(|id| library.for_upload(id)).collect();
    tokio::task::spawn_blocking(reading).await.map_err(Failure::internal)?
}

fn refused(Shortfall { mut reason, choices, .. }: Shortfall) -> Failure {
    if !choices.is_empty() {
        let labels: Vec<_> = choices.into_iter().map(|choice| choice.label).collect();
        reason = format!("{reason} It offers «{}».", labels.join("», «"));
    }
    codes::PREVIEW_CHANGED.because(reason)
}

fn changed() -> Failure {
    codes::PREVIEW_CHANGED.because("While it was filled in, the form came to differ from the plan.")
}
