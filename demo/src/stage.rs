//! The demo's three parts: the agent's MCP client, the owner's terminal and the shop's control API.

use std::process::Stdio;

use domain::{Code, Digest, Failure, Result};
use ipc::Running;
use platform::Home;
use rmcp::model::CallToolRequestParams;
use rmcp::service::RunningService;
use rmcp::transport::TokioChildProcess;
use rmcp::{RoleClient, ServiceExt};
use serde::Deserialize;
use serde_json::{Value, json};
use terminal::output;
use tokio::io::AsyncWriteExt;
use tokio::process::Command;

pub struct Stage {
    home: Home,
    agent: RunningService<RoleClient, ()>,
    passphrase: String,
    http: reqwest::Client,
    control: String,
    headings: usize,
    story: Vec<String>,
}

impl Stage {
    pub async fn open(home: &Home, control: &str) -> Result<Self> {
        let server =
            TokioChildProcess::new(ourselves(home, "serve")?).map_err(Failure::internal)?;
        Ok(Self {
            home: home.clone(),
            agent: ().serve(server).await.map_err(Failure::internal)?,
            passphrase: Digest::of(&platform::random::<16>()?).to_string(),
            http: web::loopback_client().build().map_err(Failure::internal)?,
            control: control.to_owned(),
            headings: 0,
            story: Vec::new(),
        })
    }

    /// Ends the MCP session and gives everything that was said.
    pub async fn close(self) -> Vec<String> {
        drop(self.agent.cancel().await);
        self.story
    }

    pub fn heading(&mut self, words: &str) {
        self.headings += 1;
        output::tell(&format!("\n{}. {words}", self.headings));
        self.story.push(words.to_owned());
    }

    pub fn say(&mut self, words: String) {
        output::tell(&format!("   {words}"));
        self.story.push(words);
    }

    /// Calls a tool as an agent does, following its job if it becomes one.
    pub async fn call(&self, mut tool: &'static str, mut arguments: Value) -> Result<Value> {
        loop {
            let request = CallToolRequestParams::new(tool)
                .with_arguments(arguments.as_object().cloned().unwrap_or_default());
            let reply = self.agent.call_tool(request).await.map_err(Failure::internal)?;
            let Some(result) = reply.structured_content else {
                let text = reply
                    .content
                    .first()
                    .and_then(|block| block.as_text())
                    .map_or("", |block| &block.text);
                return Err(serde_json::from_str(text).map_err(Failure::internal)?);
            };
            let Ok(running) = Running::deserialize(&result) else { return Ok(result) };
            (tool, arguments) = (ipc::JOB_TOOL, json!({ "jobId": running.job_id }));
        }
    }

    pub async fn expect_refusal(
        &mut self,
        tool: &'static str,
        arguments: Value,
        code: &Code,
    ) -> Result<()> {
        let reply = self.call(tool, arguments).await;
        self.report_refusal(reply, code)
    }

    pub fn report_refusal(&mut self, reply: Result<Value>, code: &Code) -> Result<()> {
        match reply {
            Ok(_) => expect(false, &format!("the call fails with {code}")),
            Err(failure) if !failure.is(code) => Err(failure),
            Err(failure) => {
                let first_sentence =
                    failure.message.split_inclusive(". ").next().unwrap_or_default();
                self.say(format!("{code}: {}", first_sentence.trim()));
                Ok(())
            }
        }
    }

    /// Runs an `owner` command and gives what it showed the owner.
    pub async fn as_owner(&self, arguments: &[&str]) -> Result<String> {
        let mut command = ourselves(&self.home, "owner")?;
        command
            .args(arguments)
            .arg("--passphrase-stdin")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        let finished = async {
            let mut owner = command.spawn()?;
            if let Some(mut keyboard) = owner.stdin.take() {
                keyboard.write_all(self.passphrase.as_bytes()).await?;
            }
            owner.wait_with_output().await
        };
        let finished = finished.await.map_err(Failure::internal)?;
        if !finished.status.success() {
            return Err(serde_json::from_slice(&finished.stdout).map_err(Failure::internal)?);
        }
        Ok(String::from_utf8_lossy(&finished.stderr).into_owned())
    }

    /// A `POST` to the sandbox's control API.
    pub async fn tell_shop(&self, path: &str, body: Value) -> Result<()> {
        let request = self.http.post(format!("{}/{path}", self.control)).json(&body);
        request
            .send()
            .await
            .and_then(reqwest::Response::error_for_status)
            .map(drop)
            .map_err(Failure::internal)
    }

    pub async fn orders_at_shop(&self) -> Result<usize> {
        let reading = async {
            self.http.get(format!("{}/orders", self.control)).send().await?.json::<Value>().await
        };
        Ok(list(&reading.await.map_err(Failure::internal)?["orders"]).len())
    }
}

pub fn expect(holds: bool, claim: &str) -> Result<()> {
    holds.then_some(()).ok_or_else(|| Failure::internal(format!("The demo expected that {claim}.")))
}

fn ourselves(home: &Home, subcommand: &str) -> Result<Command> {
    let mut command = Command::new(std::env::current_exe().map_err(Failure::internal)?);
    home.pass_to(command.arg(subcommand).kill_on_drop(true).as_std_mut());
    Ok(command)
}

pub fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}
