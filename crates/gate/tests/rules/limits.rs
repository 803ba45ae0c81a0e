//! Limits per order and per rolling 24 hours.

use domain::{Cause, Code, Currency, Money};
use shopsteward_gate::{Facts, PlanRefusal, State, codes};

use crate::fixture::{DAY_MINUTES, Fixture, kettle, order_of, refused};

fn costing(minor: u64, currency: Currency) -> Facts {
    Facts { total: Some(Money::new(minor, currency)), ..kettle() }
}

#[test]
fn each_currency_has_its_own_limit_or_is_refused() {
    let mut home = Fixture::new();
    for (currency, most) in [
        (Currency::RUB, 5_000_000),
        (Currency::USD, 25_000),
        (Currency::EUR, 25_000),
        (Currency::GBP, 25_000),
    ] {
        home.prepare(&costing(most, currency)).unwrap();
        refused(home.prepare(&costing(most + 1, currency)), &codes::LIMIT_EXCEEDED);
    }
    refused(home.prepare(&Facts { total: None, ..kettle() }), &Code::INTERNAL_ERROR);
    refused(home.prepare(&costing(1, Currency::CNY)), &codes::LIMIT_EXCEEDED);
    refused(home.gate.set_limit(&home.owner, Currency::CNY, Some(1), None), &Code::INVALID_REQUEST);
    home.gate.set_limit(&home.owner, Currency::CNY, Some(1), Some(1)).unwrap();
    home.restart();
    home.prepare(&costing(1, Currency::CNY)).unwrap();
}

#[test]
fn the_daily_limit_is_checked_again_at_confirm_and_rolls() {
    let mut home = Fixture::new();
    let cup = order_of(&["cup"], 1);
    let approved_early = home.approved(&cup);
    home.bought(&order_of(&["a"], 50_000), "1");
    home.bought(&order_of(&["b"], 50_000), "2");
    refused(home.confirm(&approved_early, &cup), &codes::LIMIT_EXCEEDED);
    home.prepare(&costing(1, Currency::USD)).unwrap();
    for minutes in [-3 * DAY_MINUTES, 4 * DAY_MINUTES - 1] {
        home.pass_minutes(minutes);
        refused(home.prepare(&cup), &codes::LIMIT_EXCEEDED);
    }
    home.pass_minutes(2);
    home.prepare(&cup).unwrap();
}

#[test]
fn an_unsettled_amount_counts_for_ever_and_for_a_day_after_it_is_found() {
    let mut home = Fixture::new();
    let late = home.unknown(&order_of(&["a"], 50_000));
    home.unknown(&order_of(&["b"], 50_000));
    home.pass_minutes(400 * DAY_MINUTES);
    refused(home.prepare(&kettle()), &codes::LIMIT_EXCEEDED);
    assert_eq!(home.placed(&late, Some("1")).unwrap().state, State::Succeeded);
    refused(home.prepare(&kettle()), &codes::LIMIT_EXCEEDED);
    home.pass_minutes(DAY_MINUTES + 1);
    home.prepare(&kettle()).unwrap();
}

#[test]
fn a_refusal_gives_its_amounts_to_the_agent_and_in_each_of_the_owners_languages() {
    let mut home = Fixture::new();
    home.bought(&order_of(&["a"], 50_000), "1");
    home.bought(&order_of(&["b"], 45_000), "2");
    let failure = home.prepare(&kettle()).unwrap_err();
    let Some(refusal @ PlanRefusal::OverDayLimit { total, limit }) = failure.cause() else {
        panic!("{failure}");
    };
    assert_eq!((total.minor, limit.remaining().minor), (567_900, 500_000));
    let words = refusal.owner_words();
    for text in [failure.message.as_str(), &words.en, &words.ru, &words.zh] {
        for amount in [*total, limit.remaining(), limit.per_day] {
            assert!(text.contains(&amount.to_string()), "{amount}: {text}");
        }
    }
}
