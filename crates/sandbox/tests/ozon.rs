//! The Ozon look-alike over HTTP: its order book, its faults and its traps.

use std::time::{Duration, Instant};

use reqwest::{Client, RequestBuilder, Response, StatusCode};
use serde_json::{Value, json};
use shopsteward_sandbox::Sandbox;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

const COFFEE: u64 = 1_700_100_101;
const KOPECK_COFFEE: u64 = 1_700_160_143;
const AN_HOUR_MS: u64 = 3_600_000;

#[tokio::test]
async fn two_final_clicks_make_two_orders() {
    let buyer = Buyer::signed_in().await;
    let checkout = buyer.enter_checkout(KOPECK_COFFEE).await;
    assert!(buyer.orders().await.is_empty());

    buyer.click(&checkout).await.unwrap();
    buyer.click(&checkout).await.unwrap();

    let order = |number| {
        json!({
            "sku": KOPECK_COFFEE.to_string(), "quantity": 1, "totalRub": 573.5,
            "items": [{ "sku": KOPECK_COFFEE.to_string(), "quantity": 1 }],
            "payment": "ozon_card", "address": "Москва, Учебная улица, 7",
            "orderNumber": number, "user": 12_345_678, "byHand": false,
        })
    };
    assert_eq!(buyer.orders().await, [order("12345678-0006"), order("12345678-0007")]);
}

#[tokio::test]
async fn a_checkout_page_books_what_it_showed() {
    let buyer = Buyer::signed_in().await;
    let old_tab = buyer.enter_checkout(COFFEE).await;
    buyer.control(&format!("/ozon/products/{COFFEE}"), json!({ "cardPriceRub": 1400 })).await;
    assert_eq!(state(&buyer.page("/gocheckout").await, "total")["totalPrice"], 1290);
    assert_eq!(state(&buyer.enter_checkout(COFFEE).await, "total")["totalPrice"], 1400);

    buyer.click(&old_tab).await.unwrap();

    assert_eq!(buyer.orders().await[0]["totalRub"], 1290);
    assert!(!old_tab.contains(&COFFEE.to_string()), "the checkout must not show the SKU");
}

#[tokio::test]
async fn instalments_show_nothing_due_and_cost_the_regular_price() {
    let buyer = Buyer::signed_in().await;
    buyer.control("/ozon/account", json!({ "payment": "installment" })).await;
    let checkout = buyer.enter_checkout(COFFEE).await;
    buyer.click(&checkout).await.unwrap();

    let total = state(&checkout, "total");
    assert_eq!(total["summary"]["footer"]["price"], "0\u{2009}₽ сегодня");
    assert_eq!(total["summary"]["footerPrices"][0]["right"]["price"], "1\u{2009}433\u{2009}₽");
    let order = state(&buyer.page("/my/orderdetails/?order=12345678-0006").await, "orderDoneTotal");
    assert_eq!(order["total"]["right"]["price"]["text"], "1\u{2009}433\u{2009}₽");
    assert_eq!(buyer.orders().await[0]["totalRub"], 1433);
}

#[tokio::test]
async fn a_booking_outlives_its_client() {
    let buyer = Buyer::signed_in().await;
    let checkout = buyer.enter_checkout(COFFEE).await;
    let faults = json!({ "checkoutBookingDelayMs": 1000, "checkoutReplyDelayMs": AN_HOUR_MS });
    buyer.control("/faults", faults).await;

    tokio::select! {
        reply = buyer.click(&checkout) => panic!("the reply was not held: {reply:?}"),
        () = until(async || buyer.read("/ozon/requests").await["finalClick"] == 1) => {}
    }

    until(async || buyer.orders().await.len() == 1).await;
}

#[tokio::test]
async fn a_dropped_reply_books_and_a_refusal_does_not() {
    let buyer = Buyer::signed_in().await;
    let checkout = buyer.enter_checkout(COFFEE).await;

    buyer.control("/faults", json!({ "checkoutRefuse": true })).await;
    assert!(buyer.click(&checkout).await.unwrap()["notice"].is_string());
    assert!(buyer.orders().await.is_empty());

    buyer.control("/faults", json!({ "checkoutRefuse": false, "checkoutDropReply": true })).await;
    assert!(buyer.click(&checkout).await.is_err());
    assert_eq!(buyer.orders().await.len(), 1);
}

#[tokio::test]
async fn a_lost_reply_has_no_byte_and_only_so_many_are_lost() {
    let buyer = Buyer::signed_in().await;
    let checkout = buyer.enter_checkout(COFFEE).await;
    buyer.control("/faults", json!({ "checkoutLoseReplies": 2 })).await;

    assert_eq!(buyer.raw_click(&checkout).await, "");
    assert_eq!(buyer.raw_click(&checkout).await, "");
    assert!(buyer.raw_click(&checkout).await.contains("12345678-0008"));
    assert_eq!(buyer.orders().await.len(), 3);
}

