//! Asking the owner. A passphrase is never echoed, and never taken from an argument or a variable.

use std::io::{BufRead, ErrorKind, IsTerminal, Write};

use domain::{Code, Failure, Result};
use gate::Passphrase;

const TERMINAL_REQUIRED: Code = Code::new("terminal_required");

pub struct Prompt {
    pub from_stdin: bool,
}

impl Prompt {
    pub fn require_terminal(&self) -> Result<()> {
        if self.from_stdin || !std::io::stdin().is_terminal() {
            return Err(TERMINAL_REQUIRED
                .because("The owner must run this in a terminal and type the answers, without --passphrase-stdin."));
        }
        Ok(())
    }

    pub fn passphrase(&self) -> Result<Passphrase> {
        self.secret("Passphrase: ")
    }

    pub fn new_passphrase(&self) -> Result<Passphrase> {
        let new = self.secret("New passphrase: ")?;
        new.check_strength()?;
        if !self.from_stdin && self.secret("Once more: ")? != new {
            return Err(
                Code::INVALID_REQUEST.because("The two passphrases differ. Nothing was changed.")
            );
        }
        Ok(new)
    }

    /// A visible answer. `flag` is how to give it without a terminal.
    pub fn answer(&self, question: &str, flag: &str) -> Result<String> {
        self.require_terminal().map_err(|_| {
            Code::INVALID_REQUEST
                .because(format!("There is no terminal to ask on, so give {flag}."))
        })?;
        drop(write!(std::io::stderr(), "{question}"));
        read_line()
    }

    /// A hidden answer that may be left out, as it is once standard input has ended.
    pub fn pasted(&self, question: &str) -> Result<String> {
        let pasted = if self.from_stdin {
            std::io::stdin().lines().next().unwrap_or_else(|| Ok(String::new()))
        } else {
            rpassword::prompt_password(question)
        };
        pasted.map_err(|error| unreadable(&error))
    }

    fn secret(&self, question: &str) -> Result<Passphrase> {
        let typed = if self.from_stdin {
            read_line()?
        } else if std::io::stdin().is_terminal() {
            rpassword::prompt_password(question).map_err(|error| unreadable(&error))?
        } else {
            return Err(TERMINAL_REQUIRED.because(
                "Run this in a terminal, or give the passphrase with --passphrase-stdin.",
            ));
        };
        Ok(Passphrase::new(&typed))
    }
}

fn read_line() -> Result<String> {
    let mut line = Vec::new();
    if std::io::stdin().lock().read_until(b'\n', &mut line).map_err(|error| unreadable(&error))?
        == 0
    {
        return Err(Code::CANCELLED.because("Standard input ended before the answer."));
    }
    let text =
        domain::text::decode(&line).ok_or_else(|| unreadable(&ErrorKind::InvalidData.into()))?;
    Ok(text.trim_end_matches(['\r', '\n']).to_owned())
}

fn unreadable(error: &std::io::Error) -> Failure {
    Code::CANCELLED.because(format!("Cannot read the answer: {error}."))
}
