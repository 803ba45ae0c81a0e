//! Named points at which the chaos suite can stop or break the daemon.
//!
//! [`reach`] marks a step, and [`enrol`] names an actor that may be killed there. Both do nothing
//! until [`HOOKS`] is set, which only the suite's own copy of the program does.

use std::pin::Pin;
use std::sync::OnceLock;

use ractor::ActorCell;

pub static HOOKS: OnceLock<Hooks> = OnceLock::new();

pub struct Hooks {
    pub reach: fn(&'static str) -> Pin<Box<dyn Future<Output = ()> + Send>>,
    pub enrol: fn(&str, ActorCell),
}

pub async fn reach(point: &'static str) {
    if let Some(hooks) = HOOKS.get() {
        (hooks.reach)(point).await;
    }
}

pub fn enrol(name: &str, actor: ActorCell) {
    if let Some(hooks) = HOOKS.get() {
        (hooks.enrol)(name, actor);
    }
}