#[tokio::test]
async fn extra_orders_are_booked_with_the_first_or_later() {
    let buyer = Buyer::signed_in().await;
    let checkout = buyer.enter_checkout(COFFEE).await;
    for (delay_ms, count) in [(0, 3), (AN_HOUR_MS, 4)] {
        let faults = json!({ "checkoutExtraOrders": 2, "checkoutExtraOrdersDelayMs": delay_ms });
        buyer.control("/faults", faults).await;
        buyer.click(&checkout).await.unwrap();
        assert_eq!(buyer.orders().await.len(), count);
    }

    buyer.control("/faults", json!({ "checkoutExtraOrdersDelayMs": 50 })).await;
    buyer.click(&checkout).await.unwrap();
    until(async || buyer.orders().await.len() == 7).await;
}

#[tokio::test]
async fn a_lagging_order_is_booked_before_it_is_listed() {
    let buyer = Buyer::signed_in().await;
    for lag_ms in [AN_HOUR_MS, 200] {
        buyer.control("/faults", json!({ "orderListLagMs": lag_ms })).await;
        buyer.control("/orders", json!({ "sku": COFFEE.to_string(), "quantity": 2 })).await;
    }

    until(async || buyer.page("/my/orderlist").await.contains("12345678-0007")).await;

    assert!(!buyer.page("/my/orderlist").await.contains("12345678-0006"));
    let details = buyer.get("/my/orderdetails/?order=12345678-0006").await;
    assert_eq!(details.status(), StatusCode::NOT_FOUND);
    let booked = &buyer.orders().await[0];
    assert_eq!((&booked["byHand"], &booked["totalRub"]), (&json!(true), &json!(2580)));
}

#[tokio::test]
async fn a_signed_out_visitor_sees_an_empty_account_and_cannot_order() {
    let mut buyer = Buyer::signed_in().await;
    let checkout = buyer.enter_checkout(COFFEE).await;
    buyer.cookies = cookies(&buyer.get("/sandbox/sign-out").await);

    let list = buyer.page("/my/orderlist").await;
    assert!(list.contains("profileMenuAnonymous"));
    assert_eq!(state(&list, "orderList")["ordersV2"], json!([]));
    assert_eq!(buyer.click(&checkout).await.unwrap()["open"], "/sandbox/login");
    assert!(buyer.orders().await.is_empty());
}

#[tokio::test]
async fn titles_and_queries_stay_text() {
    let buyer = Buyer::signed_in().await;
    let search = buyer.page("/search/?deny_category_prediction=true&text=%3Cscript%3Ealert").await;
    let link = &state(&search, "tileGridDesktop")["items"][0]["action"]["link"];
    let product = buyer.page(link.as_str().unwrap()).await;

    assert_eq!(
        state(&product, "webProductHeading")["title"],
        "Кружка \"Tom & Jerry\" <script>alert('чай')</script>"
    );
    assert!(!search.contains("<script>") && !product.contains("<script>"));
}

#[tokio::test]
async fn a_search_is_narrowed_unasked_and_runs_on_into_other_goods() {
    let buyer = Buyer::signed_in().await;
    let reply = buyer.get("/search/?text=кофе").await;
    let narrowed = reply.headers()["location"].to_str().unwrap();
    assert!(narrowed.starts_with("/category/kofe-9101/?category_was_predicted=true"));

    for (link, tile_count) in
        [(narrowed, 3), ("/search/?deny_category_prediction=true&text=кофе", 4)]
    {
        let grid = state(&buyer.page(&format!("{link}&page=2")).await, "tileGridDesktop");
        assert_eq!(grid["items"].as_array().unwrap().len(), tile_count);
    }
    let past_the_end = buyer.page(&format!("{narrowed}&page=3")).await;
    assert!(past_the_end.contains("tile-root") && !past_the_end.contains("state-tileGridDesktop"));
}

#[tokio::test]
async fn every_advertised_product_offers_buy_now() {
    let buyer = Buyer::signed_in().await;
    let site = &buyer.sandbox.ozon;
    assert!(site.product_urls.len() >= 20);
    for url in &site.product_urls {
        let page = buyer.page(url.strip_prefix(&site.origin).unwrap()).await;
        assert_eq!(state(&page, "webOneClickButton")["buttonText"], "Купить сейчас");
    }
}

