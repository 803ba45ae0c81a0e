//! How a tool is declared, routed and answered.
//!
//! `S` is the settings type, which a crate above this one composes.

mod arguments;
mod context;
mod images;
mod levers;
mod memos;
mod meter;
mod output;
mod schema;

use std::sync::Arc;

use domain::{Failure, Result, Site, Token};
use futures::FutureExt;
use futures::future::BoxFuture;
use gate::{Observation, Placed, Plan};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

pub use crate::context::{Context, Operation, Progress, Router, Selection, StoreOperation};
pub use crate::images::{Image, WithImages};
pub use crate::levers::Levers;
pub use crate::memos::{Memo, Memos};
pub use crate::meter::{Meter, TokenReport, estimate_tokens};
use crate::output::Shape;

pub type JsonObject = Map<String, Value>;

/// The input of a tool that takes none.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct NoInput {}

/// What a call can do, which clients use to decide whether to ask the owner first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    /// Reads only our own state.
    ReadsLocal,
    ReadsSite,
    ChangesLocal,
    /// Changes the site or the browser in a way that can be undone.
    ChangesSite,
    Irreversible,
}

impl Effect {
    pub fn is_read_only(self) -> bool {
        matches!(self, Self::ReadsLocal | Self::ReadsSite)
    }
}

/// How the daemon runs a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Schedule {
    /// As a job of its own.
    Job,
    /// As a job that an identical call joins instead of repeating.
    SharedJob,
    /// Outside the job table, for a tool that answers in time by itself.
    Direct,
}

type Handler<S> = Arc<dyn Fn(Context<S>, Value) -> BoxFuture<'static, Result<Value>> + Send + Sync>;

/// The one declaration from which the listing, the argument checks and the call all come.
pub struct Tool<S> {
    pub name: &'static str,
    /// Another name that calls accept. It is not listed.
    pub alias: Option<&'static str>,
    pub description: &'static str,
    pub effect: Effect,
    pub schedule: Schedule,
    input_schema: fn() -> JsonObject,
    output_shape: fn() -> Shape,
    levers: Option<Levers>,
    plan_pointer: Option<&'static str>,
    handler: Handler<S>,
}

