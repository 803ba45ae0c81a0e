//! Into the checkout, by Buy now or from the cart. Where that fails, the tab stays on the page from
//! which the owner goes on.

use std::collections::BTreeSet;

use browser::{Snapshot, Waited};
use domain::Result;
use gate::OwnerStep;
use tokio::time::Instant;

use super::goods::inspect;
use super::halt::Press;
use super::journal::Journal;
use super::steps::Flow;
use super::ticks::{self, unknown_cart};
use super::{CHECKOUT_TAB, Footprint, Goods, Left, Line, Stage, Stop, halt};
use crate::flows::click::was_made;
use crate::flows::guard::{Entrance, only_opens_checkout};
use crate::flows::screen::{Screen, Trail};
use crate::flows::{Visit, cart};
use crate::link::{ProductLink, Sku};
use crate::read::checkout::{Checkout, outcome};
use crate::read::{Document, notice};

type Entered<'a> = (Vec<Line>, Flow<'a>, Footprint);

pub(super) async fn open<'a>(
    visit: &'a Visit,
    goods: &Goods,
    stage: Stage<'_>,
    left: &mut Left,
    journal: &mut Journal<'_>,
) -> Result<Entered<'a>, Stop> {
    match goods {
        Goods::BuyNow { url, quantity } => {
            buy_now(visit, ProductLink::parse(url, visit.origin())?, *quantity, stage, left).await
        }
        Goods::FromCart { urls } => {
            let links = urls.iter().map(|url| ProductLink::parse(url, visit.origin()));
            from_cart(visit, links.collect::<Result<_>>()?, stage, left, journal).await
        }
    }
}

/// Buy now starts a new checkout, so confirm has to type the quantity again. It does so only where
/// nobody has changed the one that prepare left, and where the new one starts as that one did.
async fn buy_now<'a>(
    visit: &'a Visit,
    link: ProductLink,
    quantity: u32,
    stage: Stage<'_>,
    left: &mut Left,
) -> Result<Entered<'a>, Stop> {
    let is_ours =
        |left: &Left| !left.has(OwnerStep::OpenCheckout) && !left.has(OwnerStep::CheckGoods);
    if let Stage::Confirm(footprint, _) = stage
        && is_ours(left)
    {
        check_left_alone(visit, footprint, quantity).await?;
    }
    renew_tab(visit).await?;
    let (article, mut flow) = inspect(visit, link, stage, left).await?;
    if is_only_for_the_cart(&flow) {
        let reason = "The product has no Buy now. Put it in the cart and use fromCart.";
        return Err(Stop::incomplete("buyNow", reason));
    }
    let goods = [(article.link.sku().to_string(), Some(1))];
    press(&mut flow, (Entrance::BuyNow, &goods), stage, left).await?;
    let footprint = Footprint::of(&flow, Some(article.title.clone()));
    let first_count = footprint.first_count;
    if is_ours(left) && quantity > 1 && first_count != Some(quantity) {
        if matches!(stage, Stage::Confirm(earlier, _) if earlier.first_count != first_count) {
            return Err(Stop::incomplete("quantity", "the quantity that Buy now starts with"));
        }
        left.unless_unknown(
            OwnerStep::CheckGoods,
            flow.set_quantity(&article.title, quantity).await,
        )?;
    }
    Ok((vec![Line { article, quantity: Some(quantity), price: None }], flow, footprint))
}

/// Whether the cart's button is the only one beside the price that could lead to a purchase.
fn is_only_for_the_cart(flow: &Flow<'_>) -> bool {
    let (document, pack) = (flow.document(), &flow.visit.pack);
    let buttons = document.snapshot.root().visible(&pack.acts.button);
    document.widget(&pack.product.add_to_cart_widget).is_some()
        && document.widget(&pack.product.buy_now_widget).is_none()
        && flow.find("buyNow", &pack.checkout.buy_now, Some(flow.snapshot.root())).is_err()
        && !buttons
            .map(browser::Node::caption)
            .any(|caption| pack.checkout.may_buy.is_match(&caption))
}

