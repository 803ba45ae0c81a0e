//! `owner connect`, `disconnect` and `connections`. No secret comes from an argument or is shown.

use clap::Args;
use domain::{Code, Result, RetailerId};
use gate::Passphrase;
use ipc::{OwnerAct, OwnerRequest};
use serde::Serialize;
use serde_json::json;
use terminal::output;
use tool::Connectable;
use vault::{Connection, Credential, Part, Vault};

use super::Session;
use crate::login_window;

#[derive(Args)]
pub struct Arguments {
    /// One that `owner connections` lists
    #[arg(value_parser = connectable)]
    store: &'static Connectable,
    /// Sign in on the store's own page in Chrome, instead of pasting
    #[arg(long)]
    chrome: bool,
}

/// One store as the owner sees it.
#[derive(Serialize)]
struct Entry {
    store: RetailerId,
    #[serde(skip)]
    title: &'static str,
    status: Status,
    connection: Option<Connection>,
    /// What is wrong or still lacking, and whether anything uses the session.
    notes: Vec<String>,
    warning: String,
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "snake_case")]
enum Status {
    Connected,
    Expired,
    NotConnected,
    Unavailable,
}

impl Session {
    pub(super) async fn connect(&self, Arguments { store, chrome }: Arguments) -> Result<()> {
        let settings = crate::toolsets().settings(&self.home)?;
        let origin = (store.addresses)(&settings).api;
        output::tell(&store.retailer.warning());
        idle_notice(store).inspect(|notice| output::tell(notice));
        output::tell(&format!("The credential can only ever be sent to {origin}"));
        let passphrase = self.prompt.passphrase()?;
        self.ask::<()>(OwnerRequest::Unlocked(passphrase.clone(), OwnerAct::SignIn)).await?;
        Vault::new(&self.home).check()?;
        let credential = if chrome {
            login_window::capture(&self.home, &settings, store).await?
        } else {
            Credential::pasted(&store.retailer, |part| self.paste(part, &passphrase))?
        };
        let connect = OwnerAct::Connect { credential, origin };
        let connection = self.ask(OwnerRequest::Unlocked(passphrase, connect)).await?;
        let entry = Entry::new(store, Ok(Some(connection)));
        output::result(&entry.describe(), &entry)
    }

    pub(super) async fn disconnect(&self, store: &Connectable) -> Result<()> {
        let store = store.retailer.id;
        let was_connected: bool = self.act(OwnerAct::Disconnect(store)).await?;
        let words = if was_connected {
            "The credential is deleted. To end the session itself, sign out on the store's site."
        } else {
            "That store was not connected."
        };
        output::result(words, &json!({ "store": store, "disconnected": was_connected }))
    }

    pub(super) async fn connections(&self) -> Result<()> {
        self.act::<()>(OwnerAct::SignIn).await?;
        let vault = Vault::new(&self.home);
        let entry = |store: &Connectable| Entry::new(store, vault.connection(store.retailer.id));
        let entries: Vec<_> = crate::toolsets().connectables().map(entry).collect();
        let lines: Vec<_> = entries.iter().map(Entry::describe).collect();
        output::result(&lines.join("\n"), &json!({ "stores": entries }))
    }

    fn paste(&self, part: Part, passphrase: &Passphrase) -> Result<String> {
        let (label, header) = (part.label(), part.header());
        let pasted = self
            .prompt
            .pasted(&format!("Paste the {label} (header {header}), or Enter to skip: "))?;
        if Passphrase::new(&pasted) == *passphrase {
            return Err(Code::INVALID_REQUEST.because(format!(
                "That is your passphrase, not the {label}. Nothing was stored."
            )));
        }
        Ok(pasted)
    }
}

impl Entry {
    fn new(store: &Connectable, found: Result<Option<Connection>>) -> Self {
        let vault::Retailer { id, title, parts, .. } = store.retailer;
        let again = format!("Run `shopsteward owner connect {id}`");
        let (status, note) = match &found {
            Err(failure) => (Status::Unavailable, Some(failure.message.clone())),
            Ok(None) => (Status::NotConnected, None),
            Ok(Some(it)) if !it.has_api_key && parts.contains(&Part::ApiKey) => (
                Status::Connected,
                Some(format!("It lacks the API key. {again}, and paste only that.")),
            ),
            Ok(Some(it)) if it.is_expired() => (Status::Expired, Some(format!("{again} again."))),
            Ok(Some(it)) if it.account_handle.is_none() => (
                Status::Connected,
                Some("With no session, it can search but has no basket.".into()),
            ),
            Ok(Some(_)) => (Status::Connected, None),
        };
        let notes = note.into_iter().chain(idle_notice(store)).collect();
        Self {
            store: id,
            title,
            status,
            connection: found.ok().flatten(),
            notes,
            warning: store.retailer.warning(),
        }
    }

    fn describe(&self) -> String {
        let status = match self.status {
            Status::Connected => "connected",
            Status::Expired => "expired",
            Status::NotConnected => "not connected",
            Status::Unavailable => "unavailable",
        };
        let handle = self.connection.as_ref().and_then(|it| it.account_handle.as_ref());
        let handle = handle.map(|handle| format!(" as {handle}")).unwrap_or_default();
        format!("{}: {status}{handle}. {}", self.title, self.notes.join(" "))
    }
}

/// By its name, or by the id under which an agent sees it.
pub fn connectable(text: &str) -> Result<&'static Connectable, String> {
    let (name, all) = (text.trim().to_lowercase(), || crate::toolsets().connectables());
    all().find(|it| it.retailer.id.as_str() == name || it.store_id == Some(&name)).ok_or_else(
        || {
            let names: Vec<_> = all().map(|it| it.retailer.id.as_str()).collect();
            format!("the stores that can be connected are {}", names.join(", "))
        },
    )
}

fn idle_notice(store: &Connectable) -> Option<String> {
    let title = store.retailer.title;
    (store.store_id.is_none()).then(|| {
        format!("No adapter uses the {title} session: it is only stored, and changes no result.")
    })
}
