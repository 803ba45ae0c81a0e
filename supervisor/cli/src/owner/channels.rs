//! `owner channels`. No address or secret comes from an argument or is shown.

use clap::{Args, Subcommand};
use domain::{Code, Result};
use gate::Passphrase;
use ipc::{ChannelAct, OwnerAct, OwnerRequest};
use notify::{Channel, ChannelId, Draft, Language, Service};
use serde_json::json;
use terminal::output;

use super::Session;

#[derive(Args)]
pub struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// List them, with the last delivery or failure of each (the default)
    List,
    /// Add a WeCom, DingTalk or Feishu robot, a Telegram bot or a webhook, by pasting its address
    ///
    /// With --passphrase-stdin, the next line is the address. The one after it is the signing secret,
    /// if any, or Telegram's chat. Adding an address again replaces its settings.
    Add {
        /// What to call it
        #[arg(long)]
        label: Option<String>,
        /// Starts every message, for a robot that demands one
        #[arg(long)]
        keyword: Option<String>,
        /// en, ru or zh [default: zh for WeCom, DingTalk and Feishu, otherwise en]
        #[arg(long)]
        language: Option<Language>,
    },
    /// Send a test message
    Test { id: ChannelId },
    /// Delete one, with its address
    Remove { id: ChannelId },
}

impl Session {
    pub(super) async fn channels(&self, Arguments { command }: Arguments) -> Result<()> {
        match command.unwrap_or(Command::List) {
            Command::List => {
                let channels: Vec<Channel> = self.act(OwnerAct::Channels(ChannelAct::List)).await?;
                let mut lines: Vec<_> = channels.iter().map(describe).collect();
                if lines.is_empty() {
                    lines.push("There are none. Run `shopsteward owner channels add`.".into());
                }
                output::result(&lines.join("\n"), &json!({ "channels": channels }))
            }
            Command::Add { label, keyword, language } => {
                let (label, keyword) = (label.unwrap_or_default(), keyword.unwrap_or_default());
                self.add_channel(Draft { keyword, label, language, ..Draft::default() }).await
            }
            Command::Test { id } => {
                let channel: Channel = self.act(OwnerAct::Channels(ChannelAct::Test(id))).await?;
                output::result("The test was delivered. Look for it in the group.", &channel)
            }
            Command::Remove { id } => {
                self.act::<()>(OwnerAct::Channels(ChannelAct::Remove(id.clone()))).await?;
                output::result("The channel is deleted.", &json!({ "id": id, "removed": true }))
            }
        }
    }

    async fn add_channel(&self, mut draft: Draft) -> Result<()> {
        let passphrase = self.prompt.passphrase()?;
        self.ask::<()>(OwnerRequest::Unlocked(passphrase.clone(), OwnerAct::SignIn)).await?;
        draft.address =
            self.prompt.pasted("Paste the webhook address, or a Telegram bot's token: ")?;
        if draft.lacks_chat() {
            draft.chat = self.prompt.pasted("Paste the chat's id: ")?;
        } else if !matches!(draft.service()?, Service::WeCom | Service::Telegram) {
            draft.secret = self.prompt.pasted("Paste the signing secret, or Enter to skip: ")?;
        }
        if Passphrase::new(&draft.secret) == passphrase {
            return Err(Code::INVALID_REQUEST
                .because("That is your passphrase, not the signing secret. Nothing was stored."));
        }
        let add = OwnerAct::Channels(ChannelAct::Add(draft));
        let channel: Channel = self.ask(OwnerRequest::Unlocked(passphrase, add)).await?;
        let words = format!("Added. Try it with `shopsteward owner channels test {}`.", channel.id);
        output::result(&words, &channel)
    }
}

fn describe(Channel { id, label, delivered_at, failure, .. }: &Channel) -> String {
    let state = match (failure, delivered_at) {
        (Some(failure), _) => format!("failed at {:.0}. {}", failure.at, failure.cause),
        (None, Some(at)) => format!("delivered at {at:.0}."),
        (None, None) => "nothing sent yet.".to_owned(),
    };
    format!("{id}  {label}: {state}")
}
