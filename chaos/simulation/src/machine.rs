//! The computer that the gate runs on: its disk, its clock and its restarts.

use std::sync::Arc;
use std::sync::atomic::AtomicI64;
use std::sync::atomic::Ordering::Relaxed;

use domain::{Result, Timestamp, Token};
use fastrand::Rng;
use gate::{Gate, Moment, Owner, Passphrase};
use jiff::SignedDuration;
use ledger::Ledger;

use crate::disk::{Device, FaultyDisk};
use crate::fault::Fault;

const START: Timestamp = Timestamp::constant(1_800_000_000, 0);

/// A ledger with a passphrase, and its unlocked owner. Made once, since Argon2 is slow.
pub struct Image {
    device: Device,
    owner: Owner,
}

impl Image {
    pub fn prepare() -> Result<Self> {
        let disk = FaultyDisk::new(&Device::default(), Rng::with_seed(0));
        let mut gate = start_gate(&disk, &Clock::default(), Rng::with_seed(0));
        let passphrase = Passphrase::new("simulated owner");
        gate.init_owner(&passphrase)?;
        let owner = gate.unlock(&passphrase)?;
        drop(gate);
        let device = disk.device().clone();
        Ok(Self { device, owner })
    }
}

/// The time of day that the machine believes in, and how long it has been up.
#[derive(Clone, Default)]
pub struct Clock(Arc<Readings>);

#[derive(Default)]
struct Readings {
    wall: AtomicI64,
    uptime: AtomicI64,
    boots: AtomicI64,
}

impl Clock {
    pub fn now(&self) -> Timestamp {
        START + SignedDuration::from_secs(self.0.wall.load(Relaxed))
    }

    pub fn pass(&self, seconds: i64) {
        self.0.uptime.fetch_add(seconds, Relaxed);
        self.jump(seconds);
    }

    pub fn jump(&self, seconds: i64) {
        self.0.wall.fetch_add(seconds, Relaxed);
    }

    pub fn reboot(&self) {
        self.0.uptime.store(0, Relaxed);
        self.0.boots.fetch_add(1, Relaxed);
    }

    fn moment(&self) -> Moment {
        let (uptime_seconds, boots) = (self.0.uptime.load(Relaxed), self.0.boots.load(Relaxed));
        Moment { wall: self.now(), uptime_seconds, boot: boots.to_string() }
    }
}

pub struct Machine {
    pub gate: Gate,
    pub owner: Owner,
    pub disk: FaultyDisk,
    pub clock: Clock,
    rng: Rng,
}

impl Machine {
    pub fn new(image: &Image, mut rng: Rng) -> Self {
        let (disk, clock) = (FaultyDisk::new(&image.device, rng.fork()), Clock::default());
        let gate = start_gate(&disk, &clock, rng.fork());
        Self { gate, owner: image.owner.clone(), disk, clock, rng }
    }

    /// Ends the gate the way that the fault would, and starts another.
    pub fn restart(&mut self, fault: Fault) {
        if fault.is_crash() {
            self.disk.device().freeze();
        }
        self.gate = start_gate(&self.disk, &self.clock, self.rng.fork());
        let mut device = self.disk.device();
        device.disarm();
        if fault.is_power_loss() {
            device.lose_power(fault == Fault::TornWrites);
        }
    }
}

fn start_gate(disk: &FaultyDisk, clock: &Clock, mut rng: Rng) -> Gate {
    let clock = clock.clone();
    // Tokens decide which pages a commit writes, so a replay needs the same ones.
    let next_token = move || Ok(Token::from_random(&std::array::from_fn(|_| rng.u8(..))));
    Gate::new(Ledger::new(disk.clone()), "home".to_owned(), Box::new(move || clock.moment()))
        .with_tokens(Box::new(next_token))
}
