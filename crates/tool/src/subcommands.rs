//! A worker's own words on the command line.

use std::process::ExitCode;

use clap::{ArgMatches, Command, Subcommand};
use domain::{Failure, Result};
use futures::FutureExt;
use futures::future::LocalBoxFuture;
use platform::Home;

/// Subcommands that run in the command line's process. Give the enum no doc comment: it would replace
/// the help of the command that they stand under.
pub trait Commands: Subcommand + 'static {
    /// The shared command that they stand under, such as `config`.
    const UNDER: Option<&'static str> = None;
    /// Most only wait on a socket, and start faster without a pool of threads.
    const NEED_THREADS: bool = false;

    fn run(self, home: Home) -> impl Future<Output = Result<ExitCode>>;
}

/// One enum of [`Commands`], without its type.
pub struct Subcommands {
    pub need_threads: bool,
    under: Option<&'static str>,
    add_to: fn(Command) -> Command,
    has: fn(&str) -> bool,
    run: fn(ArgMatches, Home) -> LocalBoxFuture<'static, Result<ExitCode>>,
}

impl Subcommands {
    pub fn of<C: Commands>() -> Self {
        Self {
            need_threads: C::NEED_THREADS,
            under: C::UNDER,
            add_to: C::augment_subcommands,
            has: C::has_subcommand,
            run: |given, home| {
                async move { C::from_arg_matches(&given).map_err(Failure::internal)?.run(home).await }.boxed_local()
            },
        }
    }

    pub fn add_to(&self, program: Command) -> Command {
        match self.under {
            Some(parent) => program.mut_subcommand(parent, self.add_to),
            None => (self.add_to)(program),
        }
    }

    /// The part of the command line that names one of these, if any does.
    pub fn chosen_in<'a>(&self, given: &'a ArgMatches) -> Option<&'a ArgMatches> {
        let own = self.under.map_or(Some(given), |parent| given.subcommand_matches(parent))?;
        own.subcommand_name().is_some_and(self.has).then_some(own)
    }

    pub async fn run(&self, chosen: &ArgMatches, home: Home) -> Result<ExitCode> {
        (self.run)(chosen.clone(), home).await
    }
}
