//! An account belongs to one home.

use std::fs;
use std::path::Path;

use domain::{AccountId, Code, Site};
use ledger::{Disk, Ledger};
use platform::Home;
use platform::register::Register;
use shopsteward_gate::{Accounts, Action, Facts, Gate, Moment, Placed, Settings, codes};
use tempfile::TempDir;

use crate::fixture::{Fixture, draft, kettle, order_of, other_passphrase, refused};

const SITE: &str = "https://shop.example";

fn gate_in(folder: &Path, register: &TempDir, origin: &'static str) -> Gate {
    let home = Home::at(folder).unwrap();
    let origins =
        |site, _: &str| Ok((site != domain::Site::STORE).then(|| origin.parse().unwrap()));
    let accounts = Accounts::new(Register::at(register.path()), &home, origins).unwrap();
    Gate::new(Ledger::new(Disk::new(&home)), "home".to_owned(), Box::new(Moment::now))
        .with_accounts(accounts)
}

/// Starts the home anew, as one of this user's.
fn join(mut home: Fixture, register: &TempDir, origin: &'static str) -> Fixture {
    home.gate = gate_in(home.folder.path(), register, origin);
    home.gate.register_earlier_attempts().unwrap();
    home
}

fn name(home: &Fixture) -> String {
    platform::files::real_path(home.folder.path()).unwrap().display().to_string()
}

#[track_caller]
fn refused_for(home: &mut Fixture, first: &str) {
    let failure = home.prepare(&order_of(&["cup"], 1)).unwrap_err();
    assert!(
        failure.is(&codes::ACCOUNT_IN_OTHER_HOME) && failure.message.contains(first),
        "{failure}"
    );
}

fn copy(home: &mut Fixture) -> TempDir {
    home.restart();
    let copy = TempDir::new().unwrap();
    for file in ["ledger.redb", "witness.json"] {
        fs::copy(home.file(file), copy.path().join(file)).unwrap();
    }
    copy
}

#[test]
fn of_homes_that_race_one_gets_the_account_until_it_lets_go_with_nothing_unsettled() {
    let register = TempDir::new().unwrap();
    let mut homes = [(); 3].map(|()| join(Fixture::new(), &register, SITE));
    let won = std::thread::scope(|threads| {
        let racers = homes.each_mut().map(|home| threads.spawn(|| home.prepare(&kettle()).is_ok()));
        racers.map(|racer| racer.join().unwrap())
    });
    assert_eq!(won.iter().filter(|won| **won).count(), 1);
    homes.rotate_left(won.iter().position(|won| *won).unwrap());
    let [mut first, mut second, third] = homes;
    refused_for(&mut second, &name(&first));
    let review = Facts { action: Action::Review, total: None, ..kettle() };
    refused(second.prepare(&review), &codes::ACCOUNT_IN_OTHER_HOME);
    refused(
        second.gate.take_over_accounts(&second.owner, &name(&first)),
        &codes::ACCOUNT_IN_OTHER_HOME,
    );

    // Another account, a guest and the same id at another site are nobody's.
    second
        .prepare(&Facts { account: AccountId::new(Site::new("market"), "2"), ..kettle() })
        .unwrap();
    let cart =
        Facts { site: Site::STORE, action: Action::HandOff, store: Some("a".into()), ..kettle() };
    second.prepare(&cart).unwrap();
    join(third, &register, "http://127.0.0.1:1").prepare(&kettle()).unwrap();

    let token = first.unknown(&kettle());
    refused(first.gate.release_accounts(&first.owner), &codes::PREVIOUS_ACTION_UNRESOLVED);
    let placed = Placed { order: Some(shopsteward_gate::Order::named("1")), paid: None };
    first.gate.declare_placed(&first.owner, &token, placed).unwrap();
    assert_eq!(first.gate.release_accounts(&first.owner).unwrap(), 1);
    let mut first = join(first, &register, SITE);
    second.prepare(&kettle()).unwrap();
    refused_for(&mut first, &name(&second));
}

#[test]
fn a_moved_home_keeps_its_account_and_a_copy_or_a_new_home_must_account_for_it() {
    let register = TempDir::new().unwrap();
    let [mut first, mut second] = [(); 2].map(|()| join(Fixture::new(), &register, SITE));
    let stale = copy(&mut first);
    let mut first = join(first, &register, SITE);
    first.unknown(&kettle());
    let moved = copy(&mut first);
    let prepare = |folder: &TempDir, sku| {
        gate_in(folder.path(), &register, SITE).prepare(draft(&order_of(&[sku], 1)))
    };
    refused(prepare(&moved, "cup"), &codes::ACCOUNT_IN_OTHER_HOME);
    drop(first);
    refused(prepare(&stale, "kettle"), &codes::ACCOUNT_IN_OTHER_HOME);
    refused(prepare(&moved, "kettle"), &codes::PREVIOUS_ACTION_UNRESOLVED);
    prepare(&moved, "cup").unwrap();

    let lost = platform::files::real_path(moved.path()).unwrap().display().to_string();
    drop(moved);
    refused_for(&mut second, &format!("take-over \"{lost}\""));
    refused(second.gate.take_over_accounts(&second.owner, "elsewhere"), &Code::INVALID_REQUEST);
    assert_eq!(second.gate.take_over_accounts(&second.owner, &lost).unwrap(), 1);
    refused(second.prepare(&kettle()), &codes::GATE_SHUT);
    refused(second.gate.release_accounts(&second.owner), &codes::GATE_SHUT);

    // A ledger that replaces a damaged one has the accounts once the owner reopens it.
    second.restart();
    fs::write(second.ledger_file(), "").unwrap();
    second.gate = gate_in(second.folder.path(), &register, SITE);
    second.gate.restore_empty(&other_passphrase()).unwrap();
    let owner = second.gate.unlock(&other_passphrase()).unwrap();
    second.gate.reopen(&owner, &[], Settings { settling_seconds: 0 }).unwrap();
    second.prepare(&kettle()).unwrap();
}

#[test]
fn attempts_from_before_the_register_claim_their_account() {
    let register = TempDir::new().unwrap();
    let [mut first, mut settled, mut unsettled] = [(); 3].map(|()| Fixture::new());
    first.bought(&kettle(), "1");
    settled.bought(&kettle(), "2");
    unsettled.unknown(&kettle());

    let [mut first, mut settled] = [first, settled].map(|home| join(home, &register, SITE));
    refused_for(&mut settled, &name(&first));
    first.prepare(&kettle()).unwrap();

    let mut unsettled = join(unsettled, &register, SITE);
    refused_for(&mut first, &name(&unsettled));
    refused_for(&mut unsettled, &name(&first));
}
