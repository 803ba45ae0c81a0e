//! Simulated stores and recordings, which each client chooses for itself.

use serde_json::json;
use shopsteward_tests::{Agent, Era, code};

use super::support::{HARBOUR, Mall, column, list, text};

#[tokio::test]
async fn stand_ins_are_stamped_spend_nothing_and_stay_with_their_client() {
    let mall = Mall::open().await;
    let rehearse = async |agent: &Agent, id: &serde_json::Value| {
        let items = json!({ "items": [{ "id": id, "quantity": 1 }] });
        let cart = agent.call("basket_cart_prepare", items).await.unwrap();
        assert!(cart["summary"].to_string().contains("SIMULATED"), "{cart}");
        let approval = json!({ "approval_id": cart["approval_id"] });
        assert_eq!(
            code(&agent.call("basket_purchase_confirm", approval.clone()).await),
            "approval_required"
        );
        mall.allow(&cart).await;
        assert!(mall.buy(&cart).await.is_err());
        let done = agent.call("basket_purchase_confirm", approval).await.unwrap();
        assert_eq!(
            json!([done["state"], done["outcome"], done["handoff_url"]]),
            json!(["PLACED", "simulated", null])
        );
    };
    let search = async |agent: &Agent, query: &str| {
        agent
            .call("basket_search_products", json!({ "query": query, "max_results": 50 }))
            .await
            .unwrap()
    };

    let simulating = Agent::connect(mall.command(&["serve", "--simulated"]), Era::Stateless).await;
    let listed =
        simulating.call("basket_list_stores", json!({ "mode": "simulated" })).await.unwrap();
    assert_eq!(listed["count"], 7);
    let found = search(&simulating, "tea").await;
    assert_eq!(
        column(&found["results"], "/mode"),
        json!(["native", "simulated", "simulated"]),
        "{found}"
    );
    assert_eq!(column(&search(&mall.agent, "tea").await["results"], "/mode"), json!(["native"]));
    rehearse(&simulating, &found["results"][1]["id"]).await;
    rehearse(&simulating, &found["results"][2]["id"]).await;
    let twice =
        [1, 3].map(|quantity| json!({ "id": found["results"][1]["id"], "quantity": quantity }));
    let cart = simulating.call("basket_cart_prepare", json!({ "items": twice })).await.unwrap();
    assert_eq!(column(&cart["line_items"], "/quantity"), json!([4]), "{cart}");

    let recorded =
        mall.run(&["stores", "record", "Coffee", "--stores", &mall.ids[HARBOUR]]).await.unwrap();
    assert_eq!(recorded["recorded"][&mall.ids[HARBOUR]], 3);
    let exchanges = async || list(&mall.get("/stores/exchanges").await["exchanges"]).len();
    let before = exchanges().await;
    let serve = mall.command(&["serve", "--snapshots"]);
    let replaying = Agent::connect(serve, Era::Handshake).await;
    let found = search(&replaying, "coffee").await;
    assert_eq!(column(&found["results"], "/mode"), json!(["snapshot", "snapshot", "snapshot"]));
    assert!(text(&found["results"][0]["snapshot"]).ends_with('Z'));
    assert_eq!(column(&found["stores_failed"], "/store"), json!(mall.ids[1..]));
    rehearse(&replaying, &found["results"][0]["id"]).await;

    assert_eq!(exchanges().await, before);
    assert_eq!([mall.spent("USD").await, mall.spent("GBP").await], [0, 0]);
}
