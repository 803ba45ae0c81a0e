//! One click for one approval, fences, and how an attempt settles.

use domain::{AccountId, Site};
use shopsteward_gate::{Basis, Doubt, Draft, Facts, Observation, State, codes};

use crate::fixture::{DAY_MINUTES, Fixture, OLD_ORDER, draft, kettle, order_of, refused};

#[test]
fn an_attempt_spends_its_approval_and_voids_what_overlaps() {
    let mut home = Fixture::new();
    let both = order_of(&["cup", "kettle"], 6000);
    let (token, rival, apart) =
        (home.approved(&kettle()), home.approved(&both), home.approved(&order_of(&["cup"], 1)));
    let waiting = home.prepare(&kettle()).unwrap();

    let (permit, _in_flight) = home.confirm(&token, &kettle()).unwrap();
    assert!(permit.is_for_tab("tab") && !permit.is_for_tab("other"));
    refused(home.confirm(&token, &kettle()), &codes::ACTION_ALREADY_ATTEMPTED);
    let states = [&token, &rival, &waiting, &apart].map(|token| home.state(token));
    assert_eq!(states, [State::Attempting, State::Voided, State::Voided, State::Approved]);

    assert_eq!(home.reconcile(&token, &["1"]), State::Attempting, "nothing is sent yet");
    let _sent = permit.spend();
    assert_eq!(home.reconcile(&token, &["1"]), State::Succeeded);
    refused(home.confirm(&rival, &both), &codes::PLAN_CLOSED);
    let repeated = home.gate.present(&token, &kettle().digest().unwrap(), None).unwrap();
    assert_eq!(repeated.state, State::Succeeded);
}

#[test]
fn a_fence_holds_for_years_whatever_the_quantity_profile_or_basket() {
    let mut home = Fixture::new();
    home.unknown(&order_of(&["kettle", "cup"], 6000));
    home.pass_minutes(3650 * DAY_MINUTES);
    home.restart();
    let mut two = kettle();
    two.items[0].quantity = Some(2);
    for fenced in [
        draft(&two),
        draft(&order_of(&["spoon", "cup"], 1)),
        Draft { profile: "second".parse().unwrap(), ..draft(&kettle()) },
    ] {
        refused(home.gate.prepare(fenced), &codes::PREVIOUS_ACTION_UNRESOLVED);
    }
    home.prepare(&order_of(&["spoon"], 1)).unwrap();
    home.prepare(&Facts { account: AccountId::new(Site::new("market"), "2"), ..kettle() }).unwrap();
}

#[test]
fn a_lost_caller_or_a_restart_means_unknown() {
    let mut home = Fixture::new();
    let dropped = home.unknown(&kettle());
    assert_eq!(home.state(&dropped), State::Unknown);

    let cup = order_of(&["cup"], 1);
    let token = home.approved(&cup);
    let _still_held = home.confirm(&token, &cup).unwrap();
    refused(home.placed(&token, None), &codes::CANNOT_SETTLE);
    home.restart();
    assert_eq!(home.state(&token), State::Unknown);
    refused(home.confirm(&token, &cup), &codes::ACTION_ALREADY_ATTEMPTED);
    refused(home.gate.reject(&home.owner, &token), &codes::ACTION_ALREADY_ATTEMPTED);
}

#[test]
fn only_a_new_and_unclaimed_order_settles_an_attempt() {
    let mut home = Fixture::new();
    home.bought(&kettle(), "claimed");
    let token = home.unknown(&kettle());
    assert_eq!(home.reconcile(&token, &[]), State::Unknown);
    for taken in [OLD_ORDER, "claimed"] {
        assert_eq!(home.reconcile(&token, &[taken]), State::Unknown);
        let declared = home.placed(&token, Some(taken));
        refused(declared, &codes::CANNOT_SETTLE);
    }

    let plan = home.look(&token, &["claimed", "new", "twin"]);
    let settlement = plan.attempt.unwrap().settlement.unwrap();
    assert_eq!(
        (settlement.basis, settlement.order_number.as_deref()),
        (Basis::MatchingOrder, Some("new"))
    );
    assert_eq!(settlement.duplicates_to_cancel(), ["twin"]);
}

#[test]
fn not_placed_needs_a_gone_tab_the_settling_time_and_an_empty_read() {
    let mut home = Fixture::new();
    let token = home.unknown(&kettle());
    home.pass_minutes(DAY_MINUTES);
    let tab_open = home.seen(&[]);
    refused(home.not_placed(&token, &tab_open), &codes::CANNOT_SETTLE);

    home.gate.note_tab_gone(&token).unwrap();
    home.pass_minutes(9);
    let too_early = home.seen(&[]);
    home.pass_minutes(1);
    home.gate.note_tab_gone(&token).unwrap();
    let doubtful =
        Observation { doubts: vec![Doubt::Unclear("unreadable".into())], ..home.seen(&[]) };
    for seen in [too_early, home.seen(&["new"]), doubtful] {
        refused(home.not_placed(&token, &seen), &codes::CANNOT_SETTLE);
    }

    let nothing_new = home.seen(&[OLD_ORDER]);
    assert_eq!(home.not_placed(&token, &nothing_new).unwrap().state, State::NotPlaced);
    assert_eq!(home.reconcile(&token, &["new"]), State::NotPlaced);
    home.prepare(&kettle()).unwrap();
}

#[test]
fn a_clock_set_back_during_the_read_does_not_end_the_settling_time() {
    let mut home = Fixture::new();
    let token = home.unknown(&kettle());
    let seen = home.seen(&[]);
    home.pass_minutes(-60);
    home.gate.note_tab_gone(&token).unwrap();
    refused(home.not_placed(&token, &seen), &codes::CANNOT_SETTLE);
}

#[test]
fn a_repeat_within_a_day_is_pointed_out() {
    let mut home = Fixture::new();
    home.bought(&kettle(), "42-7");
    home.pass_minutes(DAY_MINUTES - 1);
    let again = home.gate.prepare(draft(&order_of(&["cup", "kettle"], 1))).unwrap();
    assert!(matches!(&again.warnings[..], [warning] if warning.contains("42-7")));
    assert_eq!(home.gate.view(&again.plan.token).unwrap().warnings, again.warnings);
    assert!(home.gate.prepare(draft(&order_of(&["cup"], 1))).unwrap().warnings.is_empty());
    home.pass_minutes(2);
    assert!(home.gate.prepare(draft(&kettle())).unwrap().warnings.is_empty());
}

#[test]
fn pruning_forgets_unused_plans_and_never_an_attempt() {
    let mut home = Fixture::new();
    let (bought, unknown) = (home.bought(&kettle(), "1"), home.unknown(&kettle()));
    let unused = home.prepare(&order_of(&["cup"], 1)).unwrap();
    home.pass_minutes(6 * DAY_MINUTES);
    assert_eq!(home.state(&unused), State::Expired);
    home.pass_minutes(3650 * DAY_MINUTES);
    refused(home.gate.plan(&unused), &codes::CONFIRMATION_MISSING);
    assert_eq!([home.state(&bought), home.state(&unknown)], [State::Succeeded, State::Unknown]);
}
