//! Acts that leave no order.

use domain::Token;
use shopsteward_gate::{Action, Basis, Facts, State, codes};

use crate::fixture::{DAY_MINUTES, Fixture, OLD_ORDER, kettle, refused};

fn act(action: Action) -> Facts {
    Facts { action, total: None, ..kettle() }
}

fn unknown(home: &mut Fixture, facts: &Facts) -> Token {
    let token = home.prepare(facts).unwrap();
    refused(home.gate.approve(&home.owner, &token, "5679"), &codes::TOTAL_MISMATCH);
    home.gate.approve(&home.owner, &token, "0").unwrap();
    home.confirm(&token, facts).unwrap().0.spend();
    token
}

#[test]
fn an_earlier_return_never_settles_a_new_attempt() {
    let (mut home, facts) = (Fixture::new(), act(Action::Return));
    let first = unknown(&mut home, &facts);
    assert_eq!(home.reconcile(&first, &["R1"]), State::Succeeded);
    let second = unknown(&mut home, &facts);
    assert_eq!(home.reconcile(&second, &[OLD_ORDER, "R1"]), State::Unknown);

    // The site has not shown the second yet, so the next new return could be either's.
    home.placed(&second, None).unwrap();
    let third = unknown(&mut home, &facts);
    assert_eq!(home.reconcile(&third, &["R2"]), State::Unknown);
    home.placed(&third, Some("R3")).unwrap();

    home.pass_minutes(DAY_MINUTES + 1);
    let fourth = unknown(&mut home, &facts);
    assert_eq!(home.reconcile(&fourth, &["R4"]), State::Succeeded);
    assert!(home.gate.limits().unwrap().iter().all(|limit| limit.spent.minor == 0));
}

#[test]
fn a_later_discount_request_may_read_the_same() {
    let mut home = Fixture::new();
    for _ in 0..2 {
        let token = unknown(&mut home, &act(Action::Discount));
        let plan = home.look(&token, &["requested"]);
        assert_eq!(plan.attempt.unwrap().settlement.unwrap().basis, Basis::ReadBack);
    }
}
