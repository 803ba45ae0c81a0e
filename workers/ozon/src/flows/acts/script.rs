//! What to do on each step of a return, a review or a cancellation. A step is known by its words
//! and fields, and is held against the plan; nothing here touches a page.

mod picking;

use gate::{Action, Term};

use super::answers::{self, Answer, Step};
use super::{Act, Shortfall, guard};
use crate::link::Sku;
use crate::pack::Acts;
use crate::read::acts::form::{Field, Input, Sheet};
use crate::read::order_page::Line;

/// What the order's page said of the act.
#[derive(Default)]
pub struct Subject {
    /// Every product of the order.
    pub goods: Vec<Line>,
    /// Those that the act is about.
    pub wanted: Vec<Line>,
    /// The parcels that a cancellation is about.
    pub parcels: usize,
    /// The blank form, if the owner saw it.
    pub approved: Option<Sheet>,
    pub file_names: Vec<String>,
}

pub struct Script<'a> {
    pub act: &'a Act,
    pub subject: &'a Subject,
    pub pack: &'a Acts,
    /// The texts of the order's page.
    pub order_texts: &'a [String],
    /// The steps whose buttons have been pressed.
    pub passed: Vec<(Stage, Sheet)>,
}

/// No stage is passed twice: a step that comes again may be asking to send again.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stage {
    Goods,
    /// It takes the caller's answers.
    Form,
    /// A cancellation's step that asks for nothing, such as an offer to keep the order.
    Offer,
    /// A cancellation's confirmation, or a return's method.
    Last,
}

#[derive(Debug)]
pub struct Verdict {
    pub stage: Stage,
    /// What has yet to be entered before the button, in order.
    pub entries: Vec<Step>,
    /// Every field as it will then be.
    pub fields: Vec<Term>,
    /// Whether the button is the act's final click.
    pub is_final: bool,
}

