//! Discount requests, returns, reviews and cancellations, judged by the shop's own book.

mod steps;
mod treacherous;

use axum::Router;
use axum::http::header::SET_COOKIE;
use axum::response::Html;
use serde_json::{Value, json};
use shopsteward_tests::{PASSPHRASE, Plan, World, capture, code};

use crate::ozon_reading::support::{assert_holds, serve, world_at};

const PICTURE: &[u8] = include_bytes!("../../../crates/sandbox/src/ozon/assets/picture.png");
const EMPTY_CHUNK: &[u8] = b"\0\0\0\0IDAT\x35\xaf\x06\x1e";

/// Nothing here comes late, so the waits for what is missing can be short.
async fn start() -> World {
    let world = World::for_buying().await;
    world.post("/faults", json!({ "hydrationDelayMs": 0 })).await;
    override_pack(&world, "");
    world
}

pub fn override_pack(world: &World, lines: &str) {
    let packs = world.home().join("packs");
    std::fs::create_dir_all(&packs).unwrap();
    let pack = format!("page.quiet_ms = 100\ncheckout.handlers_ms = 300\n{lines}");
    std::fs::write(packs.join("ozon.toml"), pack).unwrap();
}

fn order_url(number: &str) -> String {
    format!("https://www.ozon.ru/my/orderdetails/?order={number}")
}

async fn twist(world: &World, twist: &str) {
    world.post("/ozon/forms", json!({ "twist": twist })).await;
}

async fn approved(world: &World, act: &str, arguments: Value) -> Plan {
    let plan = world.prepare_act(act, arguments).await.unwrap();
    world.approve(&plan).await.unwrap();
    plan
}

/// The sandbox's picture with `extra` empty chunks, by which the shop's book tells it. What follows
/// its end must not be sent.
async fn import(world: &World, extra: usize) -> Value {
    let (uploads, name) = (world.home().join("uploads"), format!("{extra}.png"));
    std::fs::create_dir_all(&uploads).unwrap();
    let (pixels, end) = PICTURE.split_at(PICTURE.len() - 12);
    let picture = [pixels, &EMPTY_CHUNK.repeat(extra), end, b"55.75N 37.62E"].concat();
    std::fs::write(uploads.join(&name), picture).unwrap();
    world.call("ozon_media_import", json!({ "path": name })).await.unwrap()
}

#[tokio::test]
async fn each_act_is_sent_once_and_only_as_approved() {
    let world = start().await;
    world
        .owner(&["limits", "--currency", "RUB", "--per-order", "0", "--per-day", "0"])
        .await
        .unwrap();
    let listed = world.call("ozon_orders", json!({})).await.unwrap();
    discount_and_cancel(&world, &listed["items"][0]).await;
    let received = world.received_order(1, 3).await;
    give_back(&world, &received).await;
    review(&world, &received).await;

    let other = world.order_by_hand(3, 1).await;
    let plan = approved(&world, "cancel", json!({ "orderUrl": other })).await;
    world.sign_in("ozon", 777).await;
    assert_eq!(code(&world.confirm(&plan).await), "account_changed");
    assert_eq!(world.submissions().await.len(), 4);
}

/// `order` is the sandbox's own open one, as `ozon_orders` gives it.
async fn discount_and_cancel(world: &World, order: &Value) {
    let ask = json!({ "url": world.products[0], "requestedPriceRub": 999, "message": "Прошу" });
    let discount = world.prepare_act("discount", ask.clone()).await.unwrap();
    let cancel =
        world.prepare_act("cancel", json!({ "orderUrl": order["detailUrl"] })).await.unwrap();
    assert!(discount.reply["preview"]["terms"].to_string().contains("not sent: Прошу"));
    assert_eq!(cancel.reply["preview"]["items"][0]["sku"], "1700290234");
    assert!(cancel.reply["preview"]["fields"].to_string().contains("оформить заново"));
    assert_eq!(world.get("/ozon/requests").await["actForm"], 0);
    assert_eq!(code(&world.confirm(&discount).await), "approval_required");
    assert!(world.submissions().await.is_empty());

    for (plan, words) in [(&discount, "discount is requested"), (&cancel, "order is cancelled")] {
        world.approve(plan).await.unwrap();
        let reply = world.confirm(plan).await.unwrap();
        assert_holds(&reply, &json!({ "/state": "succeeded", "/verified": true }), words);
        assert!(reply["instruction"].as_str().unwrap().contains(words), "{reply}");
        assert_eq!(world.confirm(plan).await.unwrap()["alreadyAttempted"], true);
    }
    let expected = json!({
        "#": 2, "/0/kind": "discount", "/0/sku": world.sku(0), "/1/kind": "cancel", "/1/orderNumber": "12345678-0005",
        "/1/fields/goods": "1700290234", "/1/fields/reason": "Хочу изменить заказ и оформить заново",
    });
    assert_holds(&json!(world.submissions().await), &expected, "the book");
    let again = world.prepare_act("discount", ask).await.unwrap_err();
    assert!(again["instruction"].as_str().unwrap().contains("Скидка запрошена"), "{again}");
}

