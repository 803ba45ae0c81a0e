//! The daemon, as the panel sees it.

use std::sync::Arc;

use domain::{ProfileId, Result, Token};
use futures::FutureExt;
use futures::future::BoxFuture;
use gate::{Observation, Owner};
use ipc::{OwnerAct, WorkerStatus};
use panel::{Panel, Parts, Steward};
use platform::desktop::Display;
use serde_json::Value;
use tool::Context;

use crate::{Daemon, reconcile};

impl Daemon {
    pub(crate) fn panel(self: &Arc<Self>) -> &Arc<Panel> {
        self.panel.get_or_init(|| {
            Panel::new(Parts {
                home: self.home.clone(),
                toolsets: self.toolsets,
                gate: self.gate.clone(),
                vault: self.vault.clone(),
                steward: Box::new(ForPanel(Arc::clone(self))),
                stopping: self.stopping.clone(),
            })
        })
    }
}

struct ForPanel(Arc<Daemon>);

impl Steward for ForPanel {
    fn act(&self, owner: Owner, act: OwnerAct) -> BoxFuture<'_, Result<Value>> {
        self.0.act_as(owner, act).boxed()
    }

    /// Not as a job: a page can wait, and what it is shown costs no agent any tokens.
    fn run(&self, tool: &'static str, arguments: Value) -> BoxFuture<'_, Result<Value>> {
        async move {
            let found = self.0.find_tool(|set| &set.tools, tool);
            let (toolset, tool) = found.or_else(|_| self.0.find_tool(|set| &set.commands, tool))?;
            let context = self.0.context()?;
            tool.call(context, arguments).await.map_err(toolset.translate)
        }
        .boxed()
    }

    fn context(&self) -> Result<Context> {
        self.0.context()
    }

    fn look(&self, attempt: Token) -> BoxFuture<'_, Result<Observation>> {
        async move {
            let plan = self.0.gate.call(move |gate| gate.attempt_to_resolve(&attempt)).await?;
            let context = self.0.context()?;
            reconcile::look(&self.0, &context, &plan, reconcile::Tab::Leave).await
        }
        .boxed()
    }

    fn show(&self, attempt: Token, order: Option<String>) -> BoxFuture<'_, Result<()>> {
        async move {
            let plan = self.0.gate.call(move |gate| gate.attempt_to_resolve(&attempt)).await?;
            let context = self.0.context()?;
            self.0.outcomes_of(&plan)?.show(context, plan, order).await
        }
        .boxed()
    }

    fn workers(&self) -> BoxFuture<'_, Result<Vec<WorkerStatus>>> {
        async { Ok(self.0.status().await?.workers) }.boxed()
    }

    fn restart(&self, profile: ProfileId) -> Result<()> {
        self.0.restart(profile)
    }

    fn display(&self) -> Option<Display> {
        self.0.display.lock().clone()
    }
}
