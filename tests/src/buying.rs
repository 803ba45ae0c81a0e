//! The steps of a purchase, as tests and chaos repeat them.

use serde_json::{Value, json};

use crate::{Outcome, World};

/// A prepared plan.
#[derive(Clone, Debug)]
pub struct Plan {
    pub token: String,
    pub total: String,
    /// The arguments of its confirm.
    pub confirmation: Value,
    pub reply: Value,
}

impl Plan {
    /// From the reply of a prepare tool. A reply without a plan is an error.
    pub fn from_reply(reply: Outcome) -> Result<Self, Value> {
        let reply = reply?;
        let Some(token) = reply["confirmation"]["token"].as_str() else { return Err(reply) };
        let mut confirmation = reply["confirmation"].clone();
        confirmation["confirmed"] = true.into();
        Ok(Self {
            token: token.to_owned(),
            total: (["totalRub", "maxTotalRub"].iter().map(|key| &reply["preview"][key]))
                .find(|total| total.is_number())
                .map_or_else(|| "0".to_owned(), Value::to_string),
            confirmation: json!({ "confirmation": confirmation }),
            reply,
        })
    }
}

impl World {
    /// A sandbox whose owner has set the passphrase.
    pub async fn for_buying() -> Self {
        let world = Self::start(0).await;
        world.owner(&["init"]).await.unwrap();
        world
    }

    pub async fn prepare(&self, arguments: Value) -> Result<Plan, Value> {
        Plan::from_reply(self.call("ozon_checkout_prepare", arguments).await)
    }

    pub async fn approve(&self, plan: &Plan) -> Outcome {
        self.owner(&["approve", &plan.token, "--total", &plan.total]).await
    }

    /// Prepares and approves one of the sandbox's product with this index.
    pub async fn approved_plan(&self, product: usize) -> Plan {
        let plan = self.prepare(json!({ "url": self.products[product] })).await.unwrap();
        self.approve(&plan).await.unwrap();
        plan
    }

    pub async fn confirm(&self, plan: &Plan) -> Outcome {
        self.call("ozon_action_confirm", plan.confirmation.clone()).await
    }

    /// The plan's state, after any reconciliation.
    pub async fn state(&self, plan: &Plan) -> String {
        let status = self.call("ozon_action_status", json!({ "token": plan.token })).await.unwrap();
        status["state"].as_str().unwrap().to_owned()
    }

    /// The SKU of the sandbox's product with this index.
    pub fn sku(&self, product: usize) -> &str {
        self.products[product].trim_end_matches('/').rsplit(['-', '/']).next().unwrap()
    }

    /// Signs a profile in to a sandbox account, creating it if need be.
    pub async fn sign_in(&self, profile: &str, user: u64) {
        let packs = self.home().join("packs");
        std::fs::create_dir_all(&packs).unwrap();
        std::fs::write(
            packs.join("ozon.toml"),
            format!("routes.home = '/sandbox/sign-in?user={user}'"),
        )
        .unwrap();
        let opened = self.call("ozon_auth_open", json!({ "profileId": profile })).await;
        std::fs::remove_file(packs.join("ozon.toml")).unwrap();
        opened.unwrap();
    }
}
