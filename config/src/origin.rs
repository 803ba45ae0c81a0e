//! Where a site is reached: its real address, or loopback.

use serde::{Deserialize, Deserializer};
use url::Url;

pub fn real(address: &'static str) -> Url {
    address.parse().expect("a site's real address is a URL")
}

pub fn real_or_loopback<'de, D: Deserializer<'de>>(
    deserializer: D,
    address: &'static str,
) -> Result<Url, D::Error> {
    let url = Url::deserialize(deserializer)?;
    let is_bare = url.as_str() == format!("{}/", url.origin().ascii_serialization());
    if url == real(address)
        || (platform::is_loopback(&url) && is_bare && url.scheme().starts_with("http"))
    {
        return Ok(url);
    }
    Err(serde::de::Error::custom(format!(
        "expected {address} or a loopback origin such as http://127.0.0.1:8080"
    )))
}
