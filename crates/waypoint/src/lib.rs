//! Named points at which the chaos suite can stop or break the daemon.
//!
//! [`reach!`] marks a step, where the daemon waits for the suite's orders, and [`enrol!`] names an
//! actor that those orders may kill. Without the `chaos` feature both expand to nothing, so the
//! shipped binary has no hooks.

#[cfg(feature = "chaos")]
pub mod hooks;

/// Marks a step of an async function.
#[cfg(not(feature = "chaos"))]
#[macro_export]
macro_rules! reach {
    ($point:literal) => {};
}

/// Names an actor that the suite may kill.
#[cfg(not(feature = "chaos"))]
#[macro_export]
macro_rules! enrol {
    ($name:expr, $actor:expr) => {};
}
