//! The one attempt at an approved act.

use std::time::Duration;

use browser::{Node, Snapshot, Waited};
use domain::Result;
use gate::driver::{self, Ending, Observer, Reading, Sign, Unread};
use gate::{Listed, Permit, Plan, Way, codes};

use super::walk::{Pressed, Walk};
use super::{Act, Ready, Start, Task, read_back};
use crate::flows::{Visit, guard};
use crate::read::acts::form::inputs_under;
use crate::read::{Document, notice};

/// An act as the gate's driver takes it through.
pub struct Doing<'a> {
    pub visit: &'a Visit,
    pub act: &'a Act,
}

impl driver::Act for Doing<'_> {
    type Ready = Ready;

    async fn read(&self, plan: &Plan) -> Result<Reading<Ready>, Unread> {
        let Self { visit, act } = *self;
        // Another account would not find the order, which must not read as a changed page.
        if visit.account().await? != plan.facts.account {
            return Err(codes::account_changed().into());
        }
        let (ready, facts) = super::enter(visit, act).await?;
        if let Some(button) = ready.task.button(act, &Document::new(&ready.snapshot, &visit.pack)) {
            ready.page.wait_for_handlers(button, visit.pack.checkout.handlers_time()).await?;
            // A form may keep its button off until it is filled in.
            if !button.is_disabled() {
                ready.page.check_clickable(button).await?;
            }
        }
        let listed = match (ready.known.clone(), act) {
            (None, _) => Listed::Unread,
            (Some(skus), Act::Cancel { .. }) => Listed::CancelledGoods(skus),
            (Some(names), _) => Listed::Newest(names),
        };
        Ok(Reading { facts, way: Way::click(ready.page.tab_id(), listed), ready })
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
        waypoint::reach!("confirm.after_click");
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

impl Observer for Doing<'_> {
    async fn observe(&self, plan: &Plan) -> Result<Vec<Sign>> {
        read_back::signs(self.visit, plan, self.act).await
    }
}

impl Doing<'_> {
    /// All that comes after the commit, up to the last press.
    async fn press(&self, plan: &Plan, ready: &Ready, permit: Permit) -> Result<Pressed> {
        let (Self { visit, act }, Ready { page, task, .. }) = (self, ready);
        page.take_turn().await;
        if !matches!(task, Task::Steps(_)) {
            page.close_idle_connections().await;
        }
        let is_shown = |document: &Document<'_>| task.button(act, document).map(drop);
        let (Waited::Found((), start) | Waited::GaveUp(start)) =
            visit.wait(page, visit.pack.checkout.handlers_time(), is_shown).await?;
        let button = task.button(act, &Document::new(&start, &visit.pack));
        let button = button.ok_or_else(|| codes::PREVIEW_CHANGED.because("The page changed."))?;
        let Task::Steps(route) = task else {
            let caption = button.caption();
            drop(page.click_final(button, permit).await);
            return Ok(Pressed { before: None, caption, is_final: true });
        };
        let opener = (!matches!(route.start, Start::Step)).then_some(button);
        Walk::new(visit, page, plan, act, route).run(&start, opener, permit).await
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
        let buttons = snapshot.root().visible(&visit.pack.acts.button);
        buttons.filter(|button| !button.is_disabled() && button.caption() == caption).count()
    };
    let has_answered = |snapshot: &Snapshot| {
        let has_left = snapshot.is_parsed && pressable(snapshot) < pressable(before);
        (has_left || asks_more(snapshot) || new_notice(snapshot).is_some()).then_some(())
    };
    let (Waited::Found((), snapshot) | Waited::GaveUp(snapshot)) =
        ready.page.wait_for(patience, has_answered).await?;
    Ok(Ending {
        page_url: Some(snapshot.url[..url::Position::AfterPath].to_owned()),
        text: Some(new_notice(&snapshot).unwrap_or_else(|| snapshot.title.clone())),
        needs_owner: asks_more(&snapshot) || has_pop_up(visit, ready, &snapshot),
    })
}

/// A pop-up with no field and no role, such as a confirmation, shows only by its buttons.
fn has_pop_up(visit: &Visit, ready: &Ready, now: &Snapshot) -> bool {
    let (Task::Steps(route), acts) = (&ready.task, &visit.pack.acts) else { return false };
    let is_in_one = |button| {
        let step = route.backdrop.step_around(now, button, &acts.form.container, &[]);
        step.is_some_and(|step| !step.lines().iter().any(|line| guard::tells_outcome(line)))
    };
    now.url == ready.snapshot.url
        && now.root().text() != ready.snapshot.root().text()
        && now.root().visible(&acts.button).any(is_in_one)
}

/// A name for each field and pop-up of the page, by which a new one can be told.
fn questions(visit: &Visit, snapshot: &Snapshot) -> Vec<String> {
    let root = snapshot.root();
    let nodes = inputs_under(root).chain(root.visible(&visit.pack.acts.dialog));
    let name = |node: Node<'_>| {
        let [kind, role, name] = ["type", "role", "name"].map(|key| node.attr(key).unwrap_or(""));
        format!("{} {kind} {role} {name}", node.tag())
    };
    nodes.map(name).collect()
}