impl<S: Send + Sync + 'static> Tool<S> {
    /// Ranges and lengths in the input's schema are enforced before `handler` runs.
    pub fn new<Input, Output, Work>(
        name: &'static str,
        effect: Effect,
        description: &'static str,
        handler: fn(Context<S>, Input) -> Work,
    ) -> Self
    where
        Input: DeserializeOwned + JsonSchema + 'static,
        Output: Serialize + JsonSchema,
        Work: Future<Output = Result<Output>> + Send + 'static,
    {
        let handler: Handler<S> = Arc::new(move |context, arguments| {
            let work = arguments::parse(arguments).map(|input| handler(context, input));
            async move { serde_json::to_value(work?.await?).map_err(Failure::internal) }.boxed()
        });
        let (schedule, input_schema) = (Schedule::Job, schema::flat::<Input> as fn() -> _);
        Self {
            name,
            alias: None,
            description,
            effect,
            schedule,
            input_schema,
            output_shape: Shape::of::<Output>,
            levers: None,
            plan_pointer: None,
            handler,
        }
    }

    pub fn also_named(self, alias: &'static str) -> Self {
        Self { alias: Some(alias), ..self }
    }

    pub fn scheduled(self, schedule: Schedule) -> Self {
        Self { schedule, ..self }
    }

    /// Shows each result to `note` before the caller gets it.
    pub fn noting(self, note: fn(&Context<S>, &Value)) -> Self {
        let inner = self.handler;
        let handler: Handler<S> = Arc::new(move |context, arguments| {
            let work = inner(context.clone(), arguments);
            async move { work.await.inspect(|result| note(&context, result)) }.boxed()
        });
        Self { handler, ..self }
    }

    /// Gives the tool `response_format`, `fields` and `budget_tokens`. Only for one that changes
    /// nothing, since the cursor of a trimmed page repeats the call.
    pub fn with_levers(self, levers: Levers) -> Self {
        Self { levers: Some(levers), ..self }
    }

    /// For a tool that carries out the plan whose token is at this JSON pointer in its arguments,
    /// and takes the owner's six digits as `code`. Its client may then ask the owner to approve.
    pub fn confirming(self, plan_pointer: &'static str) -> Self {
        Self { plan_pointer: Some(plan_pointer), ..self }
    }

    pub fn confirmed_plan(&self, arguments: &Value) -> Option<Token> {
        arguments.pointer(self.plan_pointer?)?.as_str()?.parse().ok()
    }

    /// It makes a plan for the owner, or carries one out.
    pub fn leads_to_the_gate(&self) -> bool {
        self.effect == Effect::Irreversible || self.name.ends_with("_prepare")
    }

    pub fn is_named(&self, name: &str) -> bool {
        self.name == name || self.alias == Some(name)
    }

    pub fn input_schema(&self) -> JsonObject {
        let mut schema = (self.input_schema)();
        if let Some(levers) = self.levers {
            levers.add_to(&mut schema);
        }
        schema
    }

    /// Every successful reply satisfies it, whether it is whole, trimmed or still running.
    pub fn output_schema(&self) -> JsonObject {
        let mut shape = (self.output_shape)();
        if self.levers.is_some() {
            Levers::widen(&mut shape, &(self.input_schema)());
        }
        if self.schedule != Schedule::Direct {
            shape.admit(&output::running());
        }
        shape.into_schema()
    }

    pub fn call(
        &self,
        context: Context<S>,
        mut arguments: Value,
    ) -> BoxFuture<'static, Result<Value>> {
        let Some(levers) = self.levers else { return (self.handler)(context, arguments) };
        let meter = context.meter.clone();
        let started = levers
            .pull(self.name, &(self.input_schema)(), &mut arguments)
            .map(|pulled| ((self.handler)(context, arguments), pulled));
        async move {
            let (work, pulled) = started?;
            Ok(pulled.shape(work.await?, meter.upstream()))
        }
        .boxed()
    }
}

/// What only a site's worker can tell of its attempts. Nothing here clicks.
pub trait Outcomes<S>: Send + Sync {
    fn site(&self) -> Site;

    /// Reads the site for signs of the attempt, which may settle it.
    fn observe(&self, context: Context<S>, plan: Plan) -> BoxFuture<'static, Result<Observation>>;

    /// The site's own spelling of a number that the owner typed.
    fn spell(&self, context: &Context<S>, plan: &Plan, typed: &str) -> Result<String>;

    /// Fails unless the site shows this number, and it could be the attempt's.
    fn find(
        &self,
        context: Context<S>,
        plan: Plan,
        number: String,
    ) -> BoxFuture<'static, Result<Placed>>;

    /// Puts the page of one of the attempt's orders before the owner, or else the attempt's own.
    fn show(
        &self,
        context: Context<S>,
        plan: Plan,
        order: Option<String>,
    ) -> BoxFuture<'static, Result<()>>;
}

/// Work that no call asks for.
pub type Upkeep<S> = fn(Context<S>) -> BoxFuture<'static, Result<()>>;

/// Everything that one worker registers.
pub struct Toolset<S> {
    /// Its name in `--toolsets`.
    pub name: &'static str,
    pub tools: Vec<Tool<S>>,
    /// Run like tools, but only for the command line: no MCP client can list or call them.
    pub commands: Vec<Tool<S>>,
    /// Puts a failure into the codes that this toolset's callers know.
    pub translate: fn(Failure) -> Failure,
    /// For a site with irreversible acts.
    pub outcomes: Option<Box<dyn Outcomes<S>>>,
    /// Run once when the daemon starts, beside the first calls.
    pub at_start: Vec<Upkeep<S>>,
}

impl<S> Toolset<S> {
    pub fn new(name: &'static str, tools: Vec<Tool<S>>) -> Self {
        let (commands, outcomes, at_start) = Default::default();
        Self { name, tools, commands, translate: |failure| failure, outcomes, at_start }
    }
}
