//! The stores that an owner can connect, and their `[connections]` settings: where the owner signs in,
//! and where a credential may go.

use config::origin;
use domain::RetailerId;
use serde::{Deserialize, Deserializer};
use tool::{Addresses, Connectable};
use url::Url;
use vault::{Part, Retailer};

const TESCO: &str = "https://www.tesco.com";
const TESCO_API: &str = "https://xapi.tesco.com";
const COSTCO: &str = "https://www.costco.com";
const WALMART: &str = "https://www.walmart.com";
const AMAZON: &str = "https://www.amazon.com";

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Origins {
    #[serde(deserialize_with = "tesco")]
    pub tesco: Url,
    #[serde(deserialize_with = "costco")]
    costco: Url,
    #[serde(deserialize_with = "walmart")]
    walmart: Url,
    #[serde(deserialize_with = "amazon")]
    amazon: Url,
}

impl Default for Origins {
    fn default() -> Self {
        let [tesco, costco, walmart, amazon] = [TESCO, COSTCO, WALMART, AMAZON].map(origin::real);
        Self { tesco, costco, walmart, amazon }
    }
}

pub const TESCO_ACCOUNT: Retailer = Retailer {
    id: RetailerId::new("tesco"),
    title: "Tesco",
    parts: &[Part::ApiKey, Part::Token, Part::CustomerId],
    session_cookies: &[("OAuth.AccessToken", Part::Token), ("UUID", Part::CustomerId)],
};

pub fn all() -> Vec<Connectable> {
    let unused = |id, title, addresses| Connectable {
        retailer: Retailer { id, title, parts: &[Part::Cookies], session_cookies: &[] },
        store_id: None,
        addresses,
    };
    vec![
        Connectable {
            retailer: TESCO_ACCOUNT,
            store_id: Some(crate::tesco::ID),
            addresses: |it| addresses(&it.of::<Origins>().tesco, "/account/login/en-GB"),
        },
        // These pages are guesses. From a wrong one, the owner can still find the right one.
        unused(RetailerId::new("costco"), "Costco", |it| {
            addresses(&it.of::<Origins>().costco, "/LogonForm")
        }),
        unused(RetailerId::new("walmart"), "Walmart", |it| {
            addresses(&it.of::<Origins>().walmart, "/account/login")
        }),
        unused(RetailerId::new("amazon"), "Amazon", |it| {
            addresses(&it.of::<Origins>().amazon, "/gp/sign-in.html")
        }),
    ]
}

fn addresses(site: &Url, login_path: &str) -> Addresses {
    let mut login_page = site.clone();
    login_page.set_path(login_path);
    Addresses { login_page, api: api_of(site) }
}

/// On loopback, one origin is both site and API.
pub fn api_of(site: &Url) -> Url {
    if *site == origin::real(TESCO) { origin::real(TESCO_API) } else { site.clone() }
}

fn tesco<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Url, D::Error> {
    origin::real_or_loopback(deserializer, TESCO)
}

fn costco<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Url, D::Error> {
    origin::real_or_loopback(deserializer, COSTCO)
}

fn walmart<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Url, D::Error> {
    origin::real_or_loopback(deserializer, WALMART)
}

fn amazon<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Url, D::Error> {
    origin::real_or_loopback(deserializer, AMAZON)
}
