//! The whole program with hooks: at each point the daemon tells the suite where it is, and waits for
//! one line of orders.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use ractor::ActorCell;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::TcpStream;

static ACTORS: Mutex<BTreeMap<String, ActorCell>> = Mutex::new(BTreeMap::new());

fn main() -> std::process::ExitCode {
    waypoint::HOOKS
        .get_or_init(|| waypoint::Hooks { reach: |point| Box::pin(reach(point)), enrol });
    shopsteward::main(shopsteward::workers())
}

fn enrol(name: &str, actor: ActorCell) {
    ACTORS.lock().unwrap_or_else(PoisonError::into_inner).insert(name.to_owned(), actor);
}

async fn reach(point: &str) {
    let Some((mut suite, orders)) = ask(point).await else { return };
    let actor = |name| ACTORS.lock().unwrap_or_else(PoisonError::into_inner).get(name).cloned();
    let (verb, name) = orders.trim().split_once(' ').unwrap_or_default();
    let doomed = match verb {
        "kill" => actor(name).into_iter().collect(),
        "kill-children" => actor(name).map(|parent| parent.get_children()).unwrap_or_default(),
        _ => Vec::new(),
    };
    // Said first, since this task may be among the dead.
    if verb == "panic" || !doomed.is_empty() {
        drop(suite.write_all(b"struck\n").await);
    }
    assert!(verb != "panic", "chaos at {point}");
    for actor in doomed {
        drop(actor.kill_and_wait(None).await);
    }
}

async fn ask(point: &str) -> Option<(BufReader<TcpStream>, String)> {
    let port: u16 = std::env::var("SHOPSTEWARD_CHAOS_PORT").ok()?.parse().ok()?;
    let mut suite = BufReader::new(TcpStream::connect(("127.0.0.1", port)).await.ok()?);
    suite.write_all(format!("{point}\n").as_bytes()).await.ok()?;
    let mut orders = String::new();
    suite.read_line(&mut orders).await.ok()?;
    Some((suite, orders))
}
