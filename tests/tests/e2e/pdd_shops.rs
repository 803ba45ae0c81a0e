//! Which shop answers when a profile cannot be read.

use serde_json::json;
use shopsteward_tests::code;

use crate::pdd_shop::patient_world;

#[tokio::test]
async fn a_damaged_profile_is_named_and_no_other_answers_for_it() {
    let world = patient_world(2).await;
    std::fs::write(world.home().join("profiles/shop-2/profile.json"), "{").unwrap();

    assert_eq!(code(&world.call("pdd_orders_list", json!({})).await), "PROFILE_REQUIRED");
    let overview = world.call("pdd_overview", json!({})).await.unwrap();
    assert_eq!(overview["shops"][0]["profileId"], "shop-1");
    assert_eq!(overview["failures"][0]["profileId"], "shop-2");
    assert_eq!(overview["coverage"]["missing"], json!(["shop-2"]));
}
