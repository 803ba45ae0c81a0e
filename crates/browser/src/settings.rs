//! The `[browser]` settings.

use std::collections::BTreeMap;
use std::num::NonZeroU16;
use std::path::PathBuf;

use domain::ProfileId;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    pub executable: Option<PathBuf>,
    pub headless: bool,
    pub no_sandbox: bool,
    pub extra_args: Vec<String>,
    pub window_width: NonZeroU16,
    pub window_height: NonZeroU16,
    pub connection: Connection,
    pub profile_connections: BTreeMap<ProfileId, Connection>,
}

/// How a keeper reaches its Chrome.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Connection {
    /// Consent where the owner buys, and the pipe elsewhere.
    #[default]
    Auto,
    /// Chrome asks the owner about each connection. Pages see an ordinary Chrome.
    Consent,
    /// Only Chrome's parent can use it. Pages see `navigator.webdriver`.
    Pipe,
    /// Any program of any local user can use it.
    OpenPort,
}

impl Settings {
    /// With the one connection that this window is to have.
    pub fn for_window(&self, profile: Option<&ProfileId>, is_for_buying: bool) -> Self {
        let own = profile.and_then(|id| self.profile_connections.get(id));
        let connection = match *own.unwrap_or(&self.connection) {
            Connection::Auto if is_for_buying => Connection::Consent,
            Connection::Auto => Connection::Pipe,
            chosen => chosen,
        };
        Self { connection, profile_connections: BTreeMap::new(), ..self.clone() }
    }

    /// A headless Chrome has no window to ask in.
    pub(crate) fn possible_connection(&self) -> Connection {
        match self.connection {
            Connection::Consent if !self.headless => Connection::Consent,
            Connection::OpenPort => Connection::OpenPort,
            _ => Connection::Pipe,
        }
    }

    /// Whether `SHOPSTEWARD_NO_SANDBOX=1` is set. It counts only for a Chrome that can reach no
    /// real site, whose settings are generated and so cannot be edited beforehand.
    pub fn is_sandbox_waived() -> bool {
        std::env::var_os("SHOPSTEWARD_NO_SANDBOX").is_some_and(|value| value == "1")
    }

    /// A headless Chrome still draws its toolbar, for nobody, with a good part of its time.
    pub fn flags_without_toolbar(&self) -> [String; 3] {
        let toolbar = "WebUIOmniboxPopup,WebUIOmniboxAimPopup,InitialWebUI,PreloadTopChromeWebUI";
        [
            "--kiosk".to_owned(),
            format!("--screen-info={{{}x{}}}", self.window_width, self.window_height),
            format!("--disable-features={toolbar}"),
        ]
    }
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            executable: None,
            headless: false,
            no_sandbox: false,
            extra_args: Vec::new(),
            window_width: const { NonZeroU16::new(1440).unwrap() },
            window_height: const { NonZeroU16::new(1000).unwrap() },
            connection: Connection::default(),
            profile_connections: BTreeMap::new(),
        }
    }
}
