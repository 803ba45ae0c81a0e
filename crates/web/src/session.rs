//! One store's connection: paced, bounded, and silent for as long as the store has asked.

use std::collections::HashMap;
use std::error::Error;
use std::sync::Arc;
use std::time::Duration;

use domain::{Code, Failure, Result};
use parking_lot::Mutex;
use reqwest::header::{ACCEPT, RETRY_AFTER};
use reqwest::{Client, Method, RequestBuilder, Response, StatusCode};
use tokio::time::Instant;
use url::Url;

use crate::reach::{NotPublic, PublicResolver, Reach};

pub const RATE_LIMITED: Code = Code::new("rate_limited");
pub const STORE_UNREACHABLE: Code = Code::new("store_unreachable");

/// A search of fifty products is about 1 MiB.
const MAX_BODY_BYTES: usize = 8 << 20;
const KEEP_DOCUMENTS: Duration = Duration::from_mins(5);
const MAX_DOCUMENTS: usize = 4;
/// After a 429 that does not say how long.
const USUAL_SILENCE: Duration = Duration::from_mins(5);
const LONGEST_SILENCE: Duration = Duration::from_hours(24);

/// Clones share it. The store's actor lends it to one operation at a time.
#[derive(Clone, Default)]
pub struct Session(Arc<Mutex<Memory>>);

#[derive(Default)]
struct Memory {
    client: Option<(Reach, Client)>,
    last_request_at: Option<Instant>,
    silence: Option<(Instant, Silence)>,
    documents: HashMap<Url, (Instant, Answer)>,
}

/// Why a store is left alone.
#[derive(Clone)]
struct Silence {
    code: Code,
    reason: String,
}

impl Silence {
    fn refusal(self, seconds_left: u64) -> Failure {
        self.code.because(format!("{} It will not be asked for {seconds_left} s.", self.reason))
    }
}

#[derive(Clone)]
pub struct Answer {
    pub status: StatusCode,
    pub body: Vec<u8>,
}

/// A session with the settings of one operation.
#[derive(Clone)]
pub struct Route {
    memory: Arc<Mutex<Memory>>,
    client: Client,
    reach: Reach,
    gap: Duration,
}

impl Session {
    /// Leaves at least `gap` between two requests.
    pub fn route(&self, reach: Reach, gap: Duration) -> Result<Route> {
        let kept = self.0.lock().client.clone().filter(|(made_for, _)| *made_for == reach);
        let client = kept.map_or_else(|| client_for(&reach), |(_, client)| Ok(client))?;
        self.0.lock().client = Some((reach.clone(), client.clone()));
        Ok(Route { memory: Arc::clone(&self.0), client, reach, gap })
    }
}

impl Route {
    /// Returns once a request would be sent without waiting.
    pub async fn wait_for_turn(&self) -> Result<()> {
        let (last, silence) = {
            let memory = self.memory.lock();
            (memory.last_request_at, memory.silence.clone())
        };
        if let Some((until, silence)) = silence.filter(|(until, _)| *until > Instant::now()) {
            return Err(silence.refusal(until.duration_since(Instant::now()).as_secs() + 1));
        }
        if let Some(last) = last {
            tokio::time::sleep_until(last + self.gap).await;
        }
        Ok(())
    }

