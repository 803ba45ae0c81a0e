//! Favourites, selections and wishlists, judged by the sandbox's own lists.

use serde_json::{Value, json};
use shopsteward_tests::{Agent, Era, World, code};

use crate::ozon_reading::support::assert_holds;

const COFFEE: &str = "1700100101";
const KETTLE: &str = "1700210178";
const MUG: &str = "1700350276";
const SPONGES: &str = "1700360283";
const TOWEL: &str = "1700370290";
const NAME: &str = "Чай & <b>\"кофе\"</b>";

struct Shop {
    world: World,
    agent: Agent,
}

impl Shop {
    async fn with(lists: Value) -> Self {
        let world = World::start(0).await;
        world.post("/faults", json!({ "hydrationDelayMs": 60 })).await;
        world.post("/ozon/lists", lists).await;
        let agent = world.agent(Era::Handshake).await;
        Self { world, agent }
    }

    async fn check(&self, tool: &str, arguments: Value, expected: Value) -> Value {
        let reply = self.agent.call(tool, arguments.clone()).await.unwrap();
        assert_holds(&reply, &expected, &arguments.to_string());
        reply
    }

    async fn apply(&self, tool: &str, mut arguments: Value, status: &str) -> Value {
        arguments["apply"] = true.into();
        self.check(tool, arguments, json!({ "/status": status })).await
    }

    /// Also checks that nothing reached the shop.
    async fn apply_in_vain(&self, tool: &str, arguments: Value, status: &str) -> Value {
        let saves = self.world.get("/ozon/requests").await["save"].take();
        let reply = self.apply(tool, arguments, status).await;
        assert_eq!(self.world.get("/ozon/requests").await["save"], saves, "{reply}");
        reply
    }

    fn set_pack(&self, text: &str) {
        let packs = self.world.home().join("packs");
        std::fs::create_dir_all(&packs).unwrap();
        std::fs::write(packs.join("ozon.toml"), text).unwrap();
    }

    async fn holds(&self, expected: Value) {
        assert_holds(&self.world.get("/ozon/lists").await, &expected, "the shop's lists");
    }
}

#[tokio::test]
async fn lists_gain_and_lose_just_what_was_asked() {
    let shop = Shop::with(json!({
        "favorites": [SPONGES, TOWEL, KETTLE, COFFEE],
        "lists": [
            { "kind": "collection", "name": "Двойник" }, { "kind": "collection", "name": "Двойник" },
            { "kind": "collection", "name": "Старое", "skus": ["1700380297"] },
            { "kind": "wishlist", "name": "Подарки", "skus": [TOWEL] },
        ],
    }))
    .await;
    check_shopping_list(&shop).await;
    check_wishlist_and_favourites(&shop).await;

    let twins = json!({ "name": "Двойник", "productUrls": [MUG] });
    assert_eq!(
        shop.apply_in_vain("ozon_shopping_list", twins, "unverified").await["reason"],
        "list_ambiguous"
    );
    let index = json!({ "/items#": 5, "/items/2/name": "Старое", "/items/2/count": 1, "/items/4/kind": "wishlist", "/coverage/complete": true });
    shop.check("ozon_collections", json!({}), index).await;
    let twins = json!({ "kind": "collection", "name": "Двойник" });
    shop.check("ozon_collections", twins, json!({ "/status": "ambiguous", "/matches": 2 })).await;

    // Its product is no favourite any more, so the picker lacks it and a save would lose it.
    shop.set_pack("page.quiet_ms = 200");
    let lossy = json!({ "url": COFFEE, "target": "collection", "collectionName": "Старое" });
    let stopped = shop.apply_in_vain("ozon_favorite", lossy, "unverified").await;
    assert_eq!(stopped["reason"], "picker_identity_unverified");

    for (tool, arguments, expected) in [
        ("ozon_favorite", json!({ "url": MUG, "target": "wishlist" }), "collection_required"),
        ("ozon_shopping_list", json!({ "name": "А", "productUrls": ["чай"] }), "invalid_url"),
        (
            "ozon_shopping_list",
            json!({ "name": "2 товара • А", "productUrls": [MUG] }),
            "invalid_request",
        ),
        ("ozon_list_update", json!({ "target": "favorites" }), "invalid_request"),
        (
            "ozon_collection_create",
            json!({ "name": "А", "isPublic": true, "coverMediaId": "a.png" }),
            "unknown_media",
        ),
    ] {
        assert_eq!(code(&shop.agent.call(tool, arguments).await), expected);
    }
}

async fn check_shopping_list(shop: &Shop) {
    let list = json!({ "name": NAME, "description": "К утру\nи к вечеру", "productUrls": [COFFEE, MUG, COFFEE] });
    let preview = json!({ "/status": "preview", "/isPublic": false, "/productUrls#": 2 });
    shop.check("ozon_shopping_list", list.clone(), preview).await;
    assert_eq!(shop.world.get("/ozon/requests").await["lists"], 0);

    let made = shop.apply("ozon_shopping_list", list.clone(), "applied").await;
    assert_holds(
        &made,
        &json!({ "/items#": 2, "/items/1/title": "Кофе в зёрнах Утро, арабика, 1 кг" }),
        "made",
    );
    shop.apply_in_vain("ozon_shopping_list", list, "already_present").await;
    shop.apply("ozon_shopping_list", json!({ "name": NAME, "productUrls": [KETTLE] }), "applied")
        .await;
    shop.holds(json!({ "/lists/4/name": NAME, "/lists/4/skus": [MUG, KETTLE, COFFEE] })).await;

    let update = json!({ "target": "collection", "listName": NAME, "newName": "Что заказать", "removeUrls": [MUG] });
    shop.apply("ozon_list_update", update.clone(), "applied").await;
    shop.apply_in_vain("ozon_list_update", update, "already_present").await;
    shop.holds(json!({
        "/lists#": 5, "/drafts": 0, "/favorites": [MUG, SPONGES, TOWEL, KETTLE, COFFEE],
        "/lists/4": {
            "kind": "collection", "name": "Что заказать", "description": "К утру\nи к вечеру",
            "isPublic": false, "coverBytes": null, "skus": [KETTLE, COFFEE],
        },
    }))
    .await;
}

