//! The one attempt at an approved act, whose steps need the attempt's permit.
//!
//! Each step is judged afresh after every entry, and whatever the script does not know ends the walk
//! with the page as it is.

use std::time::Duration;

use browser::{FileInput, Node, Page, Reversible, Snapshot, Waited, Writes};
use domain::{Failure, Result};
use gate::driver::{self, Ending, Observer, Reading, Sign, Unread, WAITS_BEFORE_LOOKS};
use gate::{Action, Permit, Plan, Way, codes};
use itertools::Itertools;
use media::Library;
use serde::{Deserialize, Serialize};

use super::answers::{Entry, Step};
use super::script::{Script, Verdict};
use super::{Act, Ready, Route, Start, Task, each_photo, read_back, stillness};
use crate::after_purchase::read::form::{Form, FormContent, inputs_under};
use crate::page::read::notice;
use crate::page::read::words::only;
use crate::page::{Document, Visit, guard};
use crate::plan::prepare::{self, Incomplete};

/// Entries and presses together: enough to tick every line of a large order.
const MOST_MOVES: usize = 200;

/// An act as the gate's driver takes it through.
pub struct ActAttempt<'a> {
    visit: &'a Visit,
    act: Act,
}

/// What the worker keeps with a plan.
#[derive(Serialize, Deserialize)]
pub struct Record {
    pub act: Act,
}

impl driver::Act for ActAttempt<'_> {
    type Ready = Ready;

    async fn read(&self, plan: &Plan) -> Result<Reading<Ready>, Unread> {
        let Self { visit, act } = self;
        // Another account would not find the order, which must not read as a changed page.
        visit.check_account(&plan.facts.account).await?;
        let (ready, facts) = super::enter(visit, act).await?;
        if let Some(button) = ready.task.button(act, &visit.document(&ready.snapshot)) {
            ready.page.wait_for_handlers(button, visit.handlers_time()).await?;
            // A form may keep its button off until it is filled in.
            if !button.is_disabled() {
                ready.page.check_clickable(button).await?;
            }
        }
        Ok(Reading { facts, way: Way::click(ready.page.tab_id(), ready.listed.clone()), ready })
    }

    fn set_aside(&self, _: &Ready) -> Result<()> {
        self.visit.browser.hand_over(self.act.tab())
    }

    async fn discard(&self, ready: Ready) {
        drop(self.visit.browser.close_tab(ready.page.tab_id()).await);
    }

    async fn carry_out(&self, plan: &Plan, ready: &mut Ready, permit: Permit) -> Result<Ending> {
        let visit = self.visit;
        let Pressed { before, caption, is_final } = match self.press(plan, ready, permit).await {
            Ok(pressed) => pressed,
            Err(failure) => {
                let text = format!("The final button was not pressed. {}", failure.message);
                return Ok(Ending { page_url: None, text: Some(text), needs_owner: true });
            }
        };
        if let Some(before) = before {
            ready.snapshot = before;
        }
        waypoint::reach("confirm.after_click").await;
        visit.context.report("Waiting for Ozon's answer");
        let patience = if is_final { visit.patience() } else { Duration::ZERO };
        Ok(watch(visit, ready, &caption, patience).await.unwrap_or_default())
    }

    async fn leave_to_owner(&self, ready: &Ready) {
        drop(ready.page.show().await);
    }

    async fn conclude(&self, plan: &Plan, ready: &Ready, mut ending: Ending) -> Ending {
        // A form can open well after the button has gone, and a notice can have gone by now.
        if !ending.needs_owner
            && let Ok(last @ Ending { needs_owner: true, .. }) =
                watch(self.visit, ready, "", Duration::ZERO).await
        {
            ending = last;
        }
        if ending.needs_owner {
            ending.needs_owner = ready.page.show().await.is_ok();
        } else if !plan.state.is_unsettled() {
            drop(self.visit.browser.close_tab(ready.page.tab_id()).await);
        }
        ending
    }
}

impl Observer for ActAttempt<'_> {
    async fn observe(&self, plan: &Plan) -> Result<Vec<Sign>> {
        read_back::signs(self.visit, plan, &self.act).await
    }
}

impl<'a> ActAttempt<'a> {
    pub fn of(visit: &'a Visit, plan: &Plan) -> Result<Self> {
        prepare::record(plan).map(|Record { act }| Self { visit, act })
    }

    /// All that comes after the commit, up to the last press.
    async fn press(&self, plan: &Plan, ready: &Ready, permit: Permit) -> Result<Pressed> {
        let (Self { visit, act }, Ready { page, task, .. }) = (self, ready);
        page.take_turn().await;
        if !matches!(task, Task::Steps(_)) {
            page.close_idle_connections().await;
        }
        let is_shown = |document: &Document<'_>| task.button(act, document).is_some();
        let start = visit.glance(page, visit.handlers_time(), is_shown).await?;
        let button = task.button(act, &visit.document(&start));
        let button = button.ok_or_else(|| codes::PREVIEW_CHANGED.because("The page changed."))?;
        let Task::Steps(route) = task else {
            let caption = button.caption();
            drop(page.click_final(button, permit).await);
            return Ok(Pressed { before: None, caption, is_final: true });
        };
        let opener = (!matches!(route.start, Start::Step)).then_some(button);
        let script = route.script(act, &visit.pack);
        let walk = Walk { visit, page, plan, route, script, pictures_before_files: None };
        walk.run(&start, opener, permit).await
    }
}

