use proptest::prelude::*;

use super::*;
use crate::flows::acts::Goods;
use crate::pack::Pack;

const REASON: &str = "Хочу изменить заказ и оформить заново";
const TITLES: [&str; 3] = ["Чай", "Чай чёрный листовой «Утро», 200 г", "Носки шерстяные"];

fn line(index: usize) -> Line {
    let (sku, title) = (Sku::parse(&(index + 1).to_string()).unwrap(), Some(TITLES[index].into()));
    Line { sku, title, quantity: Some(1), price: None }
}

fn tick(label: &str, is_on: bool) -> Field {
    Field::new(label.into(), false, Input::Tick(is_on))
}

fn choice(label: &str, options: &[&str], chosen: Option<usize>) -> Field {
    let options = options.iter().map(|&option| option.into()).collect();
    Field::new(label.into(), true, Input::Choice { options, chosen })
}

fn sheet(notes: &[&str], fields: Vec<Field>, button: &str) -> Sheet {
    let notes = notes.iter().map(|&note| note.into()).collect();
    Sheet { fields, button: button.into(), notes, ..Sheet::default() }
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
fn check(act: &Act, passed: &[Stage], sheet: &Sheet) -> Option<(Stage, Vec<usize>, bool)> {
    let pack = Pack::built_in();
    let first = usize::from(act.action() == Action::Return);
    let subject = Subject {
        goods: (0..3).map(line).collect(),
        wanted: (first..2).map(line).collect(),
        parcels: 2,
        ..Subject::default()
    };
    let passed = passed.iter().map(|stage| (*stage, Sheet::default())).collect();
    let order_texts = &["1 290 ₽".to_owned()];
    let script = Script { act, subject: &subject, pack: &pack.acts, order_texts, passed };
    let Verdict { stage, entries, is_final, .. } = script.judge(sheet).ok()?;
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
        let named = picking::named(&text, &Sheet::default().skus, &goods);
        prop_assert_eq!(Vec::from_iter(named), [line(1).sku]);
    }
}