impl Script<'_> {
    /// An error means that the step is the owner's.
    pub fn judge(&self, sheet: &Sheet) -> Result<Verdict, Shortfall> {
        if guard::could_spend(&sheet.button) {
            return Err(refusal(format!("«{}» could spend money.", sheet.button)));
        }
        if let Some(note) = sheet.notes.iter().find(|note| guard::tells_outcome(note)) {
            return Err(refusal(format!("The page says «{note}».")));
        }
        let ticks = picking::ticks(sheet, self.act.action(), self.subject, &self.pack.form)?;
        let stage = self.stage_of(sheet, ticks.is_some())?;
        if self.has_passed(stage) {
            return Err(refusal("A step has come a second time."));
        }
        let answers = self.answers_for(stage, sheet);
        let (entered, fields) = answers::fit(sheet, &answers, &self.pack.form)?;
        if ticks.is_none() {
            self.check_goods(stage, sheet)?;
        }
        let picking::Ticks { rows, toggles } = ticks.unwrap_or_default();
        match &self.subject.approved {
            Some(approved) => self.check_against(approved, sheet, &answers, &fields)?,
            None => self.check_unseen(sheet, &answers, &rows)?,
        }
        let is_final = match (stage, self.act) {
            (Stage::Last, _) | (Stage::Form, Act::Review { .. }) => true,
            (Stage::Form, Act::Return { .. }) => {
                self.subject.approved.is_some() || !self.pack.form.next.is_match(&sheet.button)
            }
            // A reason's button is reported to open the confirmation, whatever it says.
            _ => false,
        };
        Ok(Verdict { stage, entries: [toggles, entered].concat(), fields, is_final })
    }

    fn has_passed(&self, stage: Stage) -> bool {
        self.passed.iter().any(|(passed, _)| *passed == stage)
    }

    fn stage_of(&self, sheet: &Sheet, has_goods: bool) -> Result<Stage, Shortfall> {
        let labels = &self.pack.form.labels;
        let is_question = |field: &&Field| match field.input {
            Input::Tick(_) => false,
            Input::Text { .. } => !labels.quantity.is_match(&field.label),
            _ => true,
        };
        let questions: Vec<_> = sheet.fields.iter().filter(is_question).collect();
        let is_method = |field: &&Field| {
            matches!(field.input, Input::Choice { .. }) && labels.method.is_match(&field.label)
        };
        let mut texts = sheet.notes.iter().chain([&sheet.button]);
        let asks_if_sure = texts.any(|text| self.pack.cancel.question.is_match(text));
        let (action, is_answered) = (self.act.action(), self.has_passed(Stage::Form));
        match (action, questions.is_empty()) {
            (_, false) if !is_answered => Ok(Stage::Form),
            (Action::Return | Action::Cancel, true) if has_goods => Ok(Stage::Goods),
            (Action::Return, false) if questions.iter().all(is_method) => Ok(Stage::Last),
            (Action::Cancel, true) if asks_if_sure && is_answered => Ok(Stage::Last),
            // A bare «Продолжить» could accept the offer.
            (Action::Cancel, true) if answers::letters(&sheet.button).contains("отмен") => {
                Ok(Stage::Offer)
            }
            _ => Err(refusal(format!("The step that ends in «{}» is not known.", sheet.button))),
        }
    }

    /// All but the quantity must fit one step, since any button may be the one that sends.
    fn answers_for(&self, stage: Stage, sheet: &Sheet) -> Vec<Answer<'_>> {
        let mut answers = self.act.answers(self.subject.wanted.first());
        if let Act::Cancel { reason: None, .. } = self.act {
            let reasons = &self.pack.cancel.reasons;
            let is_offered = |it: &&String| sheet.fields.iter().any(|f| answers::offers(f, it));
            let reason = reasons.iter().find(is_offered).or(reasons.first());
            answers.extend(reason.map(|reason| Answer::Reason(reason)));
        }
        answers.retain_mut(|answer| {
            let given = *answer;
            let Answer::Quantity { is_implied, .. } = answer else { return stage == Stage::Form };
            let mut earlier = self.passed.iter().flat_map(|(_, sheet)| &sheet.fields);
            *is_implied |=
                stage != Stage::Form || earlier.any(|it| given.goes_in(it, &self.pack.form));
            true
        });
        answers
    }

    /// A step without ticks must be about the plan's goods and no others.
    fn check_goods(&self, stage: Stage, sheet: &Sheet) -> Result<(), Shortfall> {
        let Subject { goods, wanted, .. } = self.subject;
        let named = picking::named(&sheet.notes.join(" "), &sheet.skus, goods);
        let is_wanted = |sku: &Sku| wanted.iter().any(|line| line.sku == *sku);
        let is_settled = self.act.action() == Action::Cancel
            || stage == Stage::Last
            || self.has_passed(Stage::Goods)
            || goods.len() == 1;
        let is_ours = named.iter().all(is_wanted) && (is_settled || !named.is_empty());
        is_ours
            .then_some(())
            .ok_or_else(|| refusal("The step is not clearly for these goods alone."))
    }

    /// A hint may go, but no new text may come.
    fn check_against(
        &self,
        approved: &Sheet,
        sheet: &Sheet,
        answers: &[Answer<'_>],
        fields: &[Term],
    ) -> Result<(), Shortfall> {
        let is_known = |it: &String| approved.notes.contains(it) || self.is_file_name(it);
        let is_same = (&sheet.button, &sheet.skus) == (&approved.button, &approved.skus)
            && answers::fit(approved, answers, &self.pack.form)?.1 == fields
            && sheet.pictures <= approved.pictures + self.subject.file_names.len()
            && sheet.notes.iter().all(is_known);
        is_same.then_some(()).ok_or_else(|| refusal("The form has come to differ from the plan."))
    }

    /// Nobody approved this step's own words and settings, so they must cost and add nothing.
    fn check_unseen(
        &self,
        sheet: &Sheet,
        answers: &[Answer<'_>],
        goods_ticks: &[usize],
    ) -> Result<(), Shortfall> {
        let form = &self.pack.form;
        let notes = sheet.notes.iter().filter(|note| !self.is_file_name(note));
        let mut texts: Vec<&str> = notes.map(String::as_str).collect();
        for (index, field) in sheet.fields.iter().enumerate() {
            let is_asked =
                goods_ticks.contains(&index) || answers.iter().any(|it| it.goes_in(field, form));
            let is_unasked_for = match &field.input {
                _ if is_asked => false,
                Input::Choice { options, chosen } => {
                    texts.extend(chosen.and_then(|at| options.get(at)).map(String::as_str));
                    false
                }
                Input::Text { value, .. } => !value.is_empty(),
                Input::Tick(is_on) => *is_on && !form.labels.harmless.is_match(&field.label),
                Input::Files { .. } | Input::Unreadable => false,
            };
            if is_unasked_for {
                return Err(refusal(format!("«{}» is set, and is not in the plan.", field.label)));
            }
        }
        match guard::could_charge(&texts, self.order_texts) {
            Some(text) => Err(refusal(format!("The step says «{text}», which could be a charge."))),
            None => Ok(()),
        }
    }

    fn is_file_name(&self, note: &String) -> bool {
        self.subject.file_names.contains(note)
    }
}

fn refusal(reason: impl Into<String>) -> Shortfall {
    Shortfall::new("form", reason)
}

#[cfg(test)]
mod tests;
