//! What is sealed for the owner opens with their passphrase, and with nothing else.

use argon2::Argon2;
use argon2::password_hash::PasswordHasher;
use ledger::{Disk, Ledger, Lock, Policy};
use platform::Home;
use shopsteward_gate::{Owner, Passphrase, Sealed, codes};

use crate::fixture::{Fixture, kettle, other_passphrase, passphrase, refused};

const SECRET: &[u8] = b"a session";

fn seal(home: &mut Fixture) -> Sealed {
    home.gate.sealing_key().unwrap().seal(SECRET).unwrap()
}

fn opens(sealed: &Sealed, owner: Option<&Owner>) -> bool {
    sealed.open(owner).is_some_and(|plain| *plain == SECRET)
}

#[test]
fn a_seal_outlasts_a_new_passphrase_and_a_restore_but_not_a_reset() {
    let mut home = Fixture::new();
    let backup = home.file("backup");
    home.gate.back_up(&home.owner, &backup).unwrap();
    let early = seal(&mut home);
    assert!(!opens(&early, None) && !opens(&early, Some(&Fixture::new().owner)));

    home.gate.change_passphrase(&home.owner, &other_passphrase()).unwrap();
    let (late, owner) = (seal(&mut home), home.gate.unlock(&other_passphrase()).unwrap());
    assert!(opens(&early, Some(&owner)));

    home.restart();
    std::fs::remove_file(home.ledger_file()).unwrap();
    home.gate.restore(&passphrase(), &backup).unwrap();
    assert!(opens(&late, Some(&home.gate.unlock(&passphrase()).unwrap())));

    home.gate.reset_owner(&passphrase()).unwrap();
    assert!(!opens(&late, Some(&home.gate.unlock(&passphrase()).unwrap())));
}

#[test]
fn an_older_lock_gets_a_key_without_the_passphrase_and_its_hash_leaves_the_disk() {
    let mut home = Fixture::new();
    home.unknown(&kettle());
    home.restart();
    let hash = Argon2::default().hash_password(b"older passphrase").unwrap().to_string();
    let lock = Some(Lock { hash: hash.clone(), keys: None, misses: 0, last_miss_at: None });
    Ledger::new(Disk::new(&Home::at(home.folder.path()).unwrap()))
        .transact(|ledger| ledger.set_policy(&Policy { lock, ..ledger.policy()? }))
        .unwrap();
    let is_on_disk = |home: &mut Fixture| {
        home.restart();
        let mut files = std::fs::read_dir(home.folder.path()).unwrap();
        files.any(|file| {
            String::from_utf8_lossy(&std::fs::read(file.unwrap().path()).unwrap()).contains(&hash)
        })
    };
    assert!(is_on_disk(&mut home));

    let sealed = seal(&mut home);

    assert!(!is_on_disk(&mut home));
    refused(home.prepare(&kettle()), &codes::PREVIOUS_ACTION_UNRESOLVED);
    refused(home.gate.unlock(&passphrase()), &codes::WRONG_PASSPHRASE);
    let owner = home.gate.unlock(&Passphrase::new("older passphrase")).unwrap();
    assert!(opens(&sealed, Some(&owner)));
    // A backup of the older ledger has the hash, so the key made from it is not used again.
    assert!(!sealed.is_for(home.gate.sealing_key().unwrap()));
    assert!(opens(&seal(&mut home), Some(&owner)));
}
