//! Requests that cannot be read, and clients that flood: each request still gets its answer.

use std::collections::BTreeSet;

use serde_json::{Value, json};
use shopsteward_tests::{PATIENCE, World};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::process::Command;

use super::Endpoint;

const PARSE_ERROR: i64 = -32700;
const INVALID_REQUEST: i64 = -32600;
const META: &str = r#""_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{}}"#;

/// Each with the id and the code of its answer. The id comes last, as TypeScript clients write it.
fn faulty_requests() -> Vec<(Vec<u8>, Value, i64)> {
    let call = |id: usize, value: &[u8]| {
        let head = br#"{"method":"tools/call","params":{"name":"steward_job","arguments":{"id":"#;
        [head, value, format!(r#"}}}},"jsonrpc":"2.0","id":{id}}}"#).as_bytes()].concat()
    };
    let array = |count: usize| format!("[{}0]", "0,".repeat(count)).into_bytes();
    let values = [
        (br#""\ud83d""#.to_vec(), PARSE_ERROR),
        (b"1e999".to_vec(), PARSE_ERROR),
        (b"\"\xff\xfe\"".to_vec(), PARSE_ERROR),
        (["[".repeat(200), "]".repeat(200)].concat().into_bytes(), INVALID_REQUEST),
        (array(400_000), INVALID_REQUEST),
        (array(5 << 20), INVALID_REQUEST),
    ];
    let calls = values.into_iter().enumerate();
    let calls = calls.map(|(id, (value, code))| (call(id, &value), json!(id), code));
    let others = [
        (b"not json".to_vec(), Value::Null, PARSE_ERROR),
        (br#"{"jsonrpc":"2.0","id":"x","method":5}"#.to_vec(), json!("x"), INVALID_REQUEST),
    ];
    calls.chain(others).collect()
}

/// `serve`, with 1 GiB of address space where the system can limit it.
fn capped(world: &World, arguments: &[&str]) -> Command {
    let plain = world.command(arguments);
    if !cfg!(target_os = "linux") {
        return plain;
    }
    let mut capped = Command::new("sh");
    capped.args(["-c", r#"ulimit -v 1048576 && exec "$0" "$@""#]);
    capped.arg(plain.as_std().get_program()).args(arguments).env("SHOPSTEWARD_HOME", world.home());
    capped.stdin(std::process::Stdio::piped()).stdout(std::process::Stdio::piped());
    capped.kill_on_drop(true);
    capped
}

#[tokio::test]
async fn on_stdio_every_request_is_answered_in_bounded_memory() {
    const FLOOD: usize = 4000;
    let world = World::empty();
    let mut serve = capped(&world, &["serve", "--toolsets", "pdd"]).spawn().unwrap();
    let mut input = serve.stdin.take().unwrap();
    let mut lines = BufReader::new(serve.stdout.take().unwrap()).lines();
    let mut next_line = async || {
        tokio::time::timeout(PATIENCE, lines.next_line()).await.expect("no answer").unwrap()
    };

    input.write_all(b"\r\n{\"jsonrpc\":\"2.0\",\"id\":1,\"result\":{}}\n").await.unwrap();
    for (request, id, code) in faulty_requests() {
        input.write_all(&[&request[..], b"\n"].concat()).await.unwrap();
        let answer: Value = next_line().await.unwrap().parse().unwrap();
        assert_eq!((&answer["id"], &answer["error"]["code"]), (&id, &json!(code)), "{answer}");
    }

    // Nothing is read until all is written. The last id is used twice.
    for id in (0..FLOOD).chain([FLOOD - 1]) {
        let method = if id % 4 == 0 { "tools/list" } else { "no/such" };
        let request =
            format!(r#"{{"jsonrpc":"2.0","id":{id},"method":"{method}","params":{{{META}}}}}"#);
        input.write_all(format!("{request}\n").as_bytes()).await.unwrap();
    }
    let mut answered = BTreeSet::new();
    for _ in 0..=FLOOD {
        let line = next_line().await.expect("serve ended");
        answered.insert(line.split(',').nth(1).unwrap().to_owned());
    }
    assert_eq!(answered, (0..FLOOD).map(|id| format!(r#""id":{id}"#)).collect());
    drop(input);
    assert_eq!(next_line().await, None);
    assert!(serve.wait().await.unwrap().success());
}

#[tokio::test]
async fn on_http_every_request_is_answered_in_bounded_memory() {
    let world = World::empty();
    let endpoint =
        Endpoint::start(capped(&world, &["serve", "--http", "--port", "0"])).await.unwrap();
    let client = web::loopback_client().timeout(PATIENCE).build().unwrap();
    for (request, id, code) in faulty_requests() {
        let status = if request.len() > 100_000 { 413 } else { 400 };
        let post = client.post(&endpoint.url).bearer_auth(&endpoint.token).body(request);
        let post = post.header("accept", "application/json, text/event-stream");
        let reply = post.header("content-type", "application/json").send().await.unwrap();
        assert_eq!(reply.status(), status, "{id}");
        let answer: Value = reply.json().await.unwrap();
        assert_eq!((&answer["id"], &answer["error"]["code"]), (&id, &json!(code)), "{answer}");
    }
}
