use super::*;
use crate::pack::Pack;

fn field(label: &str, input: Input) -> Field {
    Field::new(label.into(), false, input)
}

fn line(label: &str, value: &str) -> Field {
    let (max_length, is_multiline, is_locked) = (Some(5), false, false);
    field(label, Input::Text { value: value.into(), max_length, is_multiline, is_locked })
}

fn choice(label: &str, options: &[&str]) -> Field {
    let options = options.iter().map(|&option| option.into()).collect();
    field(label, Input::Choice { options, chosen: None })
}

fn check(fields: Vec<Field>, answers: &[Answer<'_>]) -> Result<(Vec<Step>, Vec<Term>), Shortfall> {
    let pack = Pack::built_in();
    fit(&Sheet { fields, ..Sheet::default() }, answers, &pack.acts.form)
}

#[test]
fn every_field_is_bound_and_the_choice_is_made_last() {
    let fields = vec![
        choice("Оценка", &["5 звёзд", "4 звезды"]),
        line("Отзыв", ""),
        line("Недостатки", "draft"),
        field("Анонимно", Input::Tick(true)),
        field("Фото", Input::Files { takes_many: true }),
    ];
    let answers = [Answer::Stars(4), Answer::Files(2, "mediaIds"), Answer::Text("Да")];

    let (steps, terms) = check(fields, &answers).unwrap();

    let steps: Vec<_> = steps.into_iter().map(|step| (step.field, step.entry)).collect();
    assert_eq!(steps, [(1, Entry::Type("Да".into())), (4, Entry::Attach), (0, Entry::Choose(1))]);
    let values: Vec<_> = terms.iter().map(|term| term.value.as_str()).collect();
    assert_eq!(values, ["4 звезды", "Да", "draft", "on", "the files below"]);
}

#[test]
fn what_does_not_clearly_fit_is_refused() {
    let quantity = |is_implied| Answer::Quantity { wanted: 1, is_implied };
    let required = |field| Field { is_required: true, ..field };
    for (fields, answers, missing) in [
        (vec![choice("Причина", &["Брак"])], vec![Answer::Reason("Бр")], "reason"),
        (vec![choice("Причина", &["Брак", "брак!"])], vec![Answer::Reason("Брак")], "reason"),
        (vec![choice("Оценка", &["Плохо", "Хорошо"])], vec![Answer::Stars(2)], "stars"),
        (vec![line("Отзыв", ""), line("Комментарий", "")], vec![Answer::Text("Да")], "text"),
        (vec![line("Отзыв: недостатки", "")], vec![Answer::Text("а"), Answer::Cons("б")], "cons"),
        (vec![line("Отзыв", "")], vec![Answer::Text("😀😀😀")], "text"),
        (vec![line("Отзыв", "")], vec![Answer::Text("а\nб")], "text"),
        (vec![line("Отзыв", "")], vec![Answer::Files(1, "mediaIds")], "mediaIds"),
        (vec![field("", Input::Files { takes_many: false })], vec![Answer::Files(2, "ids")], "ids"),
        (vec![], vec![quantity(false)], "quantity"),
        (vec![choice("Способ", &["Почта"])], vec![quantity(true)], "form"),
        (vec![required(line("Телефон", ""))], vec![], "form"),
        (vec![required(field("Согласен", Input::Tick(false)))], vec![], "form"),
        (vec![field("Способ", Input::Unreadable)], vec![], "form"),
    ] {
        assert_eq!(check(fields, &answers).unwrap_err().missing, missing, "{answers:?}");
    }
}
