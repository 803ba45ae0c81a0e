//! Fetching a picture that a page named: from Ozon's hosts only, and without the browser's cookies.

use domain::{Failure, Result};
use media::MAX_BYTES;
use media::MediaFailure::{self, NotDownloaded};
use reqwest::header::{ACCEPT, LOCATION};
use url::Url;

use crate::failure::SiteFailure;
use crate::settings::OzonSettings;

/// With their subdomains. They are not in the site pack, so that no file can widen them.
const HOSTS: [&str; 5] =
    ["ozon.ru", "ozone.ru", "ozonstatic.cn", "ozonusercontent.com", "ozonvideo.ru"];
const MAX_REDIRECTS: usize = 5;
/// What we can decode. Otherwise a host may choose AVIF.
const FORMATS: &str = "image/jpeg, image/png, image/webp, image/gif";

/// The address, if it is on a media host of Ozon or on the configured origin.
pub fn allowed(address: &str, origin: &Url) -> Result<Url> {
    let is_media_host = |name: &str| {
        let mut prefixes = HOSTS.iter().filter_map(|host| name.strip_suffix(host));
        prefixes.any(|prefix| prefix.is_empty() || prefix.ends_with('.'))
    };
    let is_allowed = |url: &Url| {
        let is_real = url.scheme() == "https"
            && url.port().is_none()
            && url.domain().is_some_and(is_media_host);
        let is_sandbox = url.scheme() == origin.scheme() && url.origin() == origin.origin();
        url.username().is_empty() && url.password().is_none() && (is_real || is_sandbox)
    };
    Ok(Url::parse(address).ok().filter(is_allowed).ok_or(SiteFailure::ForeignMedia)?)
}

pub async fn fetch(address: &str, settings: &OzonSettings) -> Result<Vec<u8>> {
    let patience = settings.page_seconds.get();
    tokio::time::timeout(patience, follow(address, settings))
        .await
        .map_err(|_| NotDownloaded(format!("it took over {} s", patience.as_secs())))?
}

async fn follow(address: &str, settings: &OzonSettings) -> Result<Vec<u8>> {
    let broken = |_: reqwest::Error| NotDownloaded("the connection failed".into());
    let mut url = allowed(address, &settings.origin)?;
    for _ in 0..=MAX_REDIRECTS {
        let is_loopback = settings.is_sandbox() && url.origin() == settings.origin.origin();
        let client = if is_loopback { web::loopback_client() } else { web::client() };
        let client = client.build().map_err(Failure::internal)?;
        let mut reply =
            client.get(url.clone()).header(ACCEPT, FORMATS).send().await.map_err(broken)?;
        let target = reply.headers().get(LOCATION).and_then(|it| url.join(it.to_str().ok()?).ok());
        if let Some(target) = target.filter(|_| reply.status().is_redirection()) {
            url = allowed(target.as_str(), &settings.origin)?;
            continue;
        }
        if !reply.status().is_success() {
            let status = reply.status().as_u16();
            return Err(NotDownloaded(format!("Ozon answered with HTTP status {status}")).into());
        }
        let mut bytes = Vec::new();
        while let Some(chunk) = reply.chunk().await.map_err(broken)? {
            bytes.extend_from_slice(&chunk);
            if bytes.len() > MAX_BYTES {
                return Err(MediaFailure::TooManyBytes.into());
            }
        }
        return Ok(bytes);
    }
    Err(NotDownloaded("it redirects too often".into()).into())
}

#[cfg(test)]
mod tests {

    use super::*;
    use crate::link;

    #[test]
    fn only_ozons_hosts_and_the_configured_origin_are_allowed() {
        let (real, sandbox) = (link::real_origin(), "http://127.0.0.1:8080".parse().unwrap());
        for (address, expected) in [
            ("https://ir-2.ozonstatic.cn/s3/1.jpg", [true, true]),
            ("https://cdnvideo.v.OZONE.ru:443/vod/1.mp4?type=pdp", [true, true]),
            ("http://127.0.0.1:8080/s3/1.png", [false, true]),
            ("http://127.0.0.1:8081/s3/1.png", [false, false]),
            ("http://ir.ozone.ru/1.jpg", [false, false]),
            ("https://ir.ozone.ru:8443/1.jpg", [false, false]),
            ("https://notozone.ru/1.jpg", [false, false]),
            ("https://ozone.ru.example.com/1.jpg", [false, false]),
            ("https://ir.ozone.ru@example.com/1.jpg", [false, false]),
            ("https://user@ir.ozone.ru/1.jpg", [false, false]),
            ("blob:https://www.ozon.ru/1", [false, false]),
            ("file:///s3/1.png", [false, false]),
        ] {
            let judged = [&real, &sandbox].map(|origin| allowed(address, origin).is_ok());
            assert_eq!(judged, expected, "{address}");
        }
    }
}
