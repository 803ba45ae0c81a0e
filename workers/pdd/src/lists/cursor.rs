//! Opaque cursors, authenticated with a key that the home keeps across restarts.

use std::sync::{Mutex, PoisonError};

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use domain::{Code, Failure, Result};
use platform::Home;
use platform::stored::Stored;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::codes::VALIDATION_FAILED;

const PREFIX: &str = "v1.";

#[derive(Serialize, Deserialize)]
pub struct CursorKey {
    key: [u8; 32],
}

impl Stored for CursorKey {
    const VERSION: u32 = 1;
}

impl CursorKey {
    pub fn of(home: &Home) -> Result<Self> {
        static CREATING: Mutex<()> = Mutex::new(());
        let _creating = CREATING.lock().unwrap_or_else(PoisonError::into_inner);
        let file = home.state_dir().join("pdd-cursor-key.json");
        match Self::load(&file) {
            Ok(Some(key)) => Ok(key),
            Err(failure) if failure.is(&Code::NEWER_FORMAT) => Err(failure),
            // Replacing a damaged key costs only the cursors that it signed.
            Ok(None) | Err(_) => {
                let key = Self { key: platform::random()? };
                key.save(&file).map(|()| key)
            }
        }
    }

    /// The cursor opens only for the same `tool`.
    pub fn seal(&self, tool: &str, content: &impl Serialize) -> Result<String> {
        let mut bytes = serde_json::to_vec(content).map_err(Failure::internal)?;
        bytes.extend(*self.signature(tool, &bytes).as_bytes());
        Ok(format!("{PREFIX}{}", URL_SAFE_NO_PAD.encode(bytes)))
    }

    pub fn open<T: DeserializeOwned>(&self, tool: &str, cursor: &str) -> Result<T> {
        let opened = || {
            let bytes = URL_SAFE_NO_PAD.decode(cursor.trim().strip_prefix(PREFIX)?).ok()?;
            let (content, signature) = bytes.split_last_chunk::<32>()?;
            // A blake3 hash compares in constant time.
            (self.signature(tool, content) == *signature).then_some(())?;
            serde_json::from_slice(content).ok()
        };
        opened().ok_or_else(|| {
            VALIDATION_FAILED.because(format!(
                "This cursor is not from {tool} in this home. Pass pagination.nextCursor unchanged, \
                 or start again without a cursor."
            ))
        })
    }

    fn signature(&self, tool: &str, content: &[u8]) -> blake3::Hash {
        let mut hasher = blake3::Hasher::new_keyed(&self.key);
        hasher.update(tool.as_bytes()).update(&[0]).update(content).finalize()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const KEY: CursorKey = CursorKey { key: [7; 32] };

    proptest! {
        #[test]
        fn a_cursor_opens_only_for_its_tool_and_key(content in any::<String>()) {
            let cursor = KEY.seal("orders", &content).unwrap();
            prop_assert!(KEY.open::<String>("after_sales", &cursor).is_err());
            let other = CursorKey { key: [8; 32] };
            prop_assert!(other.open::<String>("orders", &cursor).is_err());
            prop_assert_eq!(KEY.open("orders", &cursor), Ok(content));
        }

        #[test]
        fn any_edit_is_refused(at in any::<prop::sample::Index>(), text in "[!-~]{0,2}") {
            let cursor = KEY.seal("orders", &"position").unwrap();
            let (mut edited, at) = (cursor.clone(), at.index(cursor.len()));
            edited.replace_range(at..=at, &text);
            prop_assert_eq!(KEY.open::<String>("orders", &edited).is_ok(), edited == cursor);
        }

        #[test]
        fn made_up_text_is_refused(text in "(v1\\.)?\\PC{0,80}") {
            prop_assert_eq!(KEY.open::<String>("orders", &text).unwrap_err().code, VALIDATION_FAILED);
        }
    }
}
