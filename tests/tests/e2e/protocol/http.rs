//! `serve --http`, on the wire.

use reqwest::{RequestBuilder, Response};
use serde_json::{Value, json};
use shopsteward_tests::{Agent, Outcome, PATIENCE, World, code};

use super::Endpoint;

/// One client of an endpoint.
struct Visitor {
    url: String,
    token: String,
    session: Option<String>,
}

impl Visitor {
    fn stateless(endpoint: &Endpoint, query: &str) -> Self {
        let url = format!("{}{query}", endpoint.url);
        Self { url, token: endpoint.token.clone(), session: None }
    }

    async fn with_session(endpoint: &Endpoint) -> Self {
        let mut visitor = Self::stateless(endpoint, "");
        let client = json!({ "name": "tests", "version": "0" });
        let hello =
            json!({ "protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client });
        let hello = json!({ "jsonrpc": "2.0", "id": 0, "method": "initialize", "params": hello });
        let reply = visitor.post(&hello).bearer_auth(&visitor.token).send().await.unwrap();
        visitor.session = Some(reply.headers()["mcp-session-id"].to_str().unwrap().to_owned());
        assert_eq!(last_message(reply).await["result"]["protocolVersion"], "2025-11-25");
        let ready = json!({ "jsonrpc": "2.0", "method": "notifications/initialized" });
        let reply = visitor.post(&ready).bearer_auth(&visitor.token).send().await.unwrap();
        assert_eq!(reply.status(), 202);
        visitor
    }

    fn post(&self, message: &Value) -> RequestBuilder {
        let client = web::loopback_client().timeout(PATIENCE).build().unwrap();
        let request = client.post(&self.url).json(message);
        let request = request.header("accept", "application/json, text/event-stream");
        match &self.session {
            Some(session) => request.header("mcp-session-id", session),
            None => request,
        }
    }

    /// Without the token.
    fn tool_request(&self, tool: &str, arguments: &Value) -> RequestBuilder {
        let params = json!({ "name": tool, "arguments": arguments });
        let mut call =
            json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params });
        if self.session.is_some() {
            return self.post(&call).header("mcp-protocol-version", "2025-11-25");
        }
        call["params"]["_meta"] = json!({
            "io.modelcontextprotocol/protocolVersion": "2026-07-28",
            "io.modelcontextprotocol/clientCapabilities": {},
        });
        let request = self.post(&call).header("mcp-protocol-version", "2026-07-28");
        request.header("mcp-method", "tools/call").header("mcp-name", tool)
    }

    async fn call(&self, tool: &str, arguments: Value) -> Outcome {
        let reply = self.tool_request(tool, &arguments).bearer_auth(&self.token).send().await;
        Agent::outcome(&last_message(reply.unwrap()).await)
    }

    async fn default_profile(&self) -> Value {
        self.call("pdd_profiles_list", json!({})).await.unwrap()["activeProfileId"].take()
    }
}

async fn last_message(reply: Response) -> Value {
    let events = reply.text().await.unwrap();
    let data = events.lines().rev().find_map(|line| line.strip_prefix("data:"));
    data.unwrap_or(&events).parse().unwrap()
}

