//! The one kind of cursor: a place in a list, sealed with a key that the home keeps across restarts.

use std::marker::PhantomData;
use std::sync::{Mutex, PoisonError};

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use domain::{Failure, Result};
use platform::Home;
use platform::stored::Stored;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

/// Half a hash, since the agent pays for every character.
const SEAL_BYTES: usize = 16;

/// Makes and opens one tool's cursors. The agent can read a `Place`, but not change it. One that is
/// too large to travel is a [`Memo`](crate::Memo), and the cursor holds its key.
pub struct Cursors<Place> {
    key: [u8; 32],
    kind: PhantomData<fn() -> Place>,
}

#[derive(Serialize, Deserialize)]
struct HomeKey {
    key: [u8; 32],
}

impl Stored for HomeKey {}

impl<Place: Serialize + DeserializeOwned> Cursors<Place> {
    pub fn of(home: &Home, tool: &str) -> Result<Self> {
        // A full disk must not stop a read, so a key that cannot be saved lasts until a restart.
        static UNSAVED: Mutex<Option<[u8; 32]>> = Mutex::new(None);
        let mut unsaved = UNSAVED.lock().unwrap_or_else(PoisonError::into_inner);
        let file = home.state_dir().join("cursor-key.json");
        // Replacing a damaged key costs only the cursors that it sealed.
        let key = if let Some(saved) = HomeKey::load_if_sound(&file)? {
            saved.key
        } else {
            let key = platform::random()?;
            if (HomeKey { key }).save(&file).is_ok() { key } else { *unsaved.get_or_insert(key) }
        };
        Ok(Self { key: blake3::keyed_hash(&key, tool.as_bytes()).into(), kind: PhantomData })
    }

    pub fn seal(&self, place: &Place) -> Result<String> {
        let mut bytes = serde_json::to_vec(place).map_err(Failure::internal)?;
        bytes.extend_from_slice(&blake3::keyed_hash(&self.key, &bytes).as_bytes()[..SEAL_BYTES]);
        Ok(URL_SAFE_NO_PAD.encode(bytes))
    }

    /// `None` for a cursor that was changed, or is of another tool or home.
    pub fn open(&self, cursor: &str) -> Option<Place> {
        let bytes = URL_SAFE_NO_PAD.decode(cursor.trim()).ok()?;
        let (place, seal) = bytes.split_last_chunk::<SEAL_BYTES>()?;
        let expected = blake3::keyed_hash(&self.key, place);
        // Hashes compare in constant time, which slices do not.
        (blake3::hash(seal) == blake3::hash(&expected.as_bytes()[..SEAL_BYTES])).then_some(())?;
        serde_json::from_slice(place).ok()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const CURSORS: Cursors<String> = Cursors { key: [7; 32], kind: PhantomData };

    #[test]
    fn a_key_that_cannot_be_saved_still_seals_and_opens() {
        let folder = tempfile::tempdir().unwrap();
        std::fs::create_dir(folder.path().join("cursor-key.json")).unwrap();
        let cursors = || Cursors::<u8>::of(&Home::at(folder.path()).unwrap(), "tool").unwrap();
        assert_eq!(cursors().open(&cursors().seal(&5).unwrap()), Some(5));
    }

    #[test]
    fn a_cursor_opens_only_for_its_tool_and_home() {
        let folders = [(); 2].map(|()| tempfile::tempdir().unwrap());
        let [home, other] = folders.each_ref().map(|folder| Home::at(folder.path()).unwrap());
        let of = |home, tool| Cursors::<u8>::of(home, tool).unwrap();
        let cursor = of(&home, "orders").seal(&3).unwrap();
        assert_eq!(of(&home, "orders").open(&cursor), Some(3));
        assert_eq!(of(&home, "returns").open(&cursor), None);
        assert_eq!(of(&other, "orders").open(&cursor), None);
    }

    proptest! {
        #[test]
        fn any_place_comes_back(place in any::<String>()) {
            prop_assert_eq!(CURSORS.open(&CURSORS.seal(&place).unwrap()), Some(place));
        }

        #[test]
        fn any_edit_is_refused(at in any::<prop::sample::Index>(), text in "[!-~]{0,2}") {
            let cursor = CURSORS.seal(&"position".to_owned()).unwrap();
            let (mut edited, at) = (cursor.clone(), at.index(cursor.len()));
            edited.replace_range(at..=at, &text);
            prop_assert_eq!(CURSORS.open(&edited).is_some(), edited == cursor);
        }

        #[test]
        fn made_up_text_is_refused(text in "\\PC{0,80}|[\\w-]{0,80}") {
            prop_assert_eq!(CURSORS.open(&text), None);
        }
    }
}
