//! A store's cart: handed off, simulated, and held to the owner's lists.

use domain::{AccountId, Code, Currency, Money, Site, Token};
use shopsteward_gate::{Action, AllowListChange, Facts, State, codes};

use crate::fixture::{DAY_MINUTES, Fixture, kettle, order_of, refused};

fn cart(sku: &str) -> Facts {
    Facts {
        site: Site::Store,
        account: AccountId::new(Site::Store, "shp:a.example"),
        action: Action::HandOff,
        total: Some(Money::new(25_000, Currency::USD)),
        store: Some("shp:a.example".into()),
        ..order_of(&[sku], 0)
    }
}

fn handed_off(home: &mut Fixture, facts: &Facts) -> Token {
    let token = home.approved(facts);
    let (permit, _in_flight) = home.confirm(&token, facts).unwrap();
    home.gate.hand_off(permit.spend(), "https://a.example/cart".into()).unwrap();
    token
}

fn allow(home: &mut Fixture, stores: &[&str], addresses: &[&str]) -> domain::Result<()> {
    let list = |ids: &[&str]| Some(ids.iter().map(ToString::to_string).collect());
    let change = AllowListChange { stores: list(stores), addresses: list(addresses) };
    home.gate.change_allow_lists(&home.owner, &change)
}

#[test]
fn a_hand_off_stays_fenced_and_counted_until_the_owner_speaks() {
    let mut home = Fixture::new();
    let (paid, left) = (handed_off(&mut home, &cart("a")), handed_off(&mut home, &cart("b")));
    home.kill();
    home.pass_minutes(400 * DAY_MINUTES);

    assert_eq!(home.reconcile(&paid, &["looks-like-it"]), State::HandedOff);
    refused(home.prepare(&cart("a")), &codes::PREVIOUS_ACTION_UNRESOLVED);
    refused(home.prepare(&cart("c")), &codes::LIMIT_EXCEEDED);
    refused(home.confirm(&paid, &cart("a")), &codes::ACTION_ALREADY_ATTEMPTED);

    assert_eq!(home.placed(&paid, None).unwrap().state, State::Succeeded);
    refused(home.prepare(&cart("c")), &codes::LIMIT_EXCEEDED);
    assert_eq!(home.gate.declare_not_paid(&home.owner, &left).unwrap().state, State::NotPlaced);
    home.prepare(&cart("b")).unwrap();
    refused(home.gate.declare_not_paid(&home.owner, &paid), &codes::CANNOT_SETTLE);
}

#[test]
fn a_click_cannot_be_waved_away_like_a_cart() {
    let mut home = Fixture::new();
    let click = home.unknown(&kettle());
    refused(home.gate.declare_not_paid(&home.owner, &click), &codes::CANNOT_SETTLE);
}

#[test]
fn an_attempt_that_lost_its_caller_is_never_handed_off() {
    let mut home = Fixture::new();
    let token = home.approved(&cart("a"));
    let (permit, in_flight) = home.confirm(&token, &cart("a")).unwrap();
    drop(in_flight);
    refused(home.gate.hand_off(permit.spend(), "url".into()), &codes::ACTION_ALREADY_ATTEMPTED);
    assert_eq!(home.state(&token), State::Unknown);
}

#[test]
fn a_simulated_order_spends_nothing_and_a_real_one_cannot_end_as_one() {
    let mut home = Fixture::new();
    let rehearsal = Facts { action: Action::SimulatedOrder, ..cart("a") };
    for _ in 0..3 {
        let token = home.approved(&rehearsal);
        let (permit, _in_flight) = home.confirm(&token, &rehearsal).unwrap();
        assert_eq!(home.gate.finish_simulated(permit.spend()).unwrap().state, State::Succeeded);
    }
    assert!(home.gate.limits().unwrap().iter().all(|limit| limit.spent.minor == 0));
    let costing = |total| Facts { total: Some(total), ..rehearsal.clone() };
    home.prepare(&costing(Money::new(1, Currency::CNY))).unwrap();
    refused(home.prepare(&costing(Money::new(25_001, Currency::USD))), &codes::LIMIT_EXCEEDED);

    let real = home.approved(&cart("a"));
    let (permit, _in_flight) = home.confirm(&real, &cart("a")).unwrap();
    refused(home.gate.finish_simulated(permit.spend()), &codes::ACTION_ALREADY_ATTEMPTED);
}

#[test]
fn the_lists_hold_at_prepare_and_again_at_confirm() {
    let mut home = Fixture::new();
    let addressed = Facts { address: Some("home".into()), ..cart("a") };
    refused(home.prepare(&addressed), &codes::ADDRESS_NOT_ALLOWED);
    refused(allow(&mut home, &[""], &[]), &Code::INVALID_REQUEST);

    allow(&mut home, &["SHP:a.example"], &["home"]).unwrap();
    refused(home.prepare(&kettle()), &codes::STORE_NOT_ALLOWED);
    let token = home.approved(&addressed);

    allow(&mut home, &["ozon"], &["home"]).unwrap();
    home.prepare(&kettle()).unwrap();
    refused(home.confirm(&token, &addressed), &codes::STORE_NOT_ALLOWED);
    allow(&mut home, &[], &[]).unwrap();
    refused(home.confirm(&token, &addressed), &codes::ADDRESS_NOT_ALLOWED);
}
