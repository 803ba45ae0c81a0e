//! Questions, ten at a time, each with only its first answer at first.
//!
//! Coffee has the captured state, whose pages go by number. Other goods have the newer one.

use std::ops::Range;

use maud::{Markup, html};
use serde_json::{Map, Value, json};

use super::opinions::{Line, Review};
use super::params::Params;
use super::review_rows::{byline, replier};
use crate::faults::FeedFault;
use crate::ozon::catalogue::Group;
use crate::ozon::page::Page;
use crate::ozon::wording::day;

const PER_PAGE: u32 = 10;

pub fn own_page(page: &Page, line: &Line, params: &Params) -> Markup {
    let is_older = line.product.group == Group::Coffee;
    let from = match page.market.faults.now().feed_fault {
        FeedFault::PageRepeats => 0,
        _ if is_older => params.page.saturating_sub(1).saturating_mul(PER_PAGE),
        _ => params.page_key.parse().unwrap_or(0),
    };
    let numbers = stretch(line, from);
    let rows = html! { @for number in numbers.clone() { (row(line, number)) } };
    if is_older {
        return page.widget("webListQuestions", &joined_state(line, numbers), &rows);
    }
    if numbers.end < line.question_count() {
        let (path, key) = (line.product.path(), numbers.end);
        let next = format!("{path}questions/?layout_page_index=2&page_key={key}");
        page.state("paginator", &json!({ "nextPage": next }));
    }
    page.widget("webPDPListQuestions", &nested_state(line, numbers), &rows)
}

pub fn card_rows(line: &Line, from: u32) -> Markup {
    let numbers = stretch(line, from);
    let rows = html! {
        @for number in numbers.clone() { (row(line, number)) }
        @if numbers.end < line.question_count() {
            button data-load=(line.part("questions", &format!("from={}", numbers.end))) {
                "Показать больше вопросов"
            }
        }
    };
    if from > 0 {
        rows
    } else {
        html! { div data-widget="webListQuestions" { (rows) } }
    }
}

pub fn answers(line: &Line, number: u32, wanted: Range<u32>) -> Markup {
    html! {
        @for answer in wanted.start..wanted.end.min(answer_count(number)) {
            div data-answer-id=(answer_id(number, answer)) {
                (byline(line, answer, Review(number).date()))
                div { (answer_text(number, answer)) }
                div { span { "Вам помог этот ответ?" } button { "Да 2" } button { "Нет 0" } }
            }
        }
    }
}

fn row(line: &Line, number: u32) -> Markup {
    html! {
        div data-question-id=(question_id(number)) {
            div { a href=(line.product.path()) { (line.product.title) } div { (day(Review(number).date())) } }
            div { div { (question_text(number)) } div { (Review(number).author()) } button { span { "1" } } }
            div {
                (answers(line, number, 0..1))
                @if let Some(more) = more_label(number) {
                    button data-load=(line.part("answers", &format!("number={number}"))) { (more) }
                }
            }
        }
    }
}

fn joined_state(line: &Line, numbers: Range<u32>) -> Value {
    let (mut questions, mut answers, mut links) = (Map::new(), Map::new(), Map::new());
    for number in numbers.clone() {
        let post = |id, author: &str, role, text| {
            let (author, date) =
                (json!({ "name": author, "partnerCaption": role }), day(Review(number).date()));
            json!({ "id": id, "author": author, "content": text, "createdAt": date })
        };
        let id = question_id(number);
        let mut question = post(id, &Review(number).author(), "", question_text(number));
        question["getAnswersAction"] =
            more_label(number).map(|it| json!({ "loadMoreText": it })).into();
        questions.insert(id.to_string(), question);
        if answer_count(number) > 0 {
            let first = answer_id(number, 0);
            answers.insert(
                first.to_string(),
                post(first, replier(line, 0), "Продавец", answer_text(number, 0)),
            );
            links.insert(id.to_string(), json!([first.to_string()]));
        }
    }
    let order: Vec<_> = numbers.map(|number| question_id(number).to_string()).collect();
    json!({ "questions": questions, "answers": answers, "questionAnswers": links, "questionsIds": order })
}

fn nested_state(line: &Line, numbers: Range<u32>) -> Value {
    let question = |number| {
        let post = |author: &str, text: String| {
            json!({
                "author": { "name": { "text": author } },
                "createdAt": { "text": day(Review(number).date()) },
                "text": { "text": format!("<p>{text}</p>") },
            })
        };
        let mut question = post(&Review(number).author(), question_text(number));
        question["questionUuid"] = question_id(number).to_string().into();
        let mut first = post(replier(line, 0), answer_text(number, 0));
        first["answerUuid"] = answer_id(number, 0).to_string().into();
        question["answers"] = Vec::from_iter((answer_count(number) > 0).then_some(first)).into();
        if let Some(more) = more_label(number) {
            question["loadMoreAnswers"] = json!({ "title": more });
        }
        question
    };
    json!({ "questions": numbers.map(question).collect::<Vec<_>>() })
}

fn stretch(line: &Line, from: u32) -> Range<u32> {
    from..from.saturating_add(PER_PAGE).min(line.question_count())
}

fn answer_count(number: u32) -> u32 {
    match number {
        0 => 2,
        1 => 0,
        _ => 1,
    }
}

fn more_label(number: u32) -> Option<&'static str> {
    (answer_count(number) > 1).then_some("Еще 1 ответ")
}

/// Not in the list's order, as a map's keys would be.
fn question_id(number: u32) -> u64 {
    9_000_000_000 - u64::from(number)
}

fn answer_id(number: u32, answer: u32) -> u64 {
    question_id(number) * 10 + u64::from(answer)
}

fn question_text(number: u32) -> String {
    format!("Вопрос номер {number}?")
}

fn answer_text(number: u32, answer: u32) -> String {
    format!("Ответ {answer} на вопрос {number}.")
}
