//! Reading a page whose layout the site pack no longer knows.
//!
//! `read` outlines the page and works out which of its texts could be a fact. `flow` asks a model or the
//! calling agent to point at one, and remembers the answers that pass. `tools` takes the agent's answer.

pub mod flow;
pub mod pack;
pub mod read;
pub mod tools;