/// `caption` is that of the button last pressed.
async fn watch(visit: &Visit, ready: &Ready, caption: &str, patience: Duration) -> Result<Ending> {
    let before = &ready.snapshot;
    let old_questions = questions(visit, before);
    let new_notice = |now: &Snapshot| notice::since(before, now, &visit.pack.checkout.notice);
    let asks_more = |snapshot: &Snapshot| {
        let mut old = old_questions.clone();
        questions(visit, snapshot).into_iter().any(|question| {
            old.iter().position(|it| *it == question).map(|at| old.swap_remove(at)).is_none()
        })
    };
    let pressable = |snapshot: &Snapshot| {
        let buttons = snapshot.root().visible(&visit.pack.after_purchase.button);
        buttons.filter(|button| !button.is_disabled() && button.caption() == caption).count()
    };
    let has_answered = |snapshot: &Snapshot| {
        let has_left = snapshot.is_parsed && pressable(snapshot) < pressable(before);
        (has_left || asks_more(snapshot) || new_notice(snapshot).is_some()).then_some(())
    };
    let (_, snapshot) = ready.page.wait_for(patience, has_answered).await?.into_parts();
    Ok(Ending {
        page_url: Some(snapshot.url[..url::Position::AfterPath].to_owned()),
        text: Some(new_notice(&snapshot).unwrap_or_else(|| snapshot.title.clone())),
        needs_owner: asks_more(&snapshot) || has_pop_up(visit, ready, &snapshot),
    })
}

/// A pop-up with no field and no role, such as a confirmation, shows only by its buttons.
fn has_pop_up(visit: &Visit, ready: &Ready, now: &Snapshot) -> bool {
    let (Task::Steps(route), landmarks) = (&ready.task, &visit.pack.after_purchase) else {
        return false;
    };
    let is_in_one = |button| {
        let step = route.backdrop.step_around(now, button, &landmarks.form.container, &[]);
        step.is_some_and(|step| !step.lines().iter().any(|line| guard::tells_outcome(line)))
    };
    now.url == ready.snapshot.url
        && now.root().text() != ready.snapshot.root().text()
        && now.root().visible(&landmarks.button).any(is_in_one)
}

/// A name for each field and pop-up of the page, by which a new one can be told.
fn questions(visit: &Visit, snapshot: &Snapshot) -> Vec<String> {
    let root = snapshot.root();
    let nodes = inputs_under(root).chain(root.visible(&visit.pack.after_purchase.dialog));
    let name = |node: Node<'_>| {
        let [kind, role, name] = ["type", "role", "name"].map(|key| node.attr(key).unwrap_or(""));
        format!("{} {kind} {role} {name}", node.tag())
    };
    nodes.map(name).collect()
}

/// Goes through an act's steps.
struct Walk<'a> {
    visit: &'a Visit,
    page: &'a Page,
    plan: &'a Plan,
    route: &'a Route,
    script: Script<'a>,
    /// The form's pictures before the files were attached, once they are.
    pictures_before_files: Option<usize>,
}

/// The walk's last press.
struct Pressed {
    /// The page just before it, unless it was the first.
    before: Option<Snapshot>,
    caption: String,
    /// If not, it was meant to lead on, and no known step came.
    is_final: bool,
}

type Judged = Result<(FormContent, Verdict), Incomplete>;

