//! Coupons, saved addresses and cart lines, and payments that the owner has to finish.

use serde_json::{Value, json};
use shopsteward_tests::{World, code};

use crate::ozon_reading::support::assert_holds;

/// The sandbox's products by index: 1290 ₽ and 389 ₽ from one seller, and 1490 ₽ from another.
const BEANS: usize = 0;
const GROUND: usize = 1;
const KETTLE: usize = 11;

#[tokio::test]
async fn a_saved_address_is_chosen_by_name_and_a_bank_is_left_to_the_owner() {
    let world = World::for_buying().await;
    let prepare = async |mut arguments: Value| {
        arguments["url"] = json!(world.sku(BEANS));
        world.prepare(arguments).await
    };
    let account = async || world.post("/ozon/account", json!({})).await;

    // It fits the point that is chosen now, and another.
    let unclear = prepare(json!({ "pickupPoint": "Учебная" })).await.unwrap_err();
    let choices = json!({
        "/missing": ["pickupPoint"], "/availableChoices#": 3, "/availableChoices/0/selected": true,
        "/availableChoices/1/label": "Пункт Ozon, Москва, Учебная улица, 70, № 101-10-70",
    });
    assert_holds(&unclear, &choices, "ambiguous");

    let preferences =
        toml::toml! { payment = "ozon_installment" pickup_point = "ул. Учебная, д. 70" };
    world.set("ozon", "preferences", preferences);
    let before = account().await;
    let usual = prepare(json!({})).await.unwrap().reply;
    let point = "Пункт Ozon, Москва, Учебная улица, 70";
    let preferred = json!({ "/delivery/pickupPoint": point, "/payment": "Ozon Рассрочка" });
    assert_holds(&usual["preview"], &preferred, "preferences");
    assert_eq!(account().await, before);

    let allow = async |list| world.owner(&["limits", "--addresses", list]).await.unwrap();
    allow("Москва, ул. Учёбная, д. 7; Садовая 3 кв 41").await;
    let refusal = prepare(json!({})).await.unwrap_err();
    assert_eq!((&refusal["code"], account().await), (&json!("address_not_allowed"), before));

    let (other_flat, flat) =
        ("Москва, Садовая улица, 3, кв. 15", "Москва, Садовая улица, 3, кв. 41");
    world.post("/ozon/account", json!({ "courierAddress": other_flat })).await;
    let plan =
        prepare(json!({ "courierAddress": "кв. 41", "payment": "ozon_bank" })).await.unwrap();
    let by_courier = json!({
        "/delivery/method": "courier", "/delivery/courierAddress": flat, "/delivery/pickupPoint": null,
        "/totalRub": 1439, "/additionalCharges/0/amountRub": 149,
    });
    assert_holds(&plan.reply["preview"], &by_courier, "courier");

    world.approve(&plan).await.unwrap();
    allow("Садовая улица, 3, кв. 15").await;
    assert_eq!(code(&world.confirm(&plan).await), "address_not_allowed");
    assert_eq!(account().await["courierAddress"], other_flat);
    allow("садовая, 3").await;
    world.post("/faults", json!({ "paymentStep": "bank" })).await;
    let reply = world.confirm(&plan).await.unwrap();
    let orders = json!(world.orders().await);
    let ordered =
        json!({ "#": 1, "/0/address": flat, "/0/payment": "ozon_card", "/0/totalRub": 1439 });
    assert_holds(&orders, &ordered, "order");
    let unpaid = json!({
        "/state": "succeeded", "/orderNumber": orders[0]["orderNumber"], "/leftForOwner": true,
        "/awaitingPayment": true, "/orderStatus": "Ожидает оплаты",
    });
    assert_holds(&reply, &unpaid, "bank");
    assert!(
        !reply.to_string().contains("secret") && !reply.to_string().contains("** 4242"),
        "{reply}"
    );

    let status = async || world.call("ozon_action_status", json!({ "token": plan.token })).await;
    assert_eq!(status().await.unwrap()["awaitingPayment"], true);
    world.post("/ozon/pay", json!({ "order": orders[0]["orderNumber"] })).await;
    let paid = json!({ "/awaitingPayment": false, "/orderStatus": "Собираем" });
    assert_holds(&status().await.unwrap(), &paid, "paid");
}

#[tokio::test]
async fn chosen_cart_lines_are_one_order_at_the_coupons_price() {
    let world = World::for_buying().await;
    let [beans, ground, kettle] = [BEANS, GROUND, KETTLE].map(|product| world.sku(product));
    let coupon = async |coupon| world.post(&format!("/ozon/coupons/{beans}"), coupon).await;
    let fill = async |kettles: u32, is_ticked: bool| {
        let items = json!([
            { "sku": beans, "quantity": 2 },
            { "sku": ground, "selected": !is_ticked },
            { "sku": kettle, "quantity": kettles, "selected": is_ticked },
        ]);
        world.post("/ozon/cart", json!({ "items": items })).await
    };
    let from_cart = json!({ "fromCart": [beans, kettle] });

    for bad in [
        json!({}),
        json!({ "url": beans, "fromCart": [beans] }),
        json!({ "fromCart": [beans], "quantity": 2 }),
        json!({ "fromCart": [beans, world.products[BEANS]] }),
    ] {
        assert_eq!(code(&world.call("ozon_checkout_prepare", bad).await), "invalid_request");
    }
    coupon(json!({ "percent": 10, "unlinked": true, "skipsCheckout": true })).await;
    let lost = world.prepare(json!({ "url": beans })).await.unwrap_err();
    assert_eq!(lost["missing"], json!(["coupon"]));
    assert!(lost["instruction"].as_str().unwrap().contains("1290 RUB is over the 1161"), "{lost}");

    coupon(json!({ "percent": 10 })).await;
    let filled = fill(1, false).await;
    let plan = world.prepare(from_cart.clone()).await.unwrap();
    assert_eq!(world.get("/ozon/cart").await, filled);
    let preview = json!({
        "/totalRub": 2 * 1161 + 1490, "/items#": 2, "/items/0/coupon/priceRub": 1161,
        "/items/1/seller": "Дом и кухня", "/parcels#": 2,
        "/parcels/0/items/0/quantity": 2, "/parcels/1/items/0/sku": kettle,
    });
    assert_holds(&plan.reply["preview"], &preview, "cart");
    world.approve(&plan).await.unwrap();
    let changed = fill(3, false).await;
    assert_eq!(code(&world.confirm(&plan).await), "preview_changed");
    assert_eq!(world.get("/ozon/cart").await, changed);

    fill(1, false).await;
    let plan = world.prepare(from_cart).await.unwrap();
    world.approve(&plan).await.unwrap();
    world.post("/faults", json!({ "paymentStep": "passcode" })).await;
    let reply = world.confirm(&plan).await.unwrap();
    assert_holds(&reply, &json!({ "/state": "unknown", "/leftForOwner": true }), "passcode");
    for overlap in [json!({ "url": kettle }), json!({ "fromCart": [ground, beans] })] {
        let refusal = world.call("ozon_checkout_prepare", overlap).await;
        assert_eq!(code(&refusal), "previous_action_unresolved");
    }
    let orders = json!(world.orders().await);
    let items = json!([{ "sku": beans, "quantity": 2 }, { "sku": kettle, "quantity": 1 }]);
    assert_holds(&orders, &json!({ "#": 1, "/0/items": items, "/0/totalRub": 3812 }), "order");
    world.post("/ozon/pay", json!({ "order": orders[0]["orderNumber"] })).await;
    assert_eq!(world.state(&plan).await, "succeeded");
}