    /// One request, never repeated. `dispatch` completes and sends it, so that the vault can.
    pub async fn send<Sending>(
        &self,
        method: Method,
        url: Url,
        dispatch: impl FnOnce(RequestBuilder) -> Sending,
    ) -> Result<Answer>
    where
        Sending: Future<Output = Result<reqwest::Result<Response>>>,
    {
        self.reach.check(&url)?;
        self.wait_for_turn().await?;
        self.memory.lock().last_request_at = Some(Instant::now());
        let mut response = dispatch(self.client.request(method, url))
            .await?
            .map_err(|error| self.explain(&error))?;
        let status = response.status();
        if status == StatusCode::TOO_MANY_REQUESTS {
            let asked = response.headers().get(RETRY_AFTER);
            let seconds = asked.and_then(|value| value.to_str().ok()?.trim().parse().ok());
            let time = seconds.map_or(USUAL_SILENCE, Duration::from_secs).min(LONGEST_SILENCE);
            return Err(
                self.keep_silent(time, RATE_LIMITED.because("The store asked us to slow down."))
            );
        }
        let mut body = Vec::new();
        while let Some(chunk) = response.chunk().await.map_err(|error| self.explain(&error))? {
            if body.len() + chunk.len() > MAX_BODY_BYTES {
                let problem = format!("The store's reply is over {} MiB.", MAX_BODY_BYTES >> 20);
                return Err(STORE_UNREACHABLE.because(problem));
            }
            body.extend_from_slice(&chunk);
        }
        Ok(Answer { status, body })
    }

    /// A `GET` whose answer is kept for a few minutes, unless the server was in trouble.
    pub async fn document(&self, url: Url) -> Result<Answer> {
        let kept = self.memory.lock().documents.get(&url).cloned();
        if let Some((_, answer)) = kept.filter(|(at, _)| at.elapsed() < KEEP_DOCUMENTS) {
            return Ok(answer);
        }
        let get = |request: RequestBuilder| async {
            Ok(request.header(ACCEPT, "application/json").send().await)
        };
        let answer = self.send(Method::GET, url.clone(), get).await?;
        let mut memory = self.memory.lock();
        if memory.documents.len() >= MAX_DOCUMENTS {
            memory.documents.clear();
        }
        if !answer.status.is_server_error() {
            memory.documents.insert(url, (Instant::now(), answer.clone()));
        }
        Ok(answer)
    }

    /// Refuses every request for `time`. Gives the failure to report now.
    pub fn keep_silent(&self, time: Duration, why: Failure) -> Failure {
        let silence = Silence { code: why.code, reason: why.message };
        self.memory.lock().silence = Some((Instant::now() + time, silence.clone()));
        silence.refusal(time.as_secs())
    }

    /// In our own words, since the library's can quote an address.
    fn explain(&self, error: &reqwest::Error) -> Failure {
        let mut causes = std::iter::successors(error.source(), |&cause| cause.source());
        if causes.any(<dyn Error>::is::<NotPublic>) {
            return self.reach.refusal();
        }
        STORE_UNREACHABLE.because(if error.is_dns() {
            "The store's name does not resolve. Check the network and the name."
        } else if error.is_connect() {
            "No connection could be made to the store, or its certificate is not valid."
        } else {
            "The connection to the store broke before its reply was whole."
        })
    }
}

fn client_for(reach: &Reach) -> Result<Client> {
    let builder = match reach {
        // A proxy would resolve the name itself, out of our sight.
        Reach::Public => crate::client().no_proxy().https_only(true).dns_resolver(PublicResolver),
        Reach::Loopback(_) => crate::loopback_client(),
    };
    builder.retry(reqwest::retry::never()).build().map_err(|_| {
        STORE_UNREACHABLE.because("HTTPS cannot be set up. Install this system's CA certificates.")
    })
}

#[cfg(test)]
mod tests {
    use std::io::ErrorKind;
    use std::net::TcpListener;

    use super::*;
    use crate::ADDRESS_REFUSED;

    #[tokio::test]
    async fn a_name_that_resolves_to_this_machine_is_never_connected_to() {
        let server = TcpListener::bind("127.0.0.1:0").unwrap();
        server.set_nonblocking(true).unwrap();
        let url: Url =
            format!("https://localhost:{}/", server.local_addr().unwrap().port()).parse().unwrap();
        assert!(Reach::Public.check(&url).is_ok());

        let route = Session::default().route(Reach::Public, Duration::ZERO).unwrap();
        let outcome = tokio::time::timeout(Duration::from_mins(1), route.document(url)).await;

        assert_eq!(server.accept().unwrap_err().kind(), ErrorKind::WouldBlock);
        assert_eq!(outcome.unwrap().err().unwrap().code, ADDRESS_REFUSED);
    }
}