impl Walk<'_> {
    /// `opener` is a button of `start`, unless that already shows the first step. An error means
    /// that the final click was not made.
    async fn run(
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
            let (content, verdict) = judged.map_err(refused)?;
            let button = self.form_in(&self.visit.document(&snapshot)).ok_or_else(changed)?.button;
            if pressed.take().is_some() {
                self.page.wait_for_handlers(button, self.visit.handlers_time()).await?;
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
            let Some(snapshot) = self.ready_to_press(&content, verdict.is_final).await? else {
                continue;
            };
            let button = self.form_in(&self.visit.document(&snapshot)).ok_or_else(changed)?.button;
            let caption = button.caption();
            if has_entries && writes.any() {
                return Err(self.may_have_been_sent());
            }
            if verdict.is_final {
                drop(self.page.click_final(button, permit).await);
                return Ok(Pressed { before: Some(snapshot), caption, is_final: true });
            }
            self.page.click(Reversible::during_attempt(button, self.page, &permit)?).await?;
            self.script.passed.push((verdict.stage, content));
            (earlier, pressed, self.pictures_before_files) = (Some(snapshot), Some(caption), None);
        }
        Err(changed())
    }

    /// The step on the page. `None` once the page is still without one; after a press, it must
    /// first differ from `before`.
    async fn next_step(&self, before: Option<&Snapshot>) -> Result<(Option<Judged>, Snapshot)> {
        let old = before.map(|before| before.root().text());
        let mut is_still = stillness(self.visit.pack.page.quiet_time(), old);
        let has_settled =
            |it: &Document<'_>| is_still(it) || self.judge(it).is_some_and(|it| it.is_ok());
        let snapshot = self.visit.glance(self.page, self.visit.patience(), has_settled).await?;
        Ok((self.judge(&self.visit.document(&snapshot)), snapshot))
    }

    /// Makes one entry, and waits until the step shows it.
    async fn enter(&mut self, step: &Step, snapshot: &Snapshot, permit: &Permit) -> Result<()> {
        let (page, visit) = (self.page, self.visit);
        visit.context.report("Filling the form in");
        let form = self.form_in(&self.visit.document(snapshot)).ok_or_else(changed)?;
        let option = if let Entry::Choose(option) = step.entry { option } else { 0 };
        let target = form.targets.get(step.field).and_then(|targets| targets.get(option));
        let target = *target.ok_or_else(changed)?;
        let field = Reversible::during_attempt(target, page, permit)?;
        let mut patience = self.visit.handlers_time() + visit.pack.page.quiet_time();
        match &step.entry {
            Entry::Type(text) => page.fill(field, text).await?,
            Entry::Toggle | Entry::Choose(_) => page.click(field).await?,
            Entry::Attach => {
                let paths: Vec<_> = self.route.files.iter().map(|it| it.file.clone()).collect();
                page.set_files(FileInput::during_attempt(target, page, permit)?, &paths).await?;
                (self.pictures_before_files, patience) =
                    (Some(form.content.pictures), visit.patience());
            }
        }
        waypoint::reach("confirm.while_filling").await;
        let has_taken = |document: &Document<'_>| {
            let (_, verdict) = self.judge(document)?.ok()?;
            (!verdict.entries.contains(step)).then_some(())
        };
        let Waited::GaveUp(snapshot) = visit.wait(page, patience, has_taken).await? else {
            return Ok(());
        };
        let judged = self.judge(&visit.document(&snapshot));
        Err(judged.and_then(Result::err).map_or_else(changed, refused))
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
        let files = each_photo(self.visit, &ids, Library::for_upload).await?;
        if files == self.route.files { Ok(()) } else { Err(changed()) }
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
    async fn ready_to_press(
        &self,
        content: &FormContent,
        is_final: bool,
    ) -> Result<Option<Snapshot>> {
        self.page.take_turn().await;
        if is_final {
            self.page.close_idle_connections().await;
        }
        let is_same = |document: &Document<'_>| match self.form_in(document) {
            Some(form) if form.content == *content => (!form.button.is_disabled()).then_some(true),
            _ => Some(false),
        };
        let waited = self.visit.wait(self.page, self.visit.handlers_time(), is_same).await?;
        let (is_same, snapshot) = waited.into_parts();
        let kept_off = || codes::PREVIEW_CHANGED.because("The page kept its button off.");
        Ok(is_same.ok_or_else(kept_off)?.then_some(snapshot))
    }

    fn judge(&self, document: &Document<'_>) -> Option<Judged> {
        let content = self.form_in(document)?.content;
        Some(self.script.judge(&content).and_then(|mut verdict| {
            if let Some(before) = self.pictures_before_files {
                let names = &self.script.subject.file_names;
                let are_named = names.iter().all(|name| content.notes.contains(name));
                if content.pictures != before + names.len()
                    && !(content.pictures == before && are_named)
                {
                    return Err(Incomplete::new("form", "The form does not show the files."));
                }
                verdict.entries.retain(|step| step.entry != Entry::Attach);
            }
            Ok((content, verdict))
        }))
    }

    /// A step that has been passed can stay on the page, under the next.
    fn form_in<'d>(&self, document: &Document<'d>) -> Option<Form<'d>> {
        let forms =
            Form::all(document, &self.route.backdrop, self.script.act.step_caption(document.pack));
        let is_passed = |Form { content: now, .. }: &Form<'_>| {
            self.script.passed.iter().any(|(_, old)| {
                (&old.fields, &old.button) == (&now.fields, &now.button)
                    && (!old.fields.is_empty() || old.notes == now.notes)
            })
        };
        only(forms.into_iter().filter(|form| !is_passed(form)))
    }
}

fn refused(Incomplete { mut reason, choices, .. }: Incomplete) -> Failure {
    if !choices.is_empty() {
        let labels = choices.iter().map(|choice| &choice.label).join("», «");
        reason = format!("{reason} It offers «{labels}».");
    }
    codes::PREVIEW_CHANGED.because(reason)
}

fn changed() -> Failure {
    codes::PREVIEW_CHANGED.because("While it was filled in, the form came to differ from the plan.")
}
