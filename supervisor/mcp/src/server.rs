//! The answers to a client's requests, on either transport.

use std::convert::Infallible;
use std::sync::{Arc, OnceLock};
use std::time::SystemTime;

use axum::http::request::Parts;
use domain::{Code, Failure, JobId};
use ipc::{Client, JOB_TOOL};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CancelledNotificationParam, Implementation,
    ListToolsResult, PaginatedRequestParams, ProgressNotificationParam, RequestId,
    ServerCapabilities, ServerConfig,
};
use rmcp::service::NotificationContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};
use tokio::sync::{broadcast, watch};
use tokio_util::sync::CancellationToken;
use tool::Selection;

use crate::approval::{self, Questions, Returned};
use crate::call::{ToolCall, shape};
use crate::holding::{Interest, Presence};
use crate::{Context, Tool, is_stateless, listing};

/// A running confirm that falls this many cancellations or waits behind is withdrawn.
const SIGNS_KEPT: usize = 256;

/// What all clients of one `serve` share.
pub(crate) struct Offer {
    tools: Vec<Tool>,
    daemon: Client,
    questions: Questions,
    /// Made once, so that every listing shares its schemas.
    listing: OnceLock<Vec<rmcp::model::Tool>>,
    asked_jobs: broadcast::Sender<JobId>,
}

impl Offer {
    pub fn new(tools: Vec<Tool>, daemon: Client) -> Arc<Self> {
        Arc::new(Self {
            tools,
            daemon,
            questions: Questions::default(),
            listing: OnceLock::new(),
            asked_jobs: broadcast::Sender::new(SIGNS_KEPT),
        })
    }
}

/// Lives as long as the stdio connection, the HTTP session, or the one stateless HTTP request.
pub(crate) struct Server {
    offer: Arc<Offer>,
    selection: Selection,
    /// On HTTP, each request brings its own instead.
    left: CancellationToken,
    cancellations: broadcast::Sender<RequestId>,
}

impl Server {
    pub fn new(offer: Arc<Offer>, left: CancellationToken) -> Self {
        let cancellations = broadcast::Sender::new(SIGNS_KEPT);
        Self { offer, selection: Selection::default(), left, cancellations }
    }

    /// Where this client's default profile is kept. `None` when its next request cannot be told
    /// from another client's.
    fn selection<'a>(&'a self, context: &'a Context) -> Option<&'a Selection> {
        let Some(http) = context.extensions.get::<Parts>() else { return Some(&self.selection) };
        http.extensions.get::<Selection>().or(has_session(context).then_some(&self.selection))
    }

    /// Resolves when nobody is there to take this request's answer.
    async fn left(&self, context: &Context) {
        let own = context.extensions.get::<Parts>().and_then(|http| http.extensions.get());
        own.unwrap_or(&self.left).cancelled().await;
    }

    fn interest(&self, context: &Context) -> Interest {
        Interest {
            request: context.id.clone(),
            cancellations: has_session(context).then(|| self.cancellations.subscribe()),
            presence: match context.extensions.get::<Parts>() {
                Some(_) => Presence::Asking(self.offer.asked_jobs.subscribe()),
                None => Presence::Connected(self.left.clone()),
            },
        }
    }
}

/// Whether the client's next request will come to the same [`Server`].
fn has_session(context: &Context) -> bool {
    let http = context.extensions.get::<Parts>();
    http.is_none_or(|http| http.headers.contains_key("mcp-session-id") && !is_stateless(context))
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("shopsteward", env!("CARGO_PKG_VERSION")))
            .with_instructions(listing::instructions(&self.offer.tools))
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: Context,
    ) -> Result<ListToolsResult, ErrorData> {
        let describe = || self.offer.tools.iter().map(listing::describe).collect();
        Ok(ListToolsResult::with_all_items(self.offer.listing.get_or_init(describe).clone()))
    }

    async fn on_cancelled(
        &self,
        cancelled: CancelledNotificationParam,
        _: NotificationContext<RoleServer>,
    ) {
        drop(cancelled.request_id.map(|id| self.cancellations.send(id)));
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: Context,
    ) -> Result<CallToolResponse, ErrorData> {
        let Offer { tools, daemon, questions, asked_jobs, .. } = &*self.offer;
        let Some(tool) = tools.iter().find(|tool| tool.is_named(&request.name)) else {
            let name = domain::text::cut(&request.name, 60);
            return Err(ErrorData::invalid_params(format!("There is no tool `{name}`."), None));
        };
        let returned = Returned::with(&request);
        let (progress, steps) = watch::channel(String::new());
        let call = ToolCall {
            daemon,
            tool,
            arguments: request.arguments.unwrap_or_default().into(),
            selection: self.selection(&context),
            progress,
            made_at: SystemTime::now(),
            hold: OnceLock::new(),
        };
        let plan = tool.confirmed_plan(&call.arguments);
        let interest = plan.is_some().then(|| self.interest(&context));
        let job = call.arguments["jobId"].as_str().filter(|_| tool.name == JOB_TOOL);
        if let Some(job) = job.and_then(|job| job.parse().ok()) {
            drop(asked_jobs.send(job));
        }
        // Other calls get some seconds to finish after their client has left.
        let may_be_a_confirm = plan.is_some() || job.is_some();
        let answering = async {
            match plan {
                Some(plan) => approval::confirm(&call, plan, returned, questions, &context).await,
                None => shape(call.send(None).await),
            }
        };
        // rmcp only flags a cancelled request. Dropping the call is what stops the daemon's job.
        let response = tokio::select! {
            biased;
            () = context.ct.cancelled() => return Err(ErrorData::internal_error("Cancelled.", None)),
            () = self.left(&context), if may_be_a_confirm => return Ok(shape(Err(client_left()))),
            response = answering => response,
            never = forward_progress(steps, &context) => match never {},
        };
        if let Some((interest, hold)) = interest.zip(call.hold.into_inner()) {
            tokio::spawn(interest.keep(hold));
        }
        Ok(response)
    }
}

fn client_left() -> Failure {
    Code::CANCELLED.because(
        "The client closed its connection during this call. After a confirm, ask for that plan's status.",
    )
}

/// Runs for as long as the call does.
async fn forward_progress(mut steps: watch::Receiver<String>, context: &Context) -> Infallible {
    let token = context.meta.get_progress_token();
    let mut count = 0.0;
    while steps.changed().await.is_ok() {
        let Some(token) = token.clone() else { continue };
        count += 1.0;
        let step = ProgressNotificationParam::new(token, count)
            .with_message(steps.borrow_and_update().clone());
        drop(context.peer.notify_progress(step).await);
    }
    std::future::pending().await
}
