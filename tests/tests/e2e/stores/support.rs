//! A home that offers the sandbox's stores and no others, without a browser.

use std::ops::Deref;

use platform::Home;
use sandbox::Sandbox;
use serde_json::{Value, json};
use shopsteward_tests::{Agent, Era, Outcome, World};
use vault::{Credential, Part, Vault};

/// The sandbox's UCP stores, by number.
pub const HARBOUR: usize = 0;
pub const BEAN: usize = 1;
pub const PANTRY: usize = 2;

pub struct Mall {
    pub agent: Agent,
    pub ids: Vec<String>,
    pub sandbox: Sandbox,
    world: World,
}

impl Deref for Mall {
    type Target = World;

    fn deref(&self) -> &World {
        &self.world
    }
}

impl Mall {
    pub async fn open() -> Self {
        let mut mall = Self::without_stores().await;
        for shop in &mall.sandbox.stores.ucp {
            let add = [
                "stores",
                "add",
                &shop.origin,
                "--country",
                &shop.country,
                "--currency",
                &shop.currency,
            ];
            mall.ids.push(text(&mall.world.run(&add).await.unwrap()["id"]).to_owned());
        }
        mall
    }

    /// Set up as `shopsteward sandbox` does it, less the profiles that a Chrome signs in.
    pub async fn without_stores() -> Self {
        let (sandbox, mut world) = (Sandbox::start(0).await.unwrap(), World::empty());
        world.control.clone_from(&sandbox.control);
        world.set("stores", "loopback_only", true);
        world.set("stores", "requests_per_minute", 0);
        world.set("ozon", "origin", sandbox.ozon.origin.as_str());
        std::fs::write(world.home().join("sandbox.json"), "{}").unwrap();
        world.owner(&["init"]).await.unwrap();
        Self { agent: world.agent(Era::Handshake).await, ids: Vec::new(), sandbox, world }
    }

    /// Switches Tesco on at `origin`, with the sandbox's key and, if asked, its session.
    pub fn connect_tesco(&self, origin: &str, with_session: bool) {
        self.set("tesco", "enabled_despite_terms", true);
        self.set("connections", "tesco", origin);
        let pasted = Credential::pasted(&stores::TESCO_ACCOUNT, |part| {
            Ok(String::from(match part {
                Part::ApiKey => "practice-tesco-key-0001",
                Part::Token if with_session => "practice-tesco-token-0001",
                Part::CustomerId if with_session => "practice-tesco-customer-0001",
                _ => "",
            }))
        });
        let vault = Vault::new(&Home::at(self.home()).unwrap());
        vault.connect(&pasted.unwrap(), &origin.parse().unwrap()).unwrap();
    }

    /// The id of a variant in one of the sandbox's UCP stores.
    pub fn product(&self, store: usize, variant: u32) -> String {
        format!("bk_{}_p{}_v{variant}", self.ids[store][4..].replace(':', "-"), variant / 10)
    }

    pub async fn search(&self, arguments: Value) -> Value {
        self.agent.call("basket_search_products", arguments).await.unwrap()
    }

    pub async fn cart(&self, id: &str, quantity: u32) -> Outcome {
        self.agent
            .call("basket_cart_prepare", json!({ "items": [{ "id": id, "quantity": quantity }] }))
            .await
    }

    pub async fn allow(&self, cart: &Value) {
        let total = cart["total"]["value"].to_string();
        self.owner(&["approve", text(&cart["approval_id"]), "--total", &total]).await.unwrap();
    }

    pub async fn allowed_cart(&self, id: &str, quantity: u32) -> Value {
        let cart = self.cart(id, quantity).await.unwrap();
        self.allow(&cart).await;
        cart
    }

    pub async fn buy(&self, cart: &Value) -> Outcome {
        self.agent
            .call("basket_purchase_confirm", json!({ "approval_id": cart["approval_id"] }))
            .await
    }

    pub async fn resolve(&self, cart: &Value, outcome: &str) -> Outcome {
        self.owner(&["resolve", text(&cart["approval_id"]), outcome]).await
    }

    pub async fn newest_order(&self) -> Value {
        self.agent.call("basket_list_orders", json!({ "limit": 1 })).await.unwrap()["orders"][0]
            .clone()
    }

    pub async fn spent(&self, currency: &str) -> Value {
        let limits = self.run(&["owner", "limits"]).await.unwrap();
        list(&limits["limits"]).iter().find(|limit| limit["currency"] == currency).unwrap()["spent"]
            .clone()
    }

    pub async fn change(&self, store: usize, change: Value) {
        self.post(&format!("/stores/ucp/{store}"), change).await;
    }

    /// The carts that the merchant has made, oldest first.
    pub async fn carts(&self, store: usize) -> Vec<Value> {
        list(&self.get("/stores/ucp").await["stores"][store]["carts"]).to_vec()
    }
}

#[track_caller]
pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("{value} is not text"))
}

#[track_caller]
pub fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap_or_else(|| panic!("{value} is not a list"))
}

/// One place in each of the rows.
#[track_caller]
pub fn column(rows: &Value, pointer: &str) -> Value {
    list(rows).iter().map(|row| row.pointer(pointer).cloned().unwrap_or_default()).collect()
}

/// Serves `routes` on loopback until the test ends. They are told their own origin.
pub async fn serve(routes: impl FnOnce(&str) -> axum::Router) -> String {
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let origin = format!("http://{}", listener.local_addr().unwrap());
    tokio::spawn(axum::serve(listener, routes(&origin)).into_future());
    origin
}