/// Nothing here changes a quantity.
async fn from_cart<'a>(
    visit: &'a Visit,
    products: Vec<ProductLink>,
    stage: Stage<'_>,
    left: &mut Left,
    journal: &mut Journal<'_>,
) -> Result<Entered<'a>, Stop> {
    renew_tab(visit).await?;
    let wanted: BTreeSet<Sku> = products.iter().map(|link| link.sku().clone()).collect();
    let mut lines = Vec::new();
    for link in products {
        lines.push(Line {
            article: inspect(visit, link, stage, left).await?.0,
            quantity: None,
            price: None,
        });
    }
    let screen = Screen::new(visit, CHECKOUT_TAB, Trail::default()).await?;
    let shown = left
        .unless_unknown(OwnerStep::OpenCheckout, cart::open(&screen).await.map_err(unknown_cart))?;
    for Line { article, quantity, .. } in &mut lines {
        let line = shown.as_ref().and_then(|shown| shown.cart.line(article.link.sku()));
        *quantity = line.and_then(|line| line.quantity).filter(|count| *count > 0);
    }
    if let Some(shown) = shown {
        let ticked = ticks::choose(&screen, shown, (&wanted, stage), journal).await;
        left.unless_unknown(OwnerStep::OpenCheckout, ticked)?;
    }
    let snapshot = screen.page.snapshot().await?;
    let mut flow = Flow::new(visit, screen.page, snapshot);
    let goods: Vec<_> =
        lines.iter().map(|it| (it.article.link.sku().to_string(), it.quantity)).collect();
    press(&mut flow, (Entrance::Cart, &goods), stage, left).await?;
    let footprint = Footprint::of(&flow, None);
    Ok((lines, flow, footprint))
}

/// A button, with the SKUs and quantities that it takes to the checkout.
type Way<'a> = (Entrance, &'a [(String, Option<u32>)]);

async fn press(
    flow: &mut Flow<'_>,
    way: Way<'_>,
    stage: Stage<'_>,
    left: &mut Left,
) -> Result<(), Stop> {
    if left.has(OwnerStep::OpenCheckout) {
        return Ok(());
    }
    let start = flow.snapshot.url.clone();
    match press_and_arrive(flow, way).await {
        Ok(()) => *flow = Flow::new(flow.visit, flow.page.clone(), flow.snapshot.clone()),
        // Only prepare may leave it to the owner, who approved that.
        Err(stop) if matches!(stage, Stage::Confirm(..)) => return Err(stop),
        Err(stop) => {
            left.unless_unknown(OwnerStep::OpenCheckout, Err::<(), _>(stop))?;
            if flow.snapshot.url != start {
                flow.page.goto(&start).await?;
                flow.glance(|_| true).await?;
            }
        }
    }
    Ok(())
}