async fn check_wishlist_and_favourites(shop: &Shop) {
    let request = json!({ "url": KETTLE, "target": "wishlist", "listName": "Подарки" });
    shop.apply("ozon_favorite", request, "applied").await;
    let unwish = json!({ "target": "wishlist", "listName": "Подарки", "removeUrls": [TOWEL] });
    shop.apply("ozon_list_update", unwish, "applied").await;

    let sponges = json!({ "url": SPONGES, "target": "favorites" });
    shop.apply_in_vain("ozon_favorite", sponges, "already_present").await;
    shop.apply(
        "ozon_list_update",
        json!({ "target": "favorites", "removeUrls": [SPONGES] }),
        "applied",
    )
    .await;
    shop.holds(json!({ "/lists/3/skus": [KETTLE], "/favorites": [MUG, TOWEL, KETTLE, COFFEE] }))
        .await;
}

#[tokio::test]
async fn an_uncertain_list_is_not_made_twice() {
    let shop = Shop::with(json!({})).await;
    let picture = include_bytes!("../../../crates/sandbox/src/ozon/assets/picture.png");
    std::fs::create_dir_all(shop.world.home().join("uploads")).unwrap();
    std::fs::write(shop.world.home().join("uploads/cover.png"), picture).unwrap();
    let imported = shop.agent.call("ozon_media_import", json!({ "path": "cover.png" })).await;
    let cover = imported.unwrap()["mediaId"].take();

    shop.world.post("/faults", json!({ "listIndexLag": true })).await;
    let list =
        json!({ "name": "Витрина", "isPublic": true, "coverMediaId": cover, "productUrls": [MUG] });
    let uncertain = shop.apply("ozon_collection_create", list.clone(), "unverified").await;
    let reconcile = json!({ "kind": "collection", "name": "Витрина" });
    assert_eq!(
        uncertain["reconcile"],
        json!({ "tool": "ozon_collections", "arguments": reconcile })
    );
    shop.world.kill_daemon().await;
    let shop = Shop { agent: shop.world.agent(Era::Stateless).await, ..shop };
    let barred = shop.apply_in_vain("ozon_collection_create", list.clone(), "unverified").await;
    assert_eq!(barred["reason"], "list_attempt_unresolved");

    shop.world.post("/faults", json!({ "listIndexLag": false })).await;
    // Its card says «На модерации», so only its form tells that it is public.
    let seen =
        json!({ "/status": "verified", "/isPublic": true, "/items#": 1, "/items/0/sku": MUG });
    shop.check("ozon_collections", reconcile, seen).await;
    let private = json!({ "name": "Витрина", "productUrls": [COFFEE] });
    assert_eq!(
        shop.apply_in_vain("ozon_shopping_list", private, "unverified").await["reason"],
        "visibility_unverified"
    );
    shop.holds(
        json!({ "/lists#": 1, "/lists/0/isPublic": true, "/lists/0/coverBytes": picture.len() }),
    )
    .await;

    // A refusal with HTTP 200. The way out of its receipt is the settling time.
    shop.world.post("/faults", json!({ "saveRefuse": true })).await;
    let empty = json!({ "name": "Пустая", "isPublic": false, "coverMediaId": cover });
    let refused = shop.apply("ozon_collection_create", empty.clone(), "unverified").await;
    assert!(refused["missing"][0].as_str().unwrap().contains("Не удалось сохранить"), "{refused}");
    shop.world.post("/faults", json!({ "saveRefuse": false })).await;
    shop.apply_in_vain("ozon_collection_create", empty.clone(), "unverified").await;
    // The older release kept a receipt in a file, named by the account and the list.
    let account = domain::AccountId::new(domain::Site::new("ozon"), "12345678");
    let key = domain::Digest::of(format!("ozon collection {account} Давняя").as_bytes());
    let folder = shop.world.home().join("receipts");
    let receipt = json!({ "version": 1, "sentAt": domain::Timestamp::now() }).to_string();
    std::fs::create_dir(&folder).unwrap();
    std::fs::write(folder.join(format!("{}.json", &key.as_str()[..32])), receipt).unwrap();
    let older = json!({ "name": "Давняя", "isPublic": false, "coverMediaId": cover });
    let barred = shop.apply_in_vain("ozon_collection_create", older, "unverified").await;
    assert_eq!((&barred["reason"], folder.exists()), (&json!("list_attempt_unresolved"), false));
    shop.world.set("gate", "settling_seconds", 0);
    shop.apply("ozon_collection_create", empty, "applied").await;
    shop.holds(json!({ "/lists#": 2, "/lists/1/isPublic": false, "/drafts": 0 })).await;
}
