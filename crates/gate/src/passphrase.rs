//! Proving that the owner is present.

use std::fmt;

use argon2::password_hash::phc::PasswordHash;
use argon2::password_hash::{PasswordHasher, PasswordVerifier};
use argon2::{Argon2, Params};
use domain::{Code, Failure, Result, Timestamp};
use jiff::SignedDuration;
use ledger::{ClockLog, Lock, Transaction};
use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;

use crate::{Gate, codes, void_open_plans};

const MIN_CHARACTERS: usize = 8;
/// OWASP's setting for one pass. Under 32 MiB, glibc would keep a copy for every thread that checked.
const MEMORY_KIB: u32 = 46 << 10;
const FREE_TRIES: u32 = 5;
/// The wait doubles from one minute to 64, which leaves a guesser about 22 tries a day.
const MAX_DOUBLINGS: u32 = 6;

/// Never printed: its `Debug` shows nothing.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Passphrase(String);

impl Passphrase {
    /// Keyboards differ in how they send `й` or `é`, so the text is normalised.
    pub fn new(typed: &str) -> Self {
        Self(typed.nfkc().collect())
    }

    pub fn check_strength(&self) -> Result<()> {
        if self.0.trim().chars().count() < MIN_CHARACTERS {
            return Err(Code::INVALID_REQUEST
                .because(format!("A passphrase needs at least {MIN_CHARACTERS} characters.")));
        }
        Ok(())
    }

    pub(crate) fn to_lock(&self) -> Result<Lock> {
        self.check_strength()?;
        let cost = Params::new(MEMORY_KIB, 1, 1, None).map_err(Failure::internal)?;
        let hash =
            Argon2::from(cost).hash_password(self.0.as_bytes()).map_err(Failure::internal)?;
        Ok(Lock { hash: hash.to_string(), misses: 0, last_miss_at: None })
    }

    pub(crate) fn opens(&self, lock: &Lock) -> bool {
        PasswordHash::new(&lock.hash)
            .is_ok_and(|hash| Argon2::default().verify_password(self.0.as_bytes(), &hash).is_ok())
    }
}

impl fmt::Debug for Passphrase {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Passphrase(..)")
    }
}

/// Proof that the passphrase was given. It stops working when the passphrase changes.
#[derive(Clone)]
pub struct Owner {
    hash: String,
}

impl Gate {
    /// Sets the first passphrase. It never replaces one.
    pub fn init_owner(&mut self, passphrase: &Passphrase) -> Result<()> {
        self.transact(|ledger, now| {
            if ledger.policy()?.lock.is_some() {
                return Err(codes::owner_exists());
            }
            set_lock(ledger, passphrase, "passphrase_set", now)
        })
    }

    pub fn unlock(&mut self, passphrase: &Passphrase) -> Result<Owner> {
        // The try is counted before it is checked, so killing the daemon wins no free guess.
        let lock = self.transact(|ledger, now| {
            let mut policy = ledger.policy()?;
            let lock = policy.lock.as_mut().ok_or_else(not_set)?;
            let wait = wait_before_next_try(lock, &policy.clock, now);
            if wait.is_positive() {
                return Err(codes::OWNER_LOCKED.because(format!(
                    "Too many wrong passphrases. Try again in {} s.",
                    wait.as_secs() + 1
                )));
            }
            lock.misses = lock.misses.saturating_add(1);
            lock.last_miss_at = Some(now);
            let lock = lock.clone();
            ledger.set_policy(&policy)?;
            Ok(lock)
        })?;
        if !passphrase.opens(&lock) {
            self.transact(|ledger, now| ledger.log(now, "wrong_passphrase", None, ""))?;
            return Err(codes::WRONG_PASSPHRASE.because("That is not the owner's passphrase."));
        }
        self.transact(|ledger, _| {
            let mut policy = ledger.policy()?;
            policy.lock = Some(Lock { hash: lock.hash.clone(), misses: 0, last_miss_at: None });
            ledger.set_policy(&policy)
        })?;
        Ok(Owner { hash: lock.hash })
    }

    /// Fails once the passphrase has changed.
    pub fn check_owner(&mut self, owner: &Owner) -> Result<()> {
        self.transact_as(owner, |_, _| Ok(()))
    }

    pub fn change_passphrase(&mut self, owner: &Owner, new: &Passphrase) -> Result<()> {
        self.transact_as(owner, |ledger, now| set_lock(ledger, new, "passphrase_changed", now))
    }

    /// Replaces a forgotten passphrase. Anyone can ask for this, so the caller must first have
    /// signed every buying account out.
    pub fn reset_owner(&mut self, new: &Passphrase) -> Result<()> {
        self.transact(|ledger, now| {
            void_open_plans(ledger, "The passphrase was reset.", now, |_| true)?;
            set_lock(ledger, new, "passphrase_reset", now)
        })
    }

    pub(crate) fn transact_as<T>(
        &mut self,
        owner: &Owner,
        work: impl FnOnce(&mut Transaction, Timestamp) -> Result<T>,
    ) -> Result<T> {
        self.transact(|ledger, now| {
            if ledger.policy()?.lock.is_none_or(|lock| lock.hash != owner.hash) {
                return Err(codes::WRONG_PASSPHRASE
                    .because("The passphrase has changed. Give the new one."));
            }
            work(ledger, now)
        })
    }
}

fn set_lock(
    ledger: &mut Transaction,
    passphrase: &Passphrase,
    event: &str,
    now: Timestamp,
) -> Result<()> {
    let mut policy = ledger.policy()?;
    policy.lock = Some(passphrase.to_lock()?);
    ledger.set_policy(&policy)?;
    ledger.log(now, event, None, "")
}

fn wait_before_next_try(lock: &Lock, clock: &ClockLog, now: Timestamp) -> SignedDuration {
    match (lock.misses.checked_sub(FREE_TRIES), lock.last_miss_at) {
        // The distance either way, so that a clock set far back does not lock the owner out for years.
        (Some(extra), Some(last)) => {
            SignedDuration::from_mins(1 << extra.min(MAX_DOUBLINGS))
                - clock.between(last, now).abs()
        }
        _ => SignedDuration::ZERO,
    }
}

fn not_set() -> Failure {
    codes::OWNER_NOT_SET
        .because("No passphrase is set yet. Run `shopsteward owner init` in a terminal.")
}
