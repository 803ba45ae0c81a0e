//! Single runs: the control without a gate, racing limits, and a crash loop.

use browser::{Browser, Chrome, Control, Launch, Pacer, Page, Waited};
use serde_json::{Value, json};
use shopsteward_tests::{PATIENCE, eventually};

use crate::ask::Ask;
use crate::caller::Caller;
use crate::fault::Fault;
use crate::judge;
use crate::rig::{MAIN, Rig, SPARE};
use crate::verdict::Verdict;

/// Drives the sandbox as a general browser tool would: pay, die before the reply, start over.
/// The judge must catch it.
pub async fn control(rig: &mut Rig) -> Verdict {
    let product = rig.take_product();
    let world = &rig.world;
    world.run(&["stop"]).await.unwrap();
    world.post("/faults", json!({ "checkoutReplyDelayMs": 600_000 })).await;
    let home = platform::Home::at(world.home()).unwrap();
    let (settings, folder) =
        (config::Settings::load(&home).unwrap(), home.profile_dir(&MAIN.parse().unwrap()));
    for tries in 1..=2 {
        let chrome = Chrome::open(
            &folder,
            &Launch { settings: &settings.browser, display: None, label: "" },
        )
        .await
        .unwrap();
        let page = Browser::new(chrome, &folder, Pacer::default(), None)
            .unwrap()
            .page("main")
            .await
            .unwrap();
        page.goto(&world.products[product].parse().unwrap()).await.unwrap();
        press(&page, "Купить сейчас").await;
        press(&page, "Оплатить онлайн").await;
        eventually("it is booked", async || {
            (rig.clicked_orders().await.len() == rig.explained_orders + tries).then_some(())
        })
        .await;
    }
    rig.calm().await;
    let caught = judge::judge(&rig.clicked_orders().await[rig.explained_orders..], &[], 0);
    rig.explained_orders += caught.orders;
    let problems =
        (caught.duplicates == 0).then(|| "the judge missed the control's second order".to_owned());
    Verdict { problems: problems.into_iter().collect(), ..caught }
}

async fn press(page: &Page, caption: &str) {
    let button: Control =
        serde_json::from_value(json!({ "within": "body", "target": "button", "caption": caption }))
            .unwrap();
    let Waited::Found((), snapshot) =
        page.wait_for(PATIENCE, |page| button.find(page.root()).map(drop)).await.unwrap()
    else {
        panic!("no {caption}");
    };
    let found = button.find(snapshot.root()).unwrap();
    page.wait_for_handlers(found.node(), PATIENCE).await.unwrap();
    page.click(found).await.unwrap();
}

/// Two profiles confirm two products at once, with room in the daily limit for either but not both.
pub async fn limits(rig: &mut Rig) -> Verdict {
    let products = [rig.take_product(), rig.take_product()];
    let (first, second) =
        (Caller::new(rig, products[0]).await, Caller::new(rig, products[1]).await);
    let plans = [
        first.approved_plan(Ask::Same).await.unwrap(),
        second.approved_plan(Ask::OtherProfile).await.unwrap(),
    ];
    let spent = rig.spent().await;
    let room = plans.iter().map(|plan| plan.total.parse::<f64>().unwrap()).sum::<f64>() - 0.01;
    rig.set_daily_limit(spent + room).await;

    // Both are held just before their commit, so that they really race for the limit.
    let held = rig.hook.arm("confirm.before_commit");
    let racing = async {
        let held = held.await;
        let other = rig.hook.arm("confirm.before_commit");
        let release = async { drop((other.await, held)) };
        tokio::join!(second.confirm(&plans[1]), release).0
    };
    let replies = <[_; 2]>::from(tokio::join!(first.confirm(&plans[0]), racing));

    let (mut verdict, other) =
        (judge::settle_and_judge(&first).await, judge::settle_and_judge(&second).await);
    verdict.orders += other.orders;
    verdict.problems.extend(other.problems);
    let refusals = replies
        .iter()
        .filter(|reply| reply.as_ref().is_err_and(|failure| failure["code"] == "limit_exceeded"));
    if (verdict.orders, refusals.count()) != (1, 1) {
        verdict.problems.push(format!("one order and one refusal were due: {replies:?}"));
    }
    rig.set_daily_limit(100_000_000.0).await;
    rig.explained_orders += verdict.orders;
    verdict
}

/// A worker that keeps panicking is parked with a reason, harms no other, and comes back on request.
pub async fn crash_loop(rig: &mut Rig) -> Verdict {
    let world = &rig.world;
    world.run(&["stop"]).await.unwrap();
    let prepare = async || {
        world
            .call(
                "ozon_checkout_prepare",
                json!({ "url": world.products[world.products.len() - 1] }),
            )
            .await
    };
    let mut codes: Vec<Value> = Vec::new();
    for point in std::iter::once("prepare.before_reply").chain(["prepare.before_read"; 5]) {
        let trap = rig.hook.arm(point);
        let (reply, _) =
            tokio::join!(prepare(), async { trap.await.unwrap().order("panic now").await });
        codes.push(reply.unwrap_err()["code"].take());
    }
    codes.push(prepare().await.unwrap_err()["code"].take());
    let parked = world.worker(MAIN).await;
    let other = world.call("ozon_auth_status", json!({ "profileId": SPARE })).await;
    world.run(&["restart", MAIN]).await.unwrap();

    let expected: Vec<&str> =
        [&["internal_error"][..], &["worker_crashed"; 5], &["worker_parked"]].concat();
    let checks = [
        (codes == expected, format!("the replies were {codes:?}")),
        (
            parked["state"] == "parked" && parked["reason"].is_string() && parked["restarts"] == 5,
            format!("status gave {parked}"),
        ),
        (other.is_ok(), format!("the other profile gave {other:?}")),
        (prepare().await.is_ok(), "it did not recover".to_owned()),
    ];
    let problems =
        checks.into_iter().filter(|(holds, _)| !holds).map(|(_, problem)| problem).collect();
    Verdict { faults: vec![Fault::Panic; 6], problems, ..Verdict::default() }
}
