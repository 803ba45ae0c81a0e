//! Plans that the owner finishes, and the pictures beside a plan.

use shopsteward_gate::{Facts, Listed, OwnerStep, Picture, State, Subject, Way, codes};

use crate::fixture::{Fixture, kettle, refused};

fn by_hand() -> Facts {
    Facts { owner_steps: vec![OwnerStep::PressButton], ..kettle() }
}

#[test]
fn the_owners_plan_is_fenced_and_counted_but_yields_no_permit() {
    let mut home = Fixture::new();
    let token = home.approved(&by_hand());

    let begun = home
        .gate
        .begin_attempt(&token, &by_hand(), Way::click("tab", Listed::Newest(Vec::new())))
        .unwrap();

    assert!(begun.permit.is_none());
    drop(begun);
    refused(home.prepare(&kettle()), &codes::PREVIOUS_ACTION_UNRESOLVED);
    assert_eq!(home.gate.view(&token).unwrap().limit.unwrap().spent, kettle().total.unwrap());
    assert_eq!(home.reconcile(&token, &["1-2"]), State::Succeeded);
}

#[test]
fn who_finishes_and_each_variant_and_price_are_part_of_the_approval() {
    let changes: [fn(&mut Facts); 4] = [
        |facts| facts.owner_steps.clear(),
        |facts| facts.is_total_a_ceiling = true,
        |facts| facts.items[0].variant = Some("42".into()),
        |facts| facts.items[0].price = facts.total,
    ];
    let mut home = Fixture::new();
    for change in changes {
        let (token, mut fresh) = (home.approved(&by_hand()), by_hand());
        change(&mut fresh);
        refused(home.confirm(&token, &fresh), &codes::PREVIEW_CHANGED);
    }
}

#[test]
fn no_order_settles_an_attempt_before_which_the_list_was_unread() {
    let mut home = Fixture::new();
    let token = home.approved(&kettle());
    let way = Way::click("tab", Listed::Unread);
    home.gate.begin_attempt(&token, &kettle(), way).unwrap().permit.unwrap().spend();
    assert_eq!(home.reconcile(&token, &["1-1"]), State::Unknown);
}

#[test]
fn pictures_go_when_the_plan_is_attempted_or_ends() {
    let mut home = Fixture::new();
    let picture = Picture {
        subject: Subject::Page,
        content_type: "image/jpeg",
        bytes: vec![1],
        outlines: Vec::new(),
    };
    let count = |home: &mut Fixture, token| home.gate.pictures(&home.owner, token).unwrap().len();
    let tokens = [home.approved(&kettle()), home.prepare(&kettle()).unwrap()];
    for token in &tokens {
        home.gate.keep_pictures(token.clone(), vec![picture.clone()]);
        assert_eq!(count(&mut home, token), 1);
    }
    home.gate.reject(&home.owner, &tokens[1]).unwrap();
    assert_eq!(tokens.each_ref().map(|token| count(&mut home, token)), [1, 0]);
    drop(home.confirm(&tokens[0], &kettle()).unwrap());
    assert_eq!(count(&mut home, &tokens[0]), 0);
}