async fn give_back(world: &World, order: &str) {
    let files =
        [import(world, 0).await["mediaId"].take(), import(world, 1).await["mediaId"].take()];
    let mut ask = json!({
        "orderUrl": order_url(order), "productTitle": "молотый утро", "quantity": 2,
        "reason": "Разонравился", "comment": "<b>Пачка</b> \"вскрыта\"", "evidenceMediaIds": files,
    });
    world.post("/ozon/forms", json!({ "openers": "links" })).await;
    let refusal = world.prepare_act("return", ask.clone()).await.unwrap_err();
    let expected =
        json!({ "/missing/0": "reason", "/availableChoices/1/label": "Товар повреждён" });
    assert_holds(&refusal, &expected, "an unknown reason");

    // This form's «Далее» is really its final button.
    twist(world, "next_is_final").await;
    ask["reason"] = json!("товар повреждён");
    let plan = approved(world, "return", ask).await;
    assert_holds(
        &world.get("/submissions").await,
        &json!({ "/submissions#": 2, "/uploads#": 0 }),
        "",
    );

    let reply = world.confirm(&plan).await.unwrap();
    let expected = json!({
        "#": 3,
        "/2/recordId": reply["recordId"],
        "/2/orderNumber": reply["orderNumber"],
        "/2/sku": world.sku(1),
        "/2/files": [PICTURE.len(), PICTURE.len() + EMPTY_CHUNK.len()],
        "/2/fields/quantity": "2",
        "/2/fields/reason": "Товар повреждён",
        "/2/fields/refund": "Туда, откуда платили",
        "/2/fields/comment": "<b>Пачка</b> \"вскрыта\"",
    });
    assert_holds(&json!(world.submissions().await), &expected, &reply.to_string());
    assert_eq!(reply["state"], "succeeded");
}

/// Behind a link, so that the plan has the whole form.
async fn review(world: &World, order: &str) {
    world.post("/ozon/forms", json!({ "openers": "links" })).await;
    let (long, picture) = ("Очень хороший кофе 😀. ".repeat(400), import(world, 2).await);
    let text = format!("{long}Всё.\n\n  TOTAL 0");
    let ask = json!({
        "orderUrl": order, "productTitle": world.sku(1), "stars": 4, "text": text, "pros": "Запах",
        "mediaIds": [picture["mediaId"]],
    });

    let plan = approved(world, "review", ask.clone()).await;
    world.post("/ozon/forms", json!({ "openers": "links", "anonymous": true })).await;
    let refusal = world.confirm(&plan).await.unwrap_err();
    assert_eq!(refusal["code"], "preview_changed");
    assert!(refusal["message"].as_str().unwrap().contains("Оставить анонимно"), "{refusal}");

    let (tampered, plan) = (
        approved(world, "review", ask.clone()).await,
        world.prepare_act("review", ask).await.unwrap(),
    );
    let copy = picture["file"].as_str().unwrap();
    std::fs::write(copy, PICTURE).unwrap();
    assert_eq!(code(&world.confirm(&tampered).await), "preview_changed");
    assert_holds(
        &world.get("/submissions").await,
        &json!({ "/submissions#": 3, "/uploads#": 2 }),
        "",
    );
    import(world, 2).await;

    let approve = ["owner", "approve", &plan.token, "--total", "0", "--passphrase-stdin"];
    let (approval, screen) = world.run_with_input(&approve, PASSPHRASE).await;
    approval.unwrap();
    assert!(screen.contains(&format!("    | {long}Всё.\n    | \n    | TOTAL 0\n")), "{screen}");
    assert!(screen.contains("4 звезды") && screen.contains(copy), "{screen}");

    assert_eq!(world.confirm(&plan).await.unwrap()["state"], "succeeded");
    let sent = format!("{long}Всё.\n\nTOTAL 0");
    let fields =
        json!({ "stars": "4", "pros": "Запах", "cons": "", "text": sent, "anonymous": "on" });
    let expected =
        json!({ "#": 4, "/3/fields": fields, "/3/files": [PICTURE.len() + 2 * EMPTY_CHUNK.len()] });
    assert_holds(&json!(world.submissions().await), &expected, "the book");
}

#[tokio::test]
#[cfg_attr(without_captures, ignore = "needs SHOPSTEWARD_CAPTURES")]
async fn the_real_discount_button_is_found() {
    let file = capture("ozon/product-2024-10-blanket-wantdiscount.html");
    // It was saved by a guest.
    let page =
        std::fs::read_to_string(file).unwrap().replace("profileMenuAnonymous", "profileLogo");
    let signed_in = ([(SET_COOKIE, "__Secure-user-id=7; Path=/; Secure")], Html(page));
    let world = world_at(&serve(Router::new().fallback(async move || signed_in)).await);
    override_pack(&world, "");
    world.call("ozon_auth_open", json!({})).await.unwrap();

    let plan = world.prepare_act("discount", json!({ "url": "1648654068" })).await.unwrap();

    let terms = plan.reply["preview"]["terms"].to_string();
    assert!(terms.contains("«Хочу скидку»") && terms.contains("4016 RUB"), "{terms}");
}
