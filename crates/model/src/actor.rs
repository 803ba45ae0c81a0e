//! The model-task actor, and the handle that outlives its restarts.

use std::sync::Arc;

use domain::{Code, Failure, Result};
use platform::Mailbox;
use ractor::{Actor, ActorProcessingErr, ActorRef};
use tokio::sync::{OwnedSemaphorePermit, Semaphore, oneshot};
use tokio::task::JoinSet;

use crate::transport::{Clients, Request};
use crate::wire::Reply;

/// The running requests and those that wait behind them.
const QUEUE_DEPTH: usize = 32;
/// More than one, so that a slow answer for one profile delays no other's.
const RUNNING_AT_ONCE: usize = 8;

pub struct ModelActor;

pub struct Message {
    request: Request,
    reply: oneshot::Sender<Result<Reply>>,
    place: OwnedSemaphorePermit,
}

pub struct State {
    clients: Clients,
    turns: Arc<Semaphore>,
    /// Dropped with the actor, which ends every request in flight.
    requests: JoinSet<()>,
}

impl Actor for ModelActor {
    type Msg = Message;
    type State = State;
    type Arguments = ModelHandle;

    async fn pre_start(
        &self,
        myself: ActorRef<Message>,
        handle: ModelHandle,
    ) -> Result<State, ActorProcessingErr> {
        handle.0.deliver_to(myself);
        let turns = Arc::new(Semaphore::new(RUNNING_AT_ONCE));
        Ok(State { clients: Clients::default(), turns, requests: JoinSet::new() })
    }

    async fn handle(
        &self,
        _: ActorRef<Message>,
        Message { request, mut reply, place }: Message,
        state: &mut State,
    ) -> Result<(), ActorProcessingErr> {
        while state.requests.try_join_next().is_some() {}
        let (client, turns) = (state.clients.to(&request.base_url), Arc::clone(&state.turns));
        state.requests.spawn(async move {
            let exchange = async {
                let _turn = turns.acquire().await.map_err(Failure::internal)?;
                request.send(client?).await
            };
            let answer = tokio::select! {
                biased;
                // Nobody should pay for an answer that nobody waits for.
                () = reply.closed() => return,
                answer = exchange => answer,
            };
            drop(place);
            drop(reply.send(answer));
        });
        Ok(())
    }
}

#[derive(Clone, Default)]
pub struct ModelHandle(Arc<Mailbox<Message, QUEUE_DEPTH>>);

impl ModelHandle {
    /// Sends the request at most once. Dropping the future ends it.
    pub(crate) async fn exchange(&self, request: Request) -> Result<Reply> {
        let place = self.0.take_place().ok_or_else(|| {
            Code::SERVICE_BUSY.because(format!(
                "{QUEUE_DEPTH} requests already wait for the model. Call again when they finish."
            ))
        })?;
        let (reply, answer) = oneshot::channel();
        self.0.send(Message { request, reply, place }).await;
        answer.await.map_err(|_| {
            Code::WORKER_CRASHED
                .because("The model's worker crashed during this call. It is safe to repeat.")
        })?
    }
}

#[cfg(test)]
mod tests {
    use futures::FutureExt;
    use tokio::net::TcpListener;

    use super::*;
    use crate::diagnostics::Witness;
    use crate::wire::Body;

    /// A provider that accepts and never answers, and a way to make requests to it.
    async fn silent_provider() -> (TcpListener, impl Fn() -> Request) {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let address = format!("http://{}/v1", listener.local_addr().unwrap());
        let request = move || Request {
            base_url: address.parse().unwrap(),
            key: None,
            body: Body::Chat(Box::default()),
            witness: Witness::default(),
        };
        (listener, request)
    }

    fn start(handle: &ModelHandle, request: Request) -> tokio::task::JoinHandle<Result<Reply>> {
        let handle = handle.clone();
        tokio::spawn(async move { handle.exchange(request).await })
    }

    #[tokio::test]
    async fn a_full_queue_refuses_and_a_caller_who_leaves_frees_a_place() {
        let (handle, (_listener, request)) = (ModelHandle::default(), silent_provider().await);
        let mut waiting: Vec<_> =
            (0..QUEUE_DEPTH).map(|_| Box::pin(handle.exchange(request()))).collect();
        assert!(waiting.iter_mut().all(|call| call.now_or_never().is_none()));
        assert_eq!(handle.exchange(request()).await.unwrap_err().code, Code::SERVICE_BUSY);
        waiting.pop();
        assert!(handle.exchange(request()).now_or_never().is_none());
    }

    #[tokio::test]
    async fn requests_run_side_by_side_and_die_with_the_actor() {
        let (handle, (listener, request)) = (ModelHandle::default(), silent_provider().await);
        let (actor, _) = Actor::spawn(None, ModelActor, handle.clone()).await.unwrap();
        let calls = [start(&handle, request()), start(&handle, request())];
        let _both = [listener.accept().await.unwrap(), listener.accept().await.unwrap()];

        actor.kill_and_wait(None).await.unwrap();
        for call in calls {
            assert_eq!(call.await.unwrap().unwrap_err().code, Code::WORKER_CRASHED);
        }
        let later = start(&handle, request());
        Actor::spawn(None, ModelActor, handle.clone()).await.unwrap();
        drop(listener.accept().await.unwrap());
        assert_eq!(later.await.unwrap().unwrap_err().code, crate::codes::PROVIDER_ERROR);
    }
}