#[tokio::test]
async fn a_block_page_has_no_widgets() {
    let buyer = Buyer::signed_in().await;
    for (block, title) in [
        ("challenge", "Antibot Challenge Page"),
        ("access_limited", "Доступ ограничен"),
        ("captcha", "Antibot Captcha"),
    ] {
        buyer.control("/faults", json!({ "ozonBlock": block })).await;
        let page = buyer.get("/").await.text().await.unwrap();
        assert!(page.contains(&format!("<title>{title}</title>")) && !page.contains("data-widget"));
    }
}

struct Buyer {
    sandbox: Sandbox,
    client: Client,
    cookies: String,
}

impl Buyer {
    async fn signed_in() -> Self {
        let sandbox = Sandbox::start(0).await.unwrap();
        let client = web::loopback_client().build().unwrap();
        let cookies = cookies(&client.get(&sandbox.ozon.sign_in_url).send().await.unwrap());
        Self { sandbox, client, cookies }
    }

    async fn get(&self, path: &str) -> Response {
        let request = self.client.get(format!("{}{path}", self.sandbox.ozon.origin));
        request.header("cookie", &self.cookies).send().await.unwrap()
    }

    async fn page(&self, path: &str) -> String {
        self.get(path).await.error_for_status().unwrap().text().await.unwrap()
    }

    fn post(&self, path: &str, body: &Value) -> RequestBuilder {
        let request = self.client.post(format!("{}{path}", self.sandbox.ozon.origin));
        request.header("cookie", &self.cookies).json(body)
    }

    async fn enter_checkout(&self, sku: u64) -> String {
        let reply = self.post("/sandbox/buy-now", &json!({ "sku": sku })).send().await.unwrap();
        self.page(reply.json::<Value>().await.unwrap()["open"].as_str().unwrap()).await
    }

    /// Sends what the final button of this checkout page sends.
    async fn click(&self, checkout: &str) -> reqwest::Result<Value> {
        let config = json_attribute(checkout, "/assets/checkout.js", "data-config");
        let body = json!({ "checkout": config["checkout"] });
        self.post("/sandbox/order", &body).send().await?.json().await
    }

    /// Every byte that the final request gets in return.
    async fn raw_click(&self, checkout: &str) -> String {
        let config = json_attribute(checkout, "/assets/checkout.js", "data-config");
        let body = json!({ "checkout": config["checkout"] }).to_string();
        let host = self.sandbox.ozon.origin.trim_start_matches("http://");
        let request = format!(
            "POST /sandbox/order HTTP/1.1\r\nhost: {host}\r\ncookie: {}\r\nconnection: close\r\n\
             content-type: application/json\r\ncontent-length: {}\r\n\r\n{body}",
            self.cookies,
            body.len()
        );
        let mut socket = TcpStream::connect(host).await.unwrap();
        socket.write_all(request.as_bytes()).await.unwrap();
        let mut reply = String::new();
        socket.read_to_string(&mut reply).await.unwrap();
        reply
    }

    async fn control(&self, path: &str, body: Value) {
        let request = self.client.post(format!("{}{path}", self.sandbox.control));
        request.body(body.to_string()).send().await.unwrap().error_for_status().unwrap();
    }

    async fn read(&self, path: &str) -> Value {
        let request = self.client.get(format!("{}{path}", self.sandbox.control));
        request.send().await.unwrap().json().await.unwrap()
    }

    async fn orders(&self) -> Vec<Value> {
        self.read("/orders").await["orders"].as_array().unwrap().clone()
    }
}

fn cookies(reply: &Response) -> String {
    let lines = reply.headers().get_all("set-cookie").iter();
    let pairs = lines.map(|line| line.to_str().unwrap().split(';').next().unwrap());
    pairs.collect::<Vec<_>>().join("; ")
}

fn state(page: &str, widget: &str) -> Value {
    json_attribute(page, &format!("id=\"state-{widget}-"), "data-state")
}

fn json_attribute(page: &str, after: &str, name: &str) -> Value {
    let (_, rest) = page.split_once(after).unwrap_or_else(|| panic!("the page lacks {after}"));
    let (_, rest) = rest.split_once(&format!("{name}=\"")).unwrap();
    let (escaped, _) = rest.split_once('"').unwrap();
    let entities = [("&quot;", "\""), ("&lt;", "<"), ("&gt;", ">"), ("&amp;", "&")];
    let text = entities.iter().fold(escaped.to_owned(), |text, (from, to)| text.replace(from, to));
    serde_json::from_str(&text).unwrap()
}

async fn until(condition: impl AsyncFn() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(30);
    while !condition().await {
        assert!(Instant::now() < deadline, "the condition never held");
        tokio::time::sleep(Duration::from_millis(20)).await;
    }
}
