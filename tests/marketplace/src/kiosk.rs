//! A whole worker, for a shop of one page that shows the buyer, one offer and the orders so far.

use std::time::Duration;

use browser::{Browser, Page, Rate, Snapshot, Waited};
use config::{Section, Settings, SitePolicy};
use domain::{
    AccountId, Code, Currency, Digest, Failure, Money, ProfileId, Result, Site, Token, Words,
};
use futures::FutureExt;
use futures::future::BoxFuture;
use gate::driver::{self, Act, Ending, Observer, Reading, Sign, Unread};
use gate::{
    Action, ApprovalCode, Draft, Facts, Item, Listed, Observation, Order, Permit, Placed, Plan, Way,
};
use profiles::Profile;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tool::{Context, Effect, Marketplace, Outcomes, Role, SignIn, Tool, Toolset};
use url::Url;

const SITE: Site = Site::new("kiosk");
const PATIENCE: Duration = Duration::from_secs(30);

pub fn toolset() -> Toolset {
    let tools = vec![
        Tool::new("kiosk_open", Effect::ChangesSite, "Show the kiosk.", open),
        Tool::new("kiosk_prepare", Effect::Prepares, "Plan to buy the offer.", prepare),
        Tool::new("kiosk_confirm", Effect::Irreversible, "Buy it, once.", confirm)
            .confirming("/token"),
    ];
    let title = Words::new("Kiosk", "Киоск", "小卖部");
    let sign_in = SignIn { open: "kiosk_open", check: "kiosk_open" };
    let role = Role::Buyer(Box::new(KioskOutcomes));
    Toolset {
        sections: vec![Section::of::<KioskSettings>("kiosk")],
        marketplace: Some(Marketplace {
            inspectors: vec![("kiosk-orders", |page, _| Ok(texts(page, "li").into()))],
            ..Marketplace::new(SITE, title, role, policy, sign_in)
        }),
        ..Toolset::new("kiosk", "buy at the kiosk", tools)
    }
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct KioskSettings {
    origin: Option<Url>,
}

fn policy(settings: &Settings) -> SitePolicy {
    let origin = settings.of::<KioskSettings>().origin.clone();
    let origin = origin.unwrap_or_else(|| config::origin::real("https://kiosk.invalid"));
    let rate = Rate { per_minute: 600, burst: 20 };
    SitePolicy {
        origin,
        deadline: PATIENCE * 4,
        profile_rate: rate,
        site_rate: rate,
        closing: None,
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct ProfileInput {
    profile_id: ProfileId,
}

#[derive(Deserialize, JsonSchema)]
struct ConfirmInput {
    token: Token,
    digest: Digest,
    #[schemars(with = "Option<String>")]
    code: Option<ApprovalCode>,
}

#[derive(Serialize, JsonSchema)]
struct Output {
    token: Token,
    digest: Digest,
    state: String,
}

impl From<Plan> for Output {
    fn from(plan: Plan) -> Self {
        Self { token: plan.token, digest: plan.digest, state: plan.state.to_string() }
    }
}

async fn open(
    context: Context,
    ProfileInput { profile_id }: ProfileInput,
) -> Result<ProfileOutput> {
    if context.profiles.get(&profile_id).is_err() {
        context.profiles.create(&Profile::new(profile_id.clone(), SITE, "Kiosk"))?;
    }
    visit(context, profile_id, Kiosk::show).await
}

#[derive(Serialize, JsonSchema)]
struct ProfileOutput {
    buyer: String,
}

async fn prepare(context: Context, input: ProfileInput) -> Result<Output> {
    let profile = input.profile_id.clone();
    let plan = async move |kiosk: Kiosk| {
        let facts = facts(&kiosk.load("orders").await?.1)?;
        let draft =
            Draft { profile, facts, worker_data: ().into(), lifetime: Duration::from_mins(15) };
        Ok(kiosk.context.gate.prepare(draft, Vec::new()).await?.plan.into())
    };
    visit(context, input.profile_id, plan).await
}

async fn confirm(context: Context, input: ConfirmInput) -> Result<Output> {
    let queue = |plan: Plan| {
        visit(context.clone(), plan.profile.clone(), async move |kiosk: Kiosk| {
            driver::attempt(&kiosk.context.gate, plan, &kiosk).await
        })
    };
    let presented = (input.token, input.digest);
    Ok(driver::confirm(&context.gate, presented, input.code, queue).await?.0.plan.into())
}

/// The kiosk, in a profile's turn.
struct Kiosk {
    context: Context,
    browser: Browser,
}

async fn visit<T: Send + 'static, Work: Future<Output = Result<T>> + Send + 'static>(
    context: Context,
    profile: ProfileId,
    work: impl FnOnce(Kiosk) -> Work + Send + 'static,
) -> Result<T> {
    context.clone().on_profile(&profile, |browser| work(Kiosk { context, browser })).await
}

impl Kiosk {
    async fn load(&self, tab: &'static str) -> Result<(Page, Snapshot)> {
        let page = self.browser.page(tab).await?;
        page.goto(&policy(&self.context.settings).origin).await?;
        match page.wait_for(PATIENCE, |it| texts(it, "button").pop()).await? {
            Waited::Found(_, snapshot) => Ok((page, snapshot)),
            Waited::GaveUp(_) => Err(unreadable()),
        }
    }

    async fn show(self) -> Result<ProfileOutput> {
        let (page, snapshot) = self.load("orders").await?;
        page.show().await?;
        Ok(ProfileOutput { buyer: texts(&snapshot, "#buyer").concat() })
    }
}

impl Act for Kiosk {
    type Ready = (Page, Snapshot);

    async fn read(&self, _: &Plan) -> Result<Reading<Self::Ready>, Unread> {
        let (page, snapshot) = self.load("checkout").await?;
        let way = Way::click(page.tab_id(), Listed::Newest(texts(&snapshot, "li")));
        Ok(Reading { facts: facts(&snapshot)?, way, ready: (page, snapshot) })
    }

    fn set_aside(&self, _: &Self::Ready) -> Result<()> {
        self.browser.hand_over("checkout")
    }

    async fn carry_out(
        &self,
        _: &Plan,
        (page, snapshot): &mut Self::Ready,
        permit: Permit,
    ) -> Result<Ending> {
        let button = snapshot.root().descendants().find(|node| node.tag() == "button");
        page.click_final(button.ok_or_else(unreadable)?, permit).await?;
        page.wait_for(PATIENCE, |it| texts(it, "#thanks").pop()).await?;
        Ok(Ending::default())
    }
}

/// The kiosk sells one thing, so every new order matches.
impl Observer for Kiosk {
    async fn observe(&self, plan: &Plan) -> Result<Vec<Sign>> {
        let before = plan.click().map_or(&[][..], |click| click.listed.names());
        let orders = texts(&self.load("orders").await?.1, "li");
        Ok(orders.into_iter().filter(|it| !before.contains(it)).map(Sign::matching).collect())
    }
}

struct KioskOutcomes;

impl Outcomes for KioskOutcomes {
    fn observe(&self, context: Context, plan: Plan) -> BoxFuture<'static, Result<Observation>> {
        let profile = plan.profile.clone();
        let look =
            async move |kiosk: Kiosk| Ok(driver::look(&kiosk.context.gate, &plan, &kiosk).await?.1);
        visit(context, profile, look).boxed()
    }

    fn spell(&self, _: &Context, _: &Plan, typed: &str) -> Result<String> {
        Ok(typed.trim().to_owned())
    }

    fn find(
        &self,
        context: Context,
        plan: Plan,
        number: String,
    ) -> BoxFuture<'static, Result<Placed>> {
        let find = async move |kiosk: Kiosk| {
            if !texts(&kiosk.load("orders").await?.1, "li").contains(&number) {
                return Err(Code::INVALID_REQUEST.because("The kiosk lists no such order."));
            }
            Ok(Placed { order: Some(Order::named(number)), paid: None })
        };
        visit(context, plan.profile, find).boxed()
    }

    fn show(
        &self,
        context: Context,
        plan: Plan,
        _: Option<String>,
    ) -> BoxFuture<'static, Result<()>> {
        visit(context, plan.profile, Kiosk::show).map(|shown| shown.map(drop)).boxed()
    }
}

fn facts(page: &Snapshot) -> Result<Facts> {
    let text = |selector| texts(page, selector).pop().ok_or_else(unreadable);
    let total = Some(Money::parse(&text("#total")?, Currency::RUB).ok_or_else(unreadable)?);
    let item = Item {
        sku: text("#sku")?,
        title: text("h1")?,
        quantity: Some(1),
        variant: None,
        price: total,
    };
    let account = AccountId::new(SITE, &text("#buyer")?);
    Ok(Facts { total, ..Facts::new(SITE, account, Action::Checkout, vec![item]) })
}

fn texts(page: &Snapshot, selector: &str) -> Vec<String> {
    let selector = selector.parse().expect("the worker's own selector");
    page.root().visible(&selector).map(browser::Node::text).collect()
}

fn unreadable() -> Failure {
    Code::new("page_changed").because("The kiosk's page is not as expected.")
}
