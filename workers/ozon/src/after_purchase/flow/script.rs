//! What to do on each step of a return, a review or a cancellation. A step is known by its words and
//! fields, and is held against the plan: the plan's goods are ticked, and no others. Nothing here
//! touches a page.

use std::collections::BTreeSet;

use gate::{Action, Term};

use super::Act;
use super::answers::{self, Answer, Entry, Step, letters};
use crate::after_purchase::pack::AfterPurchase;
use crate::after_purchase::read::form::{Field, FormContent, Input};
use crate::link::Sku;
use crate::orders::read::detail::Line;
use crate::page::guard;
use crate::plan::prepare::Incomplete;

/// A step is reported to cut titles short. So many letters of one still name its product.
const FEWEST_LETTERS: usize = 15;

/// What the order's page said of the act.
#[derive(Default)]
pub struct OrderFacts {
    /// Every product of the order.
    pub goods: Vec<Line>,
    /// Those that the act is about.
    pub wanted: Vec<Line>,
    /// The parcels that a cancellation is about.
    pub parcels: usize,
    /// The blank form, if the owner saw it.
    pub approved: Option<FormContent>,
    pub file_names: Vec<String>,
}

pub struct Script<'a> {
    pub act: &'a Act,
    pub subject: &'a OrderFacts,
    pub pack: &'a AfterPurchase,
    /// The texts of the order's page.
    pub order_texts: &'a [String],
    /// The steps whose buttons have been pressed.
    pub passed: Vec<(Stage, FormContent)>,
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
    pub fn judge(&self, content: &FormContent) -> Result<Verdict, Incomplete> {
        if guard::could_spend(&content.button) {
            return Err(refusal(format!("«{}» could spend money.", content.button)));
        }
        if let Some(note) = content.notes.iter().find(|note| guard::tells_outcome(note)) {
            return Err(refusal(format!("The page says «{note}».")));
        }
        let ticks = plan_ticks(self, content)?;
        let stage = self.stage_of(content, ticks.is_some())?;
        if self.has_passed(stage) {
            return Err(refusal("A step has come a second time."));
        }
        let answers = self.answers_for(stage, content);
        let (entered, fields) = answers::fit(content, &answers, &self.pack.form)?;
        if ticks.is_none() {
            self.check_goods(stage, content)?;
        }
        let Ticks { rows, toggles } = ticks.unwrap_or_default();
        match &self.subject.approved {
            Some(approved) => self.check_against(approved, content, &answers, &fields)?,
            None => self.check_unseen(content, &answers, &rows)?,
        }
        let is_final = match (stage, self.act) {
            (Stage::Last, _) | (Stage::Form, Act::Review { .. }) => true,
            (Stage::Form, Act::Return { .. }) => {
                self.subject.approved.is_some() || !self.pack.form.next.is_match(&content.button)
            }
            // A reason's button is reported to open the confirmation, whatever it says.
            _ => false,
        };
        Ok(Verdict { stage, entries: [toggles, entered].concat(), fields, is_final })
    }

    fn has_passed(&self, stage: Stage) -> bool {
        self.passed.iter().any(|(passed, _)| *passed == stage)
    }

    fn stage_of(&self, content: &FormContent, has_goods: bool) -> Result<Stage, Incomplete> {
        let labels = &self.pack.form.labels;
        let is_question = |field: &&Field| match field.input {
            Input::Tick(_) => false,
            Input::Text { .. } => !labels.quantity.is_match(&field.label),
            _ => true,
        };
        let questions: Vec<_> = content.fields.iter().filter(is_question).collect();
        let is_method = |field: &&Field| {
            matches!(field.input, Input::Choice { .. }) && labels.method.is_match(&field.label)
        };
        let mut texts = content.notes.iter().chain([&content.button]);
        let asks_if_sure = texts.any(|text| self.pack.cancel.question.is_match(text));
        let (action, is_answered) = (self.act.action(), self.has_passed(Stage::Form));
        match (action, questions.is_empty()) {
            (_, false) if !is_answered => Ok(Stage::Form),
            (Action::Return | Action::Cancel, true) if has_goods => Ok(Stage::Goods),
            (Action::Return, false) if questions.iter().all(is_method) => Ok(Stage::Last),
            (Action::Cancel, true) if asks_if_sure && is_answered => Ok(Stage::Last),
            // A bare «Продолжить» could accept the offer.
            (Action::Cancel, true) if answers::letters(&content.button).contains("отмен") => {
                Ok(Stage::Offer)
            }
            _ => Err(refusal(format!("The step that ends in «{}» is not known.", content.button))),
        }
    }

    /// All but the quantity must fit one step, since any button may be the one that sends.
    fn answers_for(&self, stage: Stage, content: &FormContent) -> Vec<Answer<'_>> {
        let mut answers = self.act.answers(self.subject.wanted.first());
        if let Act::Cancel { reason: None, .. } = self.act {
            let reasons = &self.pack.cancel.reasons;
            let is_offered = |it: &&String| content.fields.iter().any(|f| answers::offers(f, it));
            let reason = reasons.iter().find(is_offered).or(reasons.first());
            answers.extend(reason.map(|reason| Answer::Reason(reason)));
        }
        answers.retain_mut(|answer| {
            let given = *answer;
            let Answer::Quantity { is_implied, .. } = answer else { return stage == Stage::Form };
            let mut earlier = self.passed.iter().flat_map(|(_, content)| &content.fields);
            *is_implied |=
                stage != Stage::Form || earlier.any(|it| given.goes_in(it, &self.pack.form));
            true
        });
        answers
    }

    /// A step without ticks must be about the plan's goods and no others.
    fn check_goods(&self, stage: Stage, content: &FormContent) -> Result<(), Incomplete> {
        let OrderFacts { goods, wanted, .. } = self.subject;
        let named = lines_named(&content.notes.join(" "), &content.skus, goods);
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
        approved: &FormContent,
        content: &FormContent,
        answers: &[Answer<'_>],
        fields: &[Term],
    ) -> Result<(), Incomplete> {
        let files = &self.subject.file_names;
        let is_known = |it: &String| approved.notes.contains(it) || files.contains(it);
        let is_same = (&content.button, &content.skus) == (&approved.button, &approved.skus)
            && answers::fit(approved, answers, &self.pack.form)?.1 == fields
            && content.pictures <= approved.pictures + files.len()
            && content.notes.iter().all(is_known);
        is_same.then_some(()).ok_or_else(|| refusal("The form has come to differ from the plan."))
    }

    /// Nobody approved this step's own words and settings, so they must cost and add nothing.
    fn check_unseen(
        &self,
        content: &FormContent,
        answers: &[Answer<'_>],
        goods_ticks: &[usize],
    ) -> Result<(), Incomplete> {
        let form = &self.pack.form;
        let notes = content.notes.iter().filter(|note| !self.subject.file_names.contains(note));
        let mut texts: Vec<&str> = notes.map(String::as_str).collect();
        for (index, field) in content.fields.iter().enumerate() {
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
        let Some(text) = guard::could_charge(&texts, self.order_texts) else { return Ok(()) };
        Err(refusal(format!("The step says «{text}», which could be a charge.")))
    }
}

fn refusal(reason: impl Into<String>) -> Incomplete {
    Incomplete::new("form", reason)
}

#[derive(Default)]
struct Ticks {
    /// The fields that stand for goods.
    rows: Vec<usize>,
    toggles: Vec<Step>,
}

/// `None` when the step has no such ticks.
fn plan_ticks(script: &Script<'_>, content: &FormContent) -> Result<Option<Ticks>, Incomplete> {
    let (action, subject, labels) = (script.act.action(), script.subject, &script.pack.form.labels);
    let wanted: BTreeSet<Sku> = subject.wanted.iter().map(|line| line.sku.clone()).collect();
    let (mut for_all, mut parcels, mut goods) = (Vec::new(), Vec::new(), Vec::new());
    for (index, field) in content.fields.iter().enumerate() {
        let Input::Tick(is_on) = field.input else { continue };
        let skus = lines_named(&field.label, &field.skus, &subject.goods);
        if labels.harmless.is_match(&field.label) && skus.is_empty() {
            continue;
        }
        if !skus.is_empty() {
            goods.push((index, is_on, skus));
        } else if labels.all.is_match(&field.label) {
            for_all.push((index, is_on));
        } else if labels.parcel.is_match(&field.label) {
            parcels.push((index, is_on));
        }
    }
    let others = for_all.iter().chain(&parcels).map(|(index, _)| *index);
    let rows: Vec<_> = goods.iter().map(|(index, ..)| *index).chain(others).collect();
    if rows.is_empty() {
        return Ok(None);
    }
    let ours = || goods.iter().filter(|(.., skus)| skus.is_subset(&wanted));
    let covered: BTreeSet<Sku> = ours().flat_map(|(.., skus)| skus.clone()).collect();
    // The finest ticks that there are decide. The coarser ones follow them.
    let (is_whole, to_toggle): (bool, Vec<usize>) = if goods.is_empty() {
        let is_whole = parcels.is_empty() || parcels.len() == subject.parcels;
        let coarse = if parcels.is_empty() { &for_all } else { &parcels };
        let off = coarse.iter().filter(|(_, is_on)| !is_on).map(|(index, _)| *index);
        (action == Action::Cancel && is_whole, off.collect())
    } else {
        let wrong = goods.iter().filter(|(_, is_on, skus)| *is_on != skus.is_subset(&wanted));
        let rows_due = if action == Action::Cancel { goods.len() } else { 1 };
        (ours().count() == rows_due && covered == wanted, wrong.map(|row| row.0).collect())
    };
    if !is_whole {
        return Err(refusal("The step's ticks cannot be set to just the plan's goods."));
    }
    let toggles = to_toggle.into_iter().map(|field| Step { entry: Entry::Toggle, field }).collect();
    Ok(Some(Ticks { rows, toggles }))
}

/// The goods that a block links to, or else those whose titles its text has.
pub fn lines_named(text: &str, linked: &BTreeSet<Sku>, goods: &[Line]) -> BTreeSet<Sku> {
    if !linked.is_empty() {
        return linked.clone();
    }
    let text = letters(text);
    let shown_start = |line: &Line| {
        let title = letters(line.name());
        let ends = title.char_indices().map(|(at, letter)| at + letter.len_utf8());
        let end = ends.take_while(|end| text.contains(&title[..*end])).last()?;
        let start = title[..end].to_owned();
        (start == title || start.chars().count() >= FEWEST_LETTERS).then_some(start)
    };
    let starts: Vec<_> = goods.iter().filter_map(|it| Some((shown_start(it)?, &it.sku))).collect();
    // «Чай» is not named by «Чай чёрный».
    let is_inside =
        |start: &String| starts.iter().any(|(other, _)| other != start && other.contains(start));
    starts.iter().filter(|(start, _)| !is_inside(start)).map(|(_, sku)| (*sku).clone()).collect()
}

#[cfg(test)]
mod tests {

    use proptest::prelude::*;

    use super::super::Goods;
    use super::*;
    use crate::pack::Pack;

    const REASON: &str = "Хочу изменить заказ и оформить заново";
    const TITLES: [&str; 3] = ["Чай", "Чай чёрный листовой «Утро», 200 г", "Носки шерстяные"];

    fn line(index: usize) -> Line {
        let (sku, title) =
            (Sku::parse(&(index + 1).to_string()).unwrap(), Some(TITLES[index].into()));
        Line { sku, title, quantity: Some(1), price: None }
    }

    fn tick(label: &str, is_on: bool) -> Field {
        Field::new(label.into(), false, Input::Tick(is_on))
    }

    fn choice(label: &str, options: &[&str], chosen: Option<usize>) -> Field {
        let options = options.iter().map(|&option| option.into()).collect();
        Field::new(label.into(), true, Input::Choice { options, chosen })
    }

    fn sheet(notes: &[&str], fields: Vec<Field>, button: &str) -> FormContent {
        let notes = notes.iter().map(|&note| note.into()).collect();
        FormContent { fields, button: button.into(), notes, ..FormContent::default() }
    }

    fn cancel() -> Act {
        Act::Cancel { order: "1-1".into(), reason: None }
    }

    fn give_back() -> Act {
        let goods = Goods { order: "1-1".into(), title: "2".into(), media_ids: Vec::new() };
        Act::Return { goods, quantity: 1, reason: "Брак".into(), comment: None }
    }

    /// The stage, the fields to touch and whether the button is final. A cancellation is of the first
    /// two products, in two parcels; a return is of the second.
    fn check(
        act: &Act,
        passed: &[Stage],
        content: &FormContent,
    ) -> Option<(Stage, Vec<usize>, bool)> {
        let pack = Pack::built_in();
        let first = usize::from(act.action() == Action::Return);
        let subject = OrderFacts {
            goods: (0..3).map(line).collect(),
            wanted: (first..2).map(line).collect(),
            parcels: 2,
            ..OrderFacts::default()
        };
        let passed = passed.iter().map(|stage| (*stage, FormContent::default())).collect();
        let order_texts = &["1 290 ₽".to_owned()];
        let script =
            Script { act, subject: &subject, pack: &pack.after_purchase, order_texts, passed };
        let Verdict { stage, entries, is_final, .. } = script.judge(content).ok()?;
        Some((stage, entries.iter().map(|step| step.field).collect(), is_final))
    }

    #[test]
    fn only_the_plans_goods_are_ticked() {
        let [tea, cut, socks] = ["Чай 120 ₽", "Чай чёрный листовой «У…", TITLES[2]];
        for (act, ticks, expected) in [
            (cancel(), vec![("Выбрать все", false), (tea, false), (cut, true)], Some(vec![1])),
            (cancel(), vec![("Выбрать все", false)], Some(vec![0])),
            (cancel(), vec![("Посылка 1", false), ("Посылка 2", false)], Some(vec![0, 1])),
            (cancel(), vec![("Посылка 1", true)], None),
            (cancel(), vec![("Выбрать все", true), (tea, true)], None),
            (cancel(), vec![(tea, true), (cut, true), (socks, false)], None),
            (cancel(), vec![(tea, true), (cut, true), ("Оформить Premium", true)], None),
            (give_back(), vec![(tea, true), (cut, false), (socks, false)], Some(vec![0, 1])),
            (give_back(), vec![(cut, false), (cut, false)], None),
            (give_back(), vec![("Выбрать все", false)], None),
        ] {
            let fields = ticks.iter().map(|(label, is_on)| tick(label, *is_on)).collect();
            let verdict = check(&act, &[], &sheet(&[], fields, "Продолжить"));
            assert_eq!(verdict, expected.map(|it| (Stage::Goods, it, false)), "{ticks:?}");
        }
    }

    #[test]
    fn a_cancellation_ends_on_its_confirmation_and_stops_at_anything_strange() {
        let reasons =
            |first| vec![choice("", &["Дорого", first], None), tick("Вернуть в корзину", true)];
        let asking = |first| check(&cancel(), &[], &sheet(&[], reasons(first), "Отменить заказ"));
        assert_eq!(
            [REASON, "Передумал"].map(asking),
            [0; 2].map(|_| Some((Stage::Form, vec![0], false)))
        );
        assert_eq!(asking("Долго ждать"), None);

        let sure = "Отменить заказ?";
        for (notes, button, expected) in [
            (vec![sure, "Заказ будет отменён"], "Подтвердить", Some(Stage::Last)),
            (vec![sure, "К возврату", "990 ₽", "Товары на 1 290 ₽"], "Отменить", Some(Stage::Last)),
            (vec!["Можно изменить адрес"], "Всё равно отменить", Some(Stage::Offer)),
            (vec!["Изменить адрес?"], "Продолжить", None),
            (vec![sure, "Доставка", "199 ₽"], "Отменить", None),
            (vec![sure, "Вернём 1 290 ₽, удержим за доставку"], "Отменить", None),
            (vec![sure, TITLES[2]], "Отменить", None),
            (vec![sure], "Отменить за 99 ₽", None),
            (vec!["Заказ № 1-1 отменён"], "Отменить заказ", None),
            (vec!["Не удалось отменить заказ"], "Отменить заказ", None),
        ] {
            let step = sheet(&notes, Vec::new(), button);
            let verdict = check(&cancel(), &[Stage::Form], &step);
            assert_eq!(verdict, expected.map(|it| (it, vec![], it == Stage::Last)), "{notes:?}");
            assert_eq!(check(&cancel(), &[Stage::Form, Stage::Offer, Stage::Last], &step), None);
        }
    }

    #[test]
    fn a_return_is_sent_only_with_its_answers_and_at_no_cost() {
        let form = |notes, button| sheet(notes, vec![choice("Причина", &["Брак"], None)], button);
        let is_final = |passed, step| check(&give_back(), passed, &step).map(|verdict| verdict.2);
        assert_eq!(is_final(&[], form(&TITLES[1..2], "Оформить возврат")), Some(true));
        assert_eq!(is_final(&[Stage::Goods], form(&[], "Далее")), Some(false));
        assert_eq!(is_final(&[], form(&[], "Оформить возврат")), None);
        assert_eq!(is_final(&[Stage::Goods], form(&TITLES[2..], "Оформить возврат")), None);

        let method = |chosen| {
            let ways = choice("Способ возврата", &["В пункт", "Курьеру за 249 ₽"], chosen);
            is_final(&[Stage::Form], sheet(&[], vec![ways], "Вернуть деньги"))
        };
        assert_eq!([Some(0), Some(1), None].map(method), [Some(true), None, None]);
        let list = sheet(&["Мои возвраты"], Vec::new(), "Оформить возврат");
        assert_eq!(is_final(&[Stage::Form], list), None);
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 64,
            rng_seed: proptest::test_runner::RngSeed::Fixed(12),
            ..ProptestConfig::default()
        })]

        #[test]
        fn a_title_that_is_cut_names_its_own_product(kept in 19..40_usize, rest in "[ …,0-9₽😀]{0,9}") {
            let text = TITLES[1].chars().take(kept).collect::<String>() + &rest;
            let goods: Vec<_> = (0..3).map(line).collect();
            let named = lines_named(&text, &FormContent::default().skus, &goods);
            prop_assert_eq!(Vec::from_iter(named), [line(1).sku]);
        }
    }
}
