//! `calibrate ozon --checkout URL`: Buy now, and a look at the checkout. Nothing is chosen there.

use domain::{Code, ProfileId, Result};
use gate::OwnerStep;
use profiles::calibration::{Checklist, Landmark, Reason};
use tool::Context;

use crate::flows::checkout::{self, CHECKOUT_TAB, Goods, Offer, Stage, Wish};
use crate::flows::{MAIN_TAB, Stop, Visit, product_link};

pub async fn walk(context: &Context, profile: &ProfileId, url: &str) -> Result<Vec<Landmark>> {
    let url = product_link(context, Some(profile), url).await?.url().to_string();
    let goods = Goods::BuyNow { url, quantity: 1 };
    let wish = Wish { goods, payment: None, destination: None, max_total: None };
    Visit::run(context, profile, |visit| async move {
        let offer = match checkout::enter(&visit, &wish, Stage::Look).await {
            Ok(ready) => ready.offer,
            Err(Stop::Incomplete(shortfall)) => {
                return Err(Code::INVALID_REQUEST.because(shortfall.reason));
            }
            Err(Stop::Failed(failure)) => return Err(failure),
        };
        // No checkout is left one press from an order. Closing the last tab would end Chrome.
        visit.browser.page(MAIN_TAB).await?;
        visit.browser.close_page(CHECKOUT_TAB).await?;
        Ok(landmarks(&offer))
    })
    .await
}

fn landmarks(Offer { lines, checkout, owner_steps, .. }: &Offer) -> Vec<Landmark> {
    let is_ours = |step| !owner_steps.contains(&step);
    let mut list = Checklist::of("checkout");
    list.needs("buyNow", Ok(checkout.is_some()));
    let shown = checkout.as_ref().ok_or(Reason::Unreachable);
    let is_dated = shown.is_ok_and(|it| !it.gaps.missing.contains(&"deliveryDate"));
    for (name, is_found) in [
        ("items", is_ours(OwnerStep::CheckGoods)),
        ("items.priceRub", lines.iter().all(|line| line.price.is_some())),
        ("totalRub", is_ours(OwnerStep::CheckTotal)),
        ("payment", is_ours(OwnerStep::CheckPayment)),
        ("delivery", shown.is_ok_and(|it| it.address.is_some())),
        ("deliveryDate", is_dated),
        ("finalButton", shown.is_ok_and(|it| it.final_caption.is_some())),
    ] {
        list.needs(name, shown.map(|_| is_found));
    }
    list.may_show("items.variant", Ok(lines.iter().any(|line| line.article.variant.is_some())));
    list.landmarks
}
