//! `owner audit`, `backup`, `restore` and `reopen`.

use std::path::{Path, PathBuf};

use domain::{Code, Money, Result};
use gate::{AuditEntry, Overview};
use ipc::{OwnerAct, OwnerRequest};
use platform::files;
use serde_json::json;
use terminal::output;

use super::{Session, limits};

const AFTER_RESTORE: &str = "Restored. All plans are void. Check your shops' order lists, then run `shopsteward owner reopen`.";

impl Session {
    pub(super) async fn audit(&self, count: usize) -> Result<()> {
        let entries: Vec<AuditEntry> = self.ask(OwnerRequest::Audit { count }).await?;
        let line = |entry: &AuditEntry| {
            let token = entry.token.as_ref().map_or("", |token| token.as_str());
            format!(
                "{:>5} {:.0} {:<20} {token} {}\n",
                entry.sequence, entry.at, entry.event, entry.detail
            )
        };
        let total = entries.last().map_or(0, |last| last.sequence);
        let words = format!(
            "{}The chain of {total} entries is whole.",
            entries.iter().map(line).collect::<String>()
        );
        output::result(&words, &json!({ "verified": true, "total": total, "entries": entries }))
    }

    pub(super) async fn back_up(&self, file: &Path) -> Result<()> {
        let file = for_daemon(file)?;
        self.act::<()>(OwnerAct::BackUp(file.clone())).await?;
        output::result(&format!("Saved to {}.", file.display()), &json!({ "backupFile": file }))
    }

    pub(super) async fn restore(&self, file: &Path) -> Result<()> {
        // Without a working passphrase to guard it, a restore sets one, as `owner init` does.
        if !self
            .ask::<Overview>(OwnerRequest::Overview)
            .await
            .is_ok_and(|overview| overview.has_owner)
        {
            self.require_person()?;
        }
        let backup = for_daemon(file)?;
        self.ask::<()>(OwnerRequest::Restore { passphrase: self.prompt.passphrase()?, backup })
            .await?;
        output::result(AFTER_RESTORE, &json!({ "restored": true, "gateShut": true }))
    }

    pub(super) async fn restore_empty(&self) -> Result<()> {
        self.require_person()?;
        output::tell(
            "This starts a new ledger with the default limits, and signs every buying account out.",
        );
        self.ask::<()>(OwnerRequest::RestoreEmpty(self.prompt.new_passphrase()?)).await?;
        output::result(
            AFTER_RESTORE,
            &json!({ "restored": true, "gateShut": true, "signedOut": true }),
        )
    }

    pub(super) async fn reopen(&self, mut spent: Vec<String>) -> Result<()> {
        let overview: Overview = self.ask(OwnerRequest::Overview).await?;
        let hold =
            overview.hold.ok_or_else(|| Code::INVALID_REQUEST.because("The gate is not shut."))?;
        let since =
            hold.backup_made_at.map_or_else(|| "earlier".to_owned(), |at| format!("after {at:.0}"));
        output::tell(&format!(
            "The ledger knows of no order made {since}. Look at each shop's own order list."
        ));
        if spent.is_empty() {
            let question = "What did those of the last 24 hours cost (such as 5679 RUB; several with +; or none)? ";
            spent.push(self.prompt.answer(question, "--spent")?);
        }
        let amounts = spent.iter().flat_map(|answer| answer.split('+')).map(str::trim);
        let spent = amounts
            .filter(|text| !matches!(*text, "none" | "0"))
            .map(money)
            .collect::<Result<_>>()?;
        self.act::<()>(OwnerAct::Reopen { spent }).await?;
        output::result("The gate is open.", &json!({ "gateShut": false }))
    }
}

fn money(text: &str) -> Result<Money> {
    let parts =
        text.rsplit_once(' ').and_then(|(amount, currency)| Some((amount, currency.parse().ok()?)));
    let (amount, currency) = parts.ok_or_else(|| {
        Code::INVALID_REQUEST
            .because(format!("`{text}` is not an amount with its currency, such as 5679 RUB."))
    })?;
    limits::amount(amount, currency)
}

/// The daemon has a working folder of its own.
fn for_daemon(file: &Path) -> Result<PathBuf> {
    std::path::absolute(file).map_err(|error| files::failure("use", file, &error))
}
