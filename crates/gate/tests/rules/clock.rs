//! A clock that jumps forward shortens no wait.

use shopsteward_gate::{State, codes};

use crate::fixture::{DAY_MINUTES, Fixture, kettle, order_of, refused};

#[test]
fn the_settling_time_is_real_time() {
    let jumps: [fn(&mut Fixture); 3] = [|_| {}, Fixture::kill, Fixture::reboot];
    for meanwhile in jumps {
        let mut home = Fixture::new();
        let token = home.unknown(&kettle());
        home.gate.note_tab_gone(&token).unwrap();
        home.set_clock_forward(11);
        meanwhile(&mut home);
        let seen = home.seen(&[]);
        refused(home.not_placed(&token, &seen), &codes::CANNOT_SETTLE);
        home.pass_minutes(10);
        let seen = home.seen(&[]);
        assert_eq!(home.not_placed(&token, &seen).unwrap().state, State::NotPlaced);
    }
}

#[test]
fn the_24_hours_are_real_time() {
    let mut home = Fixture::new();
    home.bought(&order_of(&["a"], 50_000), "1");
    home.bought(&order_of(&["b"], 50_000), "2");
    for minutes in [DAY_MINUTES + 60, 9 * DAY_MINUTES] {
        home.set_clock_forward(minutes);
        home.kill();
        refused(home.prepare(&kettle()), &codes::LIMIT_EXCEEDED);
    }
    home.pass_minutes(DAY_MINUTES - 1);
    refused(home.prepare(&kettle()), &codes::LIMIT_EXCEEDED);
    home.pass_minutes(2);
    home.prepare(&kettle()).unwrap();
}

#[test]
fn a_clock_that_is_years_behind_and_then_put_right_lengthens_no_wait() {
    let mut home = Fixture::new();
    let token = home.unknown(&kettle());
    home.gate.note_tab_gone(&token).unwrap();
    for minutes in [-9000 * DAY_MINUTES, 9000 * DAY_MINUTES] {
        home.set_clock_forward(minutes);
        home.pass_minutes(4);
        let seen = home.seen(&[]);
        refused(home.not_placed(&token, &seen), &codes::CANNOT_SETTLE);
    }
    home.pass_minutes(2);
    let seen = home.seen(&[]);
    assert_eq!(home.not_placed(&token, &seen).unwrap().state, State::NotPlaced);
}

#[test]
fn jumps_between_two_restarts_lengthen_no_later_wait() {
    let mut home = Fixture::new();
    let token = home.unknown(&kettle());
    for _ in 0..2 {
        home.set_clock_forward(60);
        home.gate.overview().unwrap();
        home.pass_minutes(5);
        home.reboot();
        home.gate.overview().unwrap();
    }
    home.pass_minutes(1);
    home.gate.note_tab_gone(&token).unwrap();
    home.pass_minutes(11);
    let seen = home.seen(&[]);
    assert_eq!(home.not_placed(&token, &seen).unwrap().state, State::NotPlaced);
}

#[test]
fn a_jump_forward_frees_no_limit_after_a_start_with_the_clock_behind() {
    let mut home = Fixture::new();
    home.bought(&order_of(&["a"], 50_000), "1");
    home.bought(&order_of(&["b"], 50_000), "2");
    home.reboot();
    for minutes in [-30, 2 * DAY_MINUTES] {
        home.set_clock_forward(minutes);
        refused(home.prepare(&kettle()), &codes::LIMIT_EXCEEDED);
    }
}
