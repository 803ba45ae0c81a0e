//! A new ledger against ones with years of purchases.

use std::time::{Duration, Instant};

use domain::{AccountId, Currency, Money, Site, Timestamp, Token};
use gate::{
    Action, Draft, Facts, Gate, Item, Listed, Match, Moment, Observation, Passphrase, Plan,
    Settings, Way,
};
use jiff::SignedDuration;
use ledger::{Disk, Ledger};
use platform::Home;
use serde_json::json;
use shopsteward_tests::{Options, PASSPHRASE, World};

use crate::report::{Memory, median, row, table, time, verdict};
use crate::session::Session;

const SIZES: [u32; 3] = [0, 10_000, 100_000];
const BATCH: usize = 10_000;
const ROUNDS: usize = 9;

struct Cost {
    confirm: Duration,
    start: Duration,
    first_use: Duration,
    memory: Memory,
}

pub async fn measure(options: &Options) {
    let mut costs = Vec::new();
    for attempts in SIZES {
        let world = World::empty_with(options.clone());
        let home = Home::at(world.home()).unwrap();
        let template = open_gate(&home).init_and_buy();
        add_history(&home, &template, attempts);
        let confirm = open_gate(&home).time_confirm();
        costs.push(start_daemon(&world, confirm).await);
    }
    let [new, old, oldest] = &costs[..] else { unreachable!() };
    table("A long history", &["Measure", "New", "10,000 attempts", "100,000 attempts", "Target"]);
    let timed = |measure: &str, of: fn(&Cost) -> Duration, target: String| {
        row(&[&measure, &time(of(new)), &time(of(old)), &time(of(oldest)), &target]);
    };
    let flat =
        |of: fn(&Cost) -> Duration| verdict("flat, within 1.5×", of(oldest) * 2 <= of(new) * 3);
    timed("Confirm's durable commit", |it| it.confirm, flat(|it| it.confirm));
    timed("Daemon start to first answer", |it| it.start, flat(|it| it.start));
    let target = verdict("linear", oldest.first_use <= old.first_use * 10);
    timed("First use of the ledger, which checks the file", |it| it.first_use, target);
    let target = verdict("linear", oldest.memory.bytes <= old.memory.bytes * 10);
    row(&[&"The daemon's memory", &new.memory, &old.memory, &oldest.memory, &target]);
}

/// The gate in this process: in a whole confirm, the browser's seconds would hide its time.
struct Buyer(Gate);

fn open_gate(home: &Home) -> Buyer {
    let ledger = Ledger::new(Disk::new(home));
    Buyer(Gate::new(ledger, home.fingerprint().unwrap(), Box::new(Moment::now)))
}

impl Buyer {
    fn init_and_buy(mut self) -> Plan {
        self.0.init_owner(&Passphrase::new(PASSPHRASE)).unwrap();
        self.buy("first").0
    }

    fn time_confirm(mut self) -> Duration {
        median((0..ROUNDS).map(|round| self.buy(&format!("new-{round}")).1).collect())
    }

    /// Also gives the time from the confirm's checks to its permit.
    fn buy(&mut self, order: &str) -> (Plan, Duration) {
        let item = Item {
            sku: "1".into(),
            title: "Чайник электрический".into(),
            quantity: Some(1),
            ..Item::default()
        };
        let facts = Facts {
            total: Some(Money::new(10_000, Currency::RUB)),
            ..Facts::new(
                Site::new("ozon"),
                AccountId::new(Site::new("ozon"), "1"),
                Action::Checkout,
                vec![item],
            )
        };
        let draft = Draft {
            profile: "ozon".parse().unwrap(),
            facts: facts.clone(),
            worker_data: serde_json::Value::Null,
            lifetime: Duration::from_mins(15),
        };
        let token = self.0.prepare(draft).unwrap().plan.token;
        let owner = self.0.unlock(&Passphrase::new(PASSPHRASE)).unwrap();
        self.0.approve(&owner, &token, "100").unwrap();
        let started = Instant::now();
        let way = Way::click("tab", Listed::Newest(Vec::new()));
        let _attempt = self.0.begin_attempt(&token, &facts, way).unwrap();
        let took = started.elapsed();
        let matching = vec![Match::named(order)];
        let seen = Observation { started_at: Timestamp::now(), matching, doubts: Vec::new() };
        (self.0.reconcile(&token, &seen, Settings::default()).unwrap(), took)
    }
}

/// Copies of a settled purchase, an hour apart and ending two days ago, each with the four audit
/// entries that it would have left.
fn add_history(home: &Home, template: &Plan, attempts: u32) {
    let mut ledger = Ledger::new(Disk::new(home));
    let ages: Vec<u32> = (0..attempts).rev().collect();
    for batch in ages.chunks(BATCH) {
        let written = ledger.transact(|ledger| {
            for age in batch {
                let at = template.created_at - SignedDuration::from_hours(48 + i64::from(*age));
                let token = Token::from_random(&platform::random()?);
                let mut plan = Plan { token, created_at: at, expires_at: at, ..template.clone() };
                plan.click_mut().unwrap().watch = ledger::Watch::Over;
                let attempt = plan.attempt.as_mut().unwrap();
                let settlement = attempt.settlement.as_mut().unwrap();
                (attempt.at, settlement.at) = (at, at);
                settlement.order_number = Some(format!("old-{age}"));
                for event in ["prepared", "approved", "attempting"] {
                    ledger.log(at, event, Some(&plan.token), plan.digest.as_str())?;
                }
                ledger.save(&plan, at)?;
            }
            Ok(())
        });
        written.unwrap();
    }
}

async fn start_daemon(world: &World, confirm: Duration) -> Cost {
    let (mut starts, mut first_uses, mut memory) = (Vec::new(), Vec::new(), Memory { bytes: 0 });
    for _ in 0..ROUNDS {
        let mut session = Session::start(world.command(&["serve"])).await;
        starts.push(session.call("pdd_profiles_list", json!({})).await.took);
        let status = session.call("steward_status", json!({})).await;
        assert!(status.json()["ledgerFailure"].is_null(), "{}", status.text);
        first_uses.push(status.took);
        memory = memory.max(Memory::of(&[status.json()["daemon"]["pid"].as_u64().unwrap()]));
        session.close().await;
        world.run(&["stop"]).await.unwrap();
    }
    Cost { confirm, start: median(starts), first_use: median(first_uses), memory }
}
