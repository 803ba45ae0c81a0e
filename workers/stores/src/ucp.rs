//! A store that speaks the Universal Commerce Protocol over MCP, as Shopify's do.

mod cart;
mod catalog;
mod discovery;
mod rpc;

use domain::{Code, Result};
use reqwest::header::ACCEPT;
use reqwest::{Method, RequestBuilder};
use serde_json::{Value, json};
use tool::Meter;
use url::Url;
use web::{Reach, Route};

use self::discovery::Endpoint;
use crate::id::Key;
use crate::product::{Found, Offer, Product, Query};
use crate::quote::{Quote, Wanted};
use crate::settings::StoreSettings;
use crate::store::{Capability, Market};
use crate::{Context, codes};

pub struct Client {
    route: Route,
    meter: Meter,
    origin: Url,
    market: Market,
    agent_profile: String,
}

impl Client {
    pub fn new(context: &Context, route: Route, origin: &Url, market: Market) -> Result<Self> {
        let agent_profile = StoreSettings::of(context).agent_profile.clone();
        if !agent_profile.parse().is_ok_and(|url: Url| url.scheme() == "https") {
            return Err(Code::INVALID_CONFIG.because(
                "`agent_profile` under [stores] in the settings must be an https:// address.",
            ));
        }
        Ok(Self {
            route,
            meter: context.meter.clone(),
            origin: origin.clone(),
            market,
            agent_profile,
        })
    }

    /// What the store's profile says that it can do. One without a profile must answer a search.
    pub async fn capabilities(&self) -> Result<Vec<Capability>> {
        if let Some(declared) = self.endpoint().await?.capabilities {
            return Ok(declared);
        }
        self.search(&Query { words: "gift".to_owned(), limit: 1, price_max: None }).await?;
        Ok(Capability::HANDING_OFF.into())
    }

    pub async fn search(&self, query: &Query) -> Result<Found> {
        let mut catalog = json!({
            "query": query.words,
            "context": self.context(),
            "pagination": { "limit": query.limit },
        });
        if let Some(most) = query.price_max.filter(|most| most.currency == self.market.currency) {
            catalog["filters"] = json!({ "price": { "max": most.minor } });
        }
        catalog::search(&self.call("search_catalog", "catalog", catalog).await?)
    }

    pub async fn offer(&self, key: &Key) -> Result<Offer> {
        let mut product = self.product(&key.product, key).await?;
        // A store gives the variants that it finds relevant, which need not include ours.
        if product.variants.iter().all(|variant| variant.id != key.variant) {
            let narrowed = self.product(&key.variant, key).await?.variants;
            product.variants.extend(narrowed.into_iter().find(|variant| variant.id == key.variant));
        }
        Offer::of(product, &key.variant)
    }

    /// Makes a new cart that belongs to nobody, and gives its price and its secret link.
    pub async fn cart(&self, wishes: &[Wanted]) -> Result<(Quote, Url)> {
        let line = |item: &Wanted| json!({ "item": { "id": item.key.variant }, "quantity": item.quantity });
        let lines: Vec<Value> = wishes.iter().map(line).collect();
        let request = json!({ "line_items": lines, "context": self.context() });
        let reply = self.call("create_cart", "cart", request).await?;
        cart::read(&reply, wishes, &Reach::of_owners(&self.origin))
    }

    async fn product(&self, id: &str, key: &Key) -> Result<Product> {
        let request = json!({ "id": id, "context": self.context() });
        let product = catalog::detail(&self.call("get_product", "catalog", request).await?)?;
        if product.id == key.product { Ok(product) } else { Err(codes::unknown_product()) }
    }

    /// Without it, Shopify drops goods that are in stock as sold out.
    fn context(&self) -> Value {
        json!({ "address_country": self.market.country, "currency": self.market.currency })
    }

    async fn endpoint(&self) -> Result<Endpoint> {
        discovery::discover(&self.route, &self.origin).await
    }

    async fn call(&self, tool: &str, argument: &str, value: Value) -> Result<Value> {
        let Endpoint { url, versions, .. } = self.endpoint().await?;
        let mut outcome = Err(rpc::no_common_version());
        for version in versions {
            let meta = json!({ "ucp-agent": { "profile": self.agent_profile.replace("{version}", version) } });
            let params = json!({ "name": tool, "arguments": { "meta": meta, argument: value } });
            let body =
                json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params });
            let post = |request: RequestBuilder| async move {
                Ok(request
                    .header(ACCEPT, "application/json, text/event-stream")
                    .json(&body)
                    .send()
                    .await)
            };
            let answer = self.route.send(Method::POST, url.clone(), post).await?;
            self.meter.add_upstream(answer.body.len());
            outcome = rpc::payload(&answer);
            if !outcome.as_ref().is_err_and(|failure| {
                matches!(failure.cause(), Some(codes::StoreRefusal::NoCommonVersion { .. }))
            }) {
                break;
            }
        }
        outcome
    }
}