#[tokio::test]
async fn only_a_local_program_with_the_token_gets_in() {
    let world = World::empty();
    let endpoint = Endpoint::open(&world).await;
    let (token, origin) = (&endpoint.token, endpoint.url.trim_end_matches("/mcp"));
    assert!(
        origin.starts_with("http://127.0.0.1:") && endpoint.token_file.starts_with(world.home())
    );
    let bearer = format!("Bearer {token}");
    let status = async |visitor: &Visitor, headers: &[(&str, &str)]| {
        let request = visitor.tool_request("steward_status", &json!({}));
        let request = headers.iter().fold(request, |it, (name, value)| it.header(*name, *value));
        request.send().await.unwrap().status().as_u16()
    };
    let visitors = [Visitor::stateless(&endpoint, ""), Visitor::with_session(&endpoint).await];
    for visitor in &visitors {
        assert_eq!(status(visitor, &[]).await, 401);
        let cut = &bearer[..bearer.len() - 1];
        for wrong in ["Bearer", cut, &format!("{bearer}0"), &format!("Basic {token}"), token] {
            assert_eq!(status(visitor, &[("authorization", wrong)]).await, 401, "{wrong}");
        }
        for foreign in [
            ("host", "shop.invalid"),
            ("host", "localhost.shop.invalid"),
            ("origin", "http://shop.invalid"),
            ("origin", "http://127.0.0.1"),
            ("origin", "null"),
        ] {
            let headers = [("authorization", &*bearer), foreign];
            assert_eq!(status(visitor, &headers).await, 403, "{foreign:?}");
        }
    }
    let in_query = Visitor::stateless(&endpoint, &format!("?access_token={token}"));
    assert_eq!(status(&in_query, &[]).await, 401);
    assert_eq!(world.daemon_pid().await, None);

    for visitor in &visitors {
        assert!(visitor.call("steward_status", json!({})).await.unwrap()["daemon"].is_object());
        assert_eq!(status(visitor, &[("authorization", &bearer), ("origin", origin)]).await, 200);
        let for_the_command_line =
            visitor.call("profile_remove", json!({ "profileId": "a" })).await;
        assert_eq!(for_the_command_line.unwrap_err()["code"], -32602);
    }
}

#[tokio::test]
async fn the_token_survives_a_restart_and_a_bad_start_names_its_cause() {
    let world = World::empty();
    let start_on = |port: &str| {
        world.set(
            "daemon",
            "http_port",
            port.parse::<i64>().map_or_else(|_| toml::Value::from(port), Into::into),
        );
        Endpoint::start(world.command(&["serve", "--http"]))
    };
    let refusal = async |port: &str| start_on(port).await.err().unwrap().to_string();
    let mut first = start_on("0").await.unwrap();
    let port = url::Url::parse(&first.url).unwrap().port().unwrap().to_string();
    assert!(refusal(&port).await.contains(&format!("Cannot listen on 127.0.0.1:{port}")));
    assert!(refusal("eighty").await.contains("expected u16"));
    first.serve.kill().await.unwrap();
    assert_eq!(Endpoint::open(&world).await.token, first.token);
    assert_ne!(Endpoint::open(&World::empty()).await.token, first.token);

    let file = &first.token_file;
    #[cfg(unix)]
    {
        use std::os::unix::fs::PermissionsExt;
        let set_mode = |mode| std::fs::set_permissions(file, PermissionsExt::from_mode(mode));
        assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o600);
        set_mode(0o644).unwrap();
        assert!(refusal("0").await.contains("can be read by other users"));
        set_mode(0o600).unwrap();
    }
    for (content, cause) in
        [("", "not hold a token"), ("sst1_short", "not hold a token"), ("sst2_x", "newer_format")]
    {
        std::fs::write(file, content).unwrap();
        assert!(refusal("0").await.contains(cause), "{content}");
        assert_eq!(std::fs::read_to_string(file).unwrap(), content);
    }
}

#[tokio::test]
async fn a_default_profile_belongs_to_one_session_or_name_and_is_never_shared() {
    let world = World::start(1).await;
    let (endpoint, shop) = (Endpoint::open(&world).await, json!(world.shops[0]));
    let named = |name: &str| Visitor::stateless(&endpoint, &format!("?client={name}"));
    let choice = json!({ "profileId": shop });

    for chooser in [Visitor::with_session(&endpoint).await, named("desk")] {
        chooser.call("pdd_profile_use", choice.clone()).await.unwrap();
        assert_eq!(chooser.default_profile().await, shop);
    }
    let nameless = Visitor::stateless(&endpoint, "");
    assert_eq!(code(&nameless.call("pdd_profile_use", choice).await), "session_required");

    for other in [Visitor::with_session(&endpoint).await, named("phone"), nameless] {
        assert_eq!(other.default_profile().await, Value::Null);
    }
    let too_long = named(&"n".repeat(65)).tool_request("steward_status", &json!({}));
    assert_eq!(too_long.bearer_auth(&endpoint.token).send().await.unwrap().status(), 400);
}
