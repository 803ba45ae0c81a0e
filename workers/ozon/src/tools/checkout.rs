//! `ozon_checkout_prepare`.

mod preview;

use std::collections::BTreeSet;

use domain::{Code, Failure, ProfileId, Result};
use gate::{Action, Plan};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tool::{Context, Effect, Tool};

use self::preview::Preview;
pub use self::preview::inspect;
use super::prepare::{self, Request};
use super::price::given_roubles;
use crate::flows::checkout::{self, Before, Destination, Footprint, Goods, Stage, Wish, put_back};
use crate::flows::repair::{self, Repaired};
use crate::flows::{Shortfall, Stop, Visit, product_link};
use crate::settings::{DeliveryChoice, OzonSettings, PaymentChoice};

type Output = prepare::Output<Preview>;

pub fn tool() -> Tool {
    let description = "Opens a checkout, by Buy now (url) or of cart lines (fromCart), applies any coupon and stores \
                       the exact plan. Orders nothing. The owner must approve it before ozon_action_confirm.";
    Tool::new("ozon_checkout_prepare", Effect::ChangesSite, description, run)
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Input {
    /// Product link or SKU
    #[schemars(length(max = 3000))]
    url: Option<String>,
    /// Default 1
    #[schemars(range(min = 1, max = 20))]
    quantity: Option<u32>,
    /// SKUs, in the cart's quantities
    #[schemars(length(min = 1, max = 20))]
    from_cart: Option<Vec<String>>,
    /// Give it: it stands in for an unreadable total
    #[schemars(extend("exclusiveMinimum" = 0))]
    max_total_rub: Option<f64>,
    delivery_method: Option<DeliveryChoice>,
    /// Words of a saved point
    #[schemars(length(min = 1, max = 300))]
    pickup_point: Option<String>,
    /// Words of a saved address
    #[schemars(length(min = 1, max = 300))]
    courier_address: Option<String>,
    /// Instalments are credit: only if the owner asked
    payment: Option<PaymentChoice>,
    profile_id: Option<ProfileId>,
}

/// What the worker keeps with a plan.
#[derive(Serialize, Deserialize)]
pub struct Record {
    pub wish: Wish,
    pub footprint: Footprint,
    #[serde(default)]
    pub before: Before,
    /// As the agent was shown it.
    pub preview: Value,
}

async fn run(context: Context, input: Input) -> Result<Repaired<Output>> {
    let max_total = given_roubles("maxTotalRub", input.max_total_rub)?;
    let preferences = &OzonSettings::of(&context.settings).preferences;
    let destination = Destination::resolve(
        input.delivery_method,
        input.pickup_point.clone(),
        input.courier_address.clone(),
        preferences,
    )?;
    let (goods, skus) = goods(&context, &input).await?;
    let wish =
        Wish { goods, payment: input.payment.or(preferences.payment), destination, max_total };
    let asked = wish.clone();
    let is_twin = Box::new(move |plan: &Plan| {
        Record::deserialize(&plan.worker_data).is_ok_and(|it| it.wish == asked)
    });
    let work = move |visit| async move {
        repair::allow(&visit);
        let (mut output, warnings) =
            put_back::after(&visit, Box::pin(make_plan(&visit, wish))).await?;
        output.warnings.extend(warnings);
        Ok(repair::report(&visit, output))
    };
    let request = Request { action: Action::Checkout, targets: skus, is_twin };
    prepare::run(&context, input.profile_id, request, work).await
}

/// With their SKUs.
async fn goods(context: &Context, input: &Input) -> Result<(Goods, Vec<String>)> {
    let refuse = |problem: &str| Err(Code::INVALID_REQUEST.because(problem));
    let profile = input.profile_id.as_ref();
    match (&input.url, &input.from_cart, input.quantity) {
        (Some(text), None, quantity) => {
            let link = product_link(context, profile, text).await?;
            let (url, quantity) = (link.url().to_string(), quantity.unwrap_or(1));
            Ok((Goods::BuyNow { url, quantity }, vec![link.sku().to_string()]))
        }
        (None, Some(texts), None) => {
            let (mut urls, mut skus) = (Vec::new(), BTreeSet::new());
            for text in texts {
                let link = product_link(context, profile, text).await?;
                if !skus.insert(link.sku().to_string()) {
                    let sku = link.sku();
                    return refuse(&format!(
                        "Invalid argument `fromCart`: it names SKU {sku} twice."
                    ));
                }
                urls.push(link.url().to_string());
            }
            Ok((Goods::FromCart { urls }, skus.into_iter().collect()))
        }
        (None, Some(_), Some(_)) => refuse(
            "Invalid argument `quantity`: fromCart takes the cart's own. ozon_cart_update sets them.",
        ),
        _ => refuse("Invalid arguments: give either `url` or `fromCart`."),
    }
}

async fn make_plan(visit: &Visit, wish: Wish) -> Result<Output> {
    let ready = match checkout::enter(visit, &wish, Stage::Prepare).await {
        Ok(ready) => ready,
        Err(Stop::Incomplete(shortfall)) => return Ok(incomplete(shortfall)),
        Err(Stop::Failed(failure)) => return Err(failure),
    };
    let (offer, preview) = (&ready.offer, Preview::of(&ready.offer, &wish));
    let refuse = |reason: String, preview| {
        Ok(Output { preview: Some(preview), ..incomplete(Shortfall::new("maxTotalRub", reason)) })
    };
    if let Some((total, most)) =
        offer.total.zip(wish.max_total).filter(|(it, most)| it.minor > most.minor)
    {
        return refuse(format!("The total of {total} is over the maximum of {most}."), preview);
    }
    let Some(facts) = ready.facts(&wish) else {
        let reason = format!(
            "{} Call again with maxTotalRub, the most that the owner would pay: they then approve \
             that amount and finish the order themselves.",
            offer.reasons.join(" ")
        );
        return refuse(reason, preview);
    };
    let pictures = Vec::from_iter(ready.picture(visit).await);
    let record = Record {
        wish,
        footprint: ready.footprint.clone(),
        before: Before::of(visit, &ready).await?,
        preview: serde_json::to_value(&preview).map_err(Failure::internal)?,
    };
    let mut stored = prepare::store(visit, facts, record, pictures).await?;
    if offer.checkout.as_ref().is_some_and(|checkout| checkout.is_credit) {
        stored.warnings.push(
            "This is credit. Show the owner paymentTerms, which are only what the checkout shows."
                .into(),
        );
    }
    stored.warnings.extend(offer.reasons.iter().cloned());
    Ok(Output::prepared(visit, stored, preview))
}

fn incomplete(Shortfall { missing, reason, choices, .. }: Shortfall) -> Output {
    let instruction = format!("{reason} No plan was made, and the final button was not pressed.");
    Output {
        available_choices: Some(choices).filter(|choices| !choices.is_empty()),
        ..Output::incomplete(Action::Checkout, vec![missing], instruction)
    }
}