async fn press_and_arrive(flow: &mut Flow<'_>, (entrance, goods): Way<'_>) -> Result<(), Stop> {
    let visit = flow.visit;
    visit.context.report("Opening the checkout");
    let (step, control) = match entrance {
        Entrance::BuyNow => ("buyNow", &visit.pack.checkout.buy_now),
        Entrance::Cart => ("cart", &visit.pack.checkout.from_cart),
    };
    flow.wait_for_handlers(flow.find(step, control, Some(flow.snapshot.root()))?.node()).await?;
    // The page is judged as it stands once its scripts have run.
    flow.glance(|_| true).await?;
    let button = flow.find(step, control, Some(flow.snapshot.root()))?;
    let button = only_opens_checkout(button, entrance, &flow.snapshot)
        .map_err(|refusal| Stop::unrecognised(step, refusal.message))?;
    let (caption, before) = (button.node().caption(), flow.snapshot.clone());
    let Some(press) = Press::begin(visit, &caption, goods).await? else {
        let reason = format!(
            "An earlier press led to an unknown page, and the order list may not show yet what it \
             did, so «{caption}» was not pressed."
        );
        return Err(Stop::unrecognised(step, reason));
    };
    if !was_made(flow.page.click(button).await)? {
        halt::forget(visit).await?;
        return Err(Stop::unrecognised(step, format!("Something covers «{caption}».")));
    }

    let (route, mut still) = (visit.url(&visit.pack.checkout.route)?, (0, Instant::now()));
    let arrival = |document: &Document<'_>| {
        let Snapshot { url, .. } = document.snapshot;
        let size = document.snapshot.root().descendants().count();
        let has_left = url.path() != before.url.path();
        if size != still.0 || !has_left {
            still = (size, Instant::now());
        }
        // On a product's page, a seller's answer can thank for an order.
        if Checkout::is_drawn(document) {
            Some(Arrival::Checkout)
        } else if !has_left {
            notice::since(&before, document.snapshot, &visit.pack.checkout.notice)
                .map(Arrival::Refused)
        } else if outcome::says_order_is_placed(document) {
            Some(Arrival::Ordered)
        } else {
            let is_at_route = url.path().trim_end_matches('/') == route.path();
            (is_at_route && still.1.elapsed() > visit.pack.page.quiet_time())
                .then_some(Arrival::CheckoutsAddress)
        }
    };
    match flow.until("checkout", arrival).await {
        Ok(Arrival::Checkout) => Ok(halt::forget(visit).await?),
        // The next entry holds the press against the order list.
        Ok(Arrival::CheckoutsAddress) => Ok(()),
        Ok(Arrival::Refused(notice)) => {
            press.look_for_order(visit, false).await?;
            Err(Stop::incomplete("checkout", format!("Ozon says: «{notice}».")))
        }
        Ok(Arrival::Ordered) => {
            let failure = press.halt(visit, Vec::new()).await;
            drop(flow.page.show().await);
            Err(failure.into())
        }
        Err(unknown @ Stop::Incomplete(_)) => {
            press.look_for_order(visit, flow.snapshot.url.path() != before.url.path()).await?;
            Err(unknown)
        }
        Err(failed) => Err(failed),
    }
}

enum Arrival {
    Checkout,
    /// A page that is known only by that.
    CheckoutsAddress,
    Refused(String),
    Ordered,
}

/// The new tab comes first, since closing the last one would end Chrome.
async fn renew_tab(visit: &Visit) -> Result<()> {
    let Some(old) = visit.browser.existing_page(CHECKOUT_TAB).await else { return Ok(()) };
    visit.browser.hand_over(CHECKOUT_TAB)?;
    visit.browser.page(CHECKOUT_TAB).await?;
    visit.browser.close_tab(old.tab_id()).await
}

/// Stops if the checkout that prepare left still stands, with another quantity of its goods.
async fn check_left_alone(visit: &Visit, left: &Footprint, quantity: u32) -> Result<(), Stop> {
    let page = visit.browser.existing_page(CHECKOUT_TAB).await;
    let Some(title) = left
        .title
        .as_ref()
        .filter(|_| left.first_count.is_some() && page.is_some_and(|it| it.tab_id() == left.tab))
    else {
        return Ok(());
    };
    let url = visit.url(&visit.pack.checkout.route)?;
    // With no checkout standing, Ozon shows the cart.
    let stands = |document: &Document<'_>| {
        let is_counted = Checkout::read(document).goods_count().is_some();
        let has_left = document.snapshot.url.path() != url.path();
        (is_counted || has_left).then_some(!has_left || Checkout::is_drawn(document))
    };
    let (page, Waited::Found(true, snapshot)) = visit.open(CHECKOUT_TAB, &url, stands).await?
    else {
        return Ok(());
    };
    let mut flow = Flow::new(visit, page, snapshot);
    if flow.goods_count().is_none_or(|count| count == quantity) {
        return Ok(());
    }
    let parcels = flow.parcels(&[title]).await?.unwrap_or_default();
    let ours = parcels.iter().flat_map(|parcel| &parcel.lines).filter_map(|line| line.quantity);
    let held = ours.fold(0_u32, u32::saturating_add);
    if held != 0 && held != quantity {
        return Err(Stop::incomplete("quantity", format!("quantity ({quantity}, now {held})")));
    }
    Ok(())
}

impl Footprint {
    fn of(flow: &Flow<'_>, title: Option<String>) -> Self {
        Self {
            tab: flow.page.tab_id().to_owned(),
            title,
            first_count: flow.goods_count(),
            ..Self::default()
        }
    }
}
