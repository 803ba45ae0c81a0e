//! What the vault is told of a store that an owner can connect.

use domain::RetailerId;

use crate::Part;

#[derive(Clone, Copy, Debug)]
pub struct Retailer {
    pub id: RetailerId,
    pub title: &'static str,
    /// What the owner can paste, in the order that it is asked for.
    pub parts: &'static [Part],
    /// The cookies that hold those parts in a signed-in browser. With none, the session is the whole jar.
    pub session_cookies: &'static [(&'static str, Part)],
}

impl Retailer {
    /// To be shown before anything is pasted or opened.
    pub fn warning(&self) -> String {
        let title = self.title;
        format!(
            "{title}'s terms of service forbid automated sign-in and access, even by the account's \
             owner. {title} can see that a program is at work, and may close your account."
        )
    }
}
