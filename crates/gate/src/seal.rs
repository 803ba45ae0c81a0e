//! Secrets that anyone can seal and only the owner can open: HPKE (RFC 9180) with X25519 and
//! ChaCha20-Poly1305.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use domain::{Failure, Result};
use orion::hazardous::hpke::{DHKEM_X25519_SHA256_CHACHA20, ModeBase};
use orion::hazardous::kem::x25519_hkdf_sha256::{PrivateKey, PublicKey};
use serde::{Deserialize, Serialize};
use zeroize::Zeroizing;

use crate::Owner;

pub(crate) const KEY_BYTES: usize = 32;
const TAG_BYTES: usize = 16;
const PURPOSE: &[u8] = b"shopsteward seal 1";

type Hpke = ModeBase<DHKEM_X25519_SHA256_CHACHA20>;

/// The owner's public key.
#[derive(Clone, Copy)]
pub struct SealingKey(pub(crate) [u8; KEY_BYTES]);

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Sealed {
    public_key: String,
    content: String,
    /// Only while the home has no passphrase to seal it to.
    #[serde(skip_serializing_if = "Option::is_none")]
    waiting_key: Option<String>,
}

impl SealingKey {
    pub(crate) fn of(secret: &[u8]) -> Result<Self> {
        let public = PrivateKey::try_from(secret).and_then(|secret| PublicKey::try_from(&secret));
        let public = public.map_err(Failure::internal)?;
        public.as_ref().try_into().map(Self).map_err(Failure::internal)
    }

    pub fn seal(self, plain: &[u8]) -> Result<Sealed> {
        let (public_key, content) = (STANDARD.encode(self.0), self.encrypt(plain)?);
        Ok(Sealed { public_key, content, waiting_key: None })
    }

    pub(crate) fn encrypt(self, plain: &[u8]) -> Result<String> {
        let used_once = PrivateKey::from(platform::random::<KEY_BYTES>()?);
        let (mut sender, header) =
            Hpke::new_sender_deterministic(&PublicKey::from(self.0), PURPOSE, used_once)
                .map_err(Failure::internal)?;
        let mut body = vec![0; plain.len() + TAG_BYTES];
        sender.seal(plain, &[], &mut body).map_err(Failure::internal)?;
        Ok(STANDARD.encode([header.as_ref(), body.as_slice()].concat()))
    }
}

impl Sealed {
    /// For a secret that must be kept before there is an owner. Its key stays with it.
    pub fn until_there_is_an_owner(plain: &[u8]) -> Result<Self> {
        let secret = platform::random::<KEY_BYTES>()?;
        let sealed = SealingKey::of(&secret)?.seal(plain)?;
        Ok(Self { waiting_key: Some(STANDARD.encode(secret)), ..sealed })
    }

    pub fn is_for(&self, key: SealingKey) -> bool {
        self.public_key == STANDARD.encode(key.0)
    }

    /// `None` when it is damaged, or is not this owner's.
    pub fn open(&self, owner: Option<&Owner>) -> Option<Zeroizing<Vec<u8>>> {
        if let Some(secret) = &self.waiting_key {
            return decrypt(&STANDARD.decode(secret).ok()?, &self.content);
        }
        owner?.secrets.chunks(KEY_BYTES).find_map(|secret| decrypt(secret, &self.content))
    }
}

pub(crate) fn decrypt(secret: &[u8], content: &str) -> Option<Zeroizing<Vec<u8>>> {
    let bytes = STANDARD.decode(content).ok()?;
    let (header, body) = bytes.split_first_chunk::<KEY_BYTES>()?;
    let mut plain = Zeroizing::new(vec![0; body.len().checked_sub(TAG_BYTES)?]);
    let secret = PrivateKey::try_from(secret).ok()?;
    let mut recipient = Hpke::new_recipient(&PublicKey::from(*header), &secret, PURPOSE).ok()?;
    recipient.open(body, &[], &mut plain).ok().map(|()| plain)
}
