//! `ozon_order_detail`.

use domain::{Code, Coverage, ProfileId, Result, Timestamp};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tool::{Context, Effect, Levers, Tool};
use url::Url;

use super::{MAX_THUMBNAILS, Order, Product, detail_url, id_of};
use crate::account::profile;
use crate::account::screen::{SaveFlag, Screen};
use crate::codes::{INVALID_URL, UNKNOWN_ORDER};
use crate::link::ProductLink;
use crate::media::Media;
use crate::orders::flow::{self, Pages, Tab};
use crate::orders::read::detail::{Completeness, Line, OrderPage, Shipment};
use crate::orders::read::number::{OrderNumber, OrderReference};
use crate::pack::Pack;
use crate::page::reply::{self, Price};
use crate::page::{Document, Gaps, MAIN_TAB, Visit};
use crate::repair::flow::Repaired;
use crate::settings::OzonSettings;
use crate::{media, repair};

pub fn tool() -> Tool {
    let description = "One order's total and parcels, with their goods. Give url, or orderId: an \
                       id or orderNumber from ozon_orders.";
    Tool::new("ozon_order_detail", Effect::ReadsSite, description, read).with_levers(Levers {
        frame: &["orderId", "note", "total", "repair", "repairError", "repaired"],
        ..super::LEVERS
    })
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Input {
    #[schemars(length(max = 3000))]
    url: Option<String>,
    #[schemars(length(max = 100))]
    order_id: Option<String>,
    profile_id: Option<ProfileId>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Output {
    #[serde(skip_serializing_if = "Option::is_none")]
    status: Option<Refusal>,
    url: Option<String>,
    order_id: Option<String>,
    /// Says so when a parcel was named, since the reply is about the whole order.
    #[serde(skip_serializing_if = "Option::is_none")]
    note: Option<String>,
    total: Option<Price>,
    /// One for each parcel, since they can end differently.
    items: Vec<Order>,
    coverage: Coverage,
    #[schemars(with = "String")]
    observed_at: Timestamp,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Refusal {
    DetailNotOpen,
    IdentityUnverified,
}

#[derive(Debug, PartialEq)]
enum Wanted {
    Number(OrderReference),
    /// A hash of the number, so the order list has to be searched for it.
    Id(String),
}

async fn read(context: Context, input: Input) -> Result<Repaired<Output>> {
    let (pack, origin) =
        (Pack::load(&context.settings)?, &OzonSettings::of(&context.settings).origin);
    let wanted = Wanted::parse(input.url.as_deref(), input.order_id.as_deref(), &pack, origin)?;
    let id = profile::choose(&context.profiles, input.profile_id)?;
    Visit::run(&context, &id, |visit| async move {
        let screen = Screen::new(&visit, MAIN_TAB, SaveFlag::default()).await?;
        let named = match wanted {
            Wanted::Number(named) => named,
            Wanted::Id(id) => OrderReference { order: find(&screen, &id).await?, parcel: None },
        };
        repair::flow::allow(&visit);
        let (page, is_named) = flow::open(&screen, &named.order).await?;
        let output = Output::new(page, Some(named), is_named, &visit.pack, visit.origin());
        media::remember(&visit.context, output.items.iter().flat_map(|order| &order.media));
        Ok(repair::flow::report(&visit, output))
    })
    .await
    .inspect(|it| it.judge(!it.reply.coverage.missing.is_empty()))
}

impl Wanted {
    fn parse(url: Option<&str>, id: Option<&str>, pack: &Pack, origin: &Url) -> Result<Self> {
        let number_in = |text| OrderNumber::given(text, pack, origin).map(Self::Number);
        let given = [url, id].map(|text| text.map(str::trim).filter(|text| !text.is_empty()));
        match given {
            [Some(url), None] => number_in(url).ok_or_else(|| {
                INVALID_URL.because(
                    "This is not an order's link on ozon.ru. Give a detailUrl from ozon_orders.",
                )
            }),
            [None, Some(id)] if is_id(id) => Ok(Self::Id(id.to_owned())),
            [None, Some(id)] => number_in(id).ok_or_else(|| {
                UNKNOWN_ORDER.because("This is neither an id nor an orderNumber from ozon_orders.")
            }),
            _ => Err(Code::INVALID_REQUEST.because("Give exactly one of `url` and `orderId`.")),
        }
    }
}

fn is_id(text: &str) -> bool {
    text.strip_prefix("order_")
        .is_some_and(|it| it.len() == 20 && it.bytes().all(|c| c.is_ascii_hexdigit()))
}

async fn find(screen: &Screen<'_>, id: &str) -> Result<OrderNumber> {
    let mut was_cut = false;
    for tab in [Tab::Current, Tab::Archive] {
        let mut pages = Pages::new(screen.visit, &screen.account, tab)?;
        while let Some(page) = pages.next().await? {
            if let Some(order) = page.into_iter().find(|order| id_of(&order.number) == id) {
                return Ok(order.number);
            }
        }
        was_cut |= pages.has_more();
    }
    let list =
        if was_cut { "The part of the list that could be read" } else { "This account's list" };
    Err(UNKNOWN_ORDER
        .because(format!("{list} has no order with this id. Give its orderNumber or url.")))
}

/// What the tool would reply for a saved page, about the order that the page itself names.
pub fn inspect(document: &Document<'_>, origin: &Url) -> Output {
    let (page, _) = OrderPage::read(document, &[]);
    let named = page.number.clone().map(|order| OrderReference { order, parcel: None });
    Output::new(page, named, true, document.pack, origin)
}

impl Output {
    fn new(
        page: OrderPage,
        named: Option<OrderReference>,
        is_named: bool,
        pack: &Pack,
        origin: &Url,
    ) -> Self {
        let OrderPage { date, total, parcels, completeness, .. } = page;
        let (number, asked_parcel) = named.map(|it| (it.order, it.parcel)).unzip();
        let mut gaps = Gaps::default();
        let is_it =
            |number: &&OrderNumber| is_named && page.number.as_ref().is_none_or(|it| it == *number);
        let (status, total, items) = match number.as_ref().filter(is_it) {
            _ if parcels.is_empty() => (Some(Refusal::DetailNotOpen), None, Vec::new()),
            None => (Some(Refusal::IdentityUnverified), None, Vec::new()),
            Some(number) => {
                gaps.include(&page.gaps);
                gaps.expect("products", (completeness == Completeness::Whole).then_some(()));
                let describe =
                    |parcel| describe(parcel, date.clone(), number, (pack, origin), &mut gaps);
                (None, total, parcels.into_iter().map(describe).collect())
            }
        };
        gaps.expect("items", items.first());
        let total = gaps.expect("total", total).map(Price::from);
        let has_more = status.is_none() && completeness != Completeness::Whole;
        let note = |parcel| {
            format!("{parcel} names one parcel. This is its whole order, with every parcel.")
        };
        Self {
            url: number.as_ref().map(|number| detail_url(number, pack, origin)),
            order_id: number.as_ref().map(id_of),
            note: asked_parcel.flatten().map(note),
            total,
            coverage: gaps.coverage(items.len(), has_more),
            status,
            items,
            observed_at: reply::now(),
        }
    }
}

fn describe(
    shipment: Shipment,
    date: Option<String>,
    number: &OrderNumber,
    (pack, origin): (&Pack, &Url),
    gaps: &mut Gaps,
) -> Order {
    let Shipment { parcel, delivery_label, can_return, can_review, text, mut pictures } = shipment;
    pictures.dedup();
    gaps.expect("products", parcel.lines.first());
    let product = |Line { sku, title, quantity, price }| Product {
        url: ProductLink::of(sku.clone(), origin).url().to_string(),
        sku,
        title: gaps.expect("title", title),
        quantity: gaps.expect("quantity", quantity),
        price: gaps.expect("price", price).map(Price::from),
    };
    Order {
        products: parcel.lines.into_iter().map(product).collect(),
        id: id_of(number),
        order_number: number.to_string(),
        status: gaps.expect("status", parcel.status),
        delivery_label: gaps.expect("deliveryLabel", delivery_label),
        date: gaps.expect("date", date),
        detail_url: detail_url(number, pack, origin),
        can_return: gaps.expect("canReturn", can_return),
        can_review: gaps.expect("canReview", can_review),
        raw_text: text,
        media: pictures.iter().take(MAX_THUMBNAILS).map(Media::from).collect(),
    }
}

#[cfg(test)]
mod tests {

    use super::*;
    use crate::link;

    #[test]
    fn an_order_is_named_by_one_link_id_or_number() {
        let pack = Pack::built_in();
        let parse = |url, id| match Wanted::parse(url, id, &pack, &link::real_origin()) {
            Ok(Wanted::Number(named)) => named.order.to_string(),
            Ok(Wanted::Id(id)) => id,
            Err(failure) => failure.code.to_string(),
        };
        for (url, id, expected) in [
            (Some("ozon.ru/my/orderdetails/?order=12-0003-1&from=list"), None, "12-0003"),
            (None, Some(" 12-0003 "), "12-0003"),
            (Some(""), Some("order_0123456789abcdef0123"), "order_0123456789abcdef0123"),
            (Some("https://shop.invalid/my/orderdetails/?order=12-0003"), None, "invalid_url"),
            (Some("https://www.ozon.ru/product/12/"), None, "invalid_url"),
            (None, Some("12-0003&order=4-5"), "unknown_order"),
            (None, None, "invalid_request"),
            (Some("a"), Some("b"), "invalid_request"),
        ] {
            assert_eq!(parse(url, id), expected);
        }
    }
}
