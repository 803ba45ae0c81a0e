//! The reply of `ozon_search`.

use domain::{Coverage, Major, Money, Timestamp};
use jiff::civil::Date;
use schemars::JsonSchema;
use serde::Serialize;
use tool::catalogue::{Listing, Listings, UNPARSEABLE};

use crate::link::{ProductLink, Sku};
use crate::media::Media;
use crate::page::Gaps;
use crate::page::read::date::{self, Window};
use crate::page::read::words::Rating;
use crate::page::reply::{self, Price, PriceOzonCard, Source};
use crate::product::tools::Coupon;
use crate::search::flow::{End, Filter, Findings, Found, PriceRange, Rejected, Search, Sort};
use crate::search::pack::Sorts;
use crate::search::read::{Chip, Kind};

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Output {
    status: Status,
    /// What was searched for: the query without its budget.
    query: Option<String>,
    /// Only when the site's search box holds other words than the query.
    #[serde(skip_serializing_if = "Option::is_none")]
    page_query: Option<String>,
    requested_limit: Option<usize>,
    min_price_rub: Option<Major>,
    max_price_rub: Option<Major>,
    #[serde(skip_serializing_if = "Option::is_none")]
    delivery_within_days: Option<u16>,
    /// Null when the page shows another order than the one asked for.
    sort: Option<Sort>,
    applied_filters: AppliedFilters,
    #[serde(flatten)]
    refusal: Option<Refusal>,
    #[serde(skip_serializing_if = "Option::is_none")]
    note: Option<String>,
    pub products: Vec<Product>,
    rejected: Vec<Rejected>,
    /// A guest's prices and dates can differ from the owner's.
    signed_in: Option<bool>,
    pub coverage: SearchCoverage,
    #[schemars(with = "String")]
    observed_at: Timestamp,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Status {
    /// As many results as asked for, or all that there are.
    Complete,
    /// Fewer than asked for, though there may be more.
    Partial,
    NoResults,
    /// No result could be shown to meet the limits.
    ConstraintsUnverified,
    /// The page showed neither results nor that there are none.
    AdapterIncomplete,
    FilterUnavailable,
}

impl Status {
    /// Why there may be more results. Fails where those that there are cannot be relied on.
    fn shortfall(&self) -> domain::Result<Option<&'static str>> {
        match self {
            Self::Complete | Self::NoResults => Ok(None),
            Self::Partial => Ok(Some("There may be more results.")),
            Self::ConstraintsUnverified | Self::AdapterIncomplete | Self::FilterUnavailable => {
                Err(UNPARSEABLE.because(format!(
                    "Ozon's results could not be read or checked ({}). ozon_search says more.",
                    serde_json::json!(self)
                )))
            }
        }
    }
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Refusal {
    requested_filters: RequestedFilters,
    /// The names of the filters that the page confirmed.
    applied: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
struct RequestedFilters {
    brands: Vec<String>,
    filters: Vec<Filter>,
}

/// What the page itself says is on, whatever was asked for.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct AppliedFilters {
    sort: Option<Sort>,
    min_price_rub: Option<Major>,
    max_price_rub: Option<Major>,
    #[serde(skip_serializing_if = "Option::is_none")]
    category: Option<String>,
    /// The other filters, which the site can switch on unasked.
    chips: Option<Vec<Chip>>,
}

impl AppliedFilters {
    fn new(findings: &Findings, search: Option<&Search>, sorts: &Sorts, gaps: &mut Gaps) -> Self {
        let page = &findings.first_page;
        let sort = page.sort_label.as_deref().and_then(|label| {
            let asked = search.map(|it| it.sort).filter(|sort| sort.option(sorts).label == label);
            asked.or_else(|| Sort::labelled(label, sorts))
        });
        let shown = page.filters.as_ref();
        let (min, max) = shown.map(|it| (it.min_price, it.max_price)).unwrap_or_default();
        let asked = search.map(|search| search.prices).unwrap_or_default();
        // A page without results need not show its controls.
        if !findings.found.is_empty() {
            let has_min = asked.min.is_some_and(|it| it.minor > 0);
            gaps.miss_if("appliedFilters.sort", sort.is_none());
            gaps.miss_if("appliedFilters.minPriceRub", min.is_none() && has_min);
            gaps.miss_if("appliedFilters.maxPriceRub", max.is_none() && asked.max.is_some());
            gaps.miss_if("appliedFilters.category", page.sidebar.of_kind(Kind::Category).is_none());
            gaps.miss_if("appliedFilters.chips", shown.is_none());
        }
        Self {
            sort,
            min_price_rub: min.map(Money::major),
            max_price_rub: max.map(Money::major),
            category: page.sidebar.category().map(Into::into),
            chips: shown.map(|it| it.others.clone()),
        }
    }
}

#[derive(Serialize, JsonSchema)]
pub struct SearchCoverage {
    /// `missing` names each field that is null in at least one product.
    #[serde(flatten)]
    pub coverage: Coverage,
    /// Those of `missing` that the page states in two different ways.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    conflicts: Vec<&'static str>,
}

impl Output {
    /// An empty list means that Ozon has nothing only when the status says so.
    pub fn listings(self) -> domain::Result<Listings> {
        let stopped_short = self.status.shortfall()?.map(str::to_owned);
        let count = self.products.len();
        let listings: Vec<_> = self.products.into_iter().filter_map(Product::listing).collect();
        Ok(Listings {
            unreadable: count - listings.len(),
            listings,
            note: self.note.or(stopped_short),
        })
    }

    /// Without a `search`, the reply describes the page's own.
    pub fn new(
        findings: Findings,
        search: Option<&Search>,
        sorts: &Sorts,
        with_evidence: bool,
    ) -> Self {
        let mut gaps = Gaps::default();
        gaps.miss_if("products", findings.end == End::Unreadable || findings.unavailable.is_some());
        findings.found.iter().for_each(|found| gaps.include(&found.tile.gaps));
        let label = findings.first_page.sort_label.as_deref();
        let sort = match search.map(|search| search.sort) {
            Some(sort) => {
                let is_shown = label.is_none_or(|label| label == sort.option(sorts).label);
                gaps.expect("sort", is_shown.then_some(sort))
            }
            None => label.and_then(|label| Sort::labelled(label, sorts)),
        };
        let applied_filters = AppliedFilters::new(&findings, search, sorts, &mut gaps);
        let status = status(&findings, search.map(|search| search.limit));
        let page = findings.first_page;
        let query = search.map(|search| search.query.clone()).or_else(|| page.query.clone());
        let is_other = |shown: &String| {
            query.as_ref().is_some_and(|query| query.to_lowercase() != shown.to_lowercase())
        };
        let PriceRange { min, max } = search.map(|search| search.prices).unwrap_or_default();
        let coverage = gaps.coverage(findings.found.len(), findings.end == End::MoreLikely);
        let name_note = findings.lacking_name.filter(|_| findings.found.is_empty()).map(|name| {
            format!("Results lack «{name}». If it is not a brand or a model, write it in Russian.")
        });
        let products = findings.found.into_iter().map(|it| Product::new(it, with_evidence));
        let (note, applied) = findings.unavailable.map(|it| (it.note, it.applied)).unzip();
        Self {
            status,
            refusal: applied.zip(search).map(|(applied, Search { brands, filters, .. })| Refusal {
                requested_filters: RequestedFilters {
                    brands: brands.clone(),
                    filters: filters.clone(),
                },
                applied,
            }),
            note: note.or(name_note),
            delivery_within_days: search.and_then(|search| search.delivery_days),
            page_query: page.query.filter(is_other),
            query,
            requested_limit: search.map(|search| search.limit),
            min_price_rub: min.map(Money::major),
            max_price_rub: max.map(Money::major),
            sort,
            applied_filters,
            coverage: SearchCoverage { coverage, conflicts: gaps.conflicts },
            products: products.collect(),
            rejected: findings.rejected,
            signed_in: page.is_signed_in,
            observed_at: reply::now(),
        }
    }
}

fn status(findings: &Findings, limit: Option<usize>) -> Status {
    let has_doubt = findings.rejected.iter().any(|it| it.reason.is_doubt());
    let is_full = limit.is_none_or(|limit| findings.found.len() >= limit);
    match (findings.found.is_empty(), findings.end) {
        _ if findings.unavailable.is_some() => Status::FilterUnavailable,
        (false, end) if is_full || (end == End::Reached && !has_doubt) => Status::Complete,
        (true, _) if has_doubt => Status::ConstraintsUnverified,
        (true, End::Reached) => Status::NoResults,
        (true, End::Unreadable) => Status::AdapterIncomplete,
        _ => Status::Partial,
    }
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Product {
    evidence_id: String,
    sku: Sku,
    title: Option<String>,
    url: ProductLink,
    price_ozon_card: PriceOzonCard,
    /// The same as `priceOzonCard.amount`.
    price_rub: Option<Major>,
    coupon: Option<KnownCoupon>,
    old_price: Option<Price>,
    rating: Option<Rating>,
    rating_kind: RatingKind,
    store_rating: Option<Rating>,
    reviews_count: Option<u32>,
    /// No tile shows it, so it is null unless the product's page was opened.
    questions_count: Option<u32>,
    delivery: Option<Delivery>,
    stock_label: Option<String>,
    badges: Vec<String>,
    /// As `questionsCount`.
    seller_name: Option<String>,
    /// The first picture only.
    pub media: Vec<Media>,
    /// With `evidence`: the text of the tile.
    #[serde(skip_serializing_if = "Option::is_none")]
    card_text: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(untagged)]
enum KnownCoupon {
    Read(Coupon),
    Mentioned(CouponMention),
}

/// A tile says only that there is a coupon; `ozon_product` reads its terms.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct CouponMention {
    available: bool,
    applied: (),
    price_rub: (),
    inspection_required: bool,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum RatingKind {
    Product,
    Store,
    Unknown,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Delivery {
    label: String,
    #[schemars(with = "Option<String>")]
    earliest: Option<Date>,
    #[schemars(with = "Option<String>")]
    latest: Option<Date>,
    /// Until the latest date.
    days: Option<i32>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    deadline_verified_by_filter: bool,
    /// `product` when the date is from the product's page.
    #[serde(skip_serializing_if = "Option::is_none")]
    source: Option<&'static str>,
}

impl Product {
    fn listing(self) -> Option<Listing> {
        Some(Listing {
            sku: self.sku.to_string(),
            title: self.title?,
            url: Some(self.url.into()),
            image: self.media.into_iter().next().map(|media| media.item.url),
            rating: self.rating.map(f64::from),
            review_count: self.reviews_count.map(u64::from),
            delivery: self.delivery.map(|delivery| delivery.label),
            ..self.price_ozon_card.listing()
        })
    }

    pub fn new(found: Found, with_evidence: bool) -> Self {
        let Found { tile, page, is_deadline_by_filter } = found;
        let evidence_id = reply::stable_id("card", tile.link.sku().as_str(), 20);
        let price_area = page.as_ref().and_then(|page| page.price_area.clone());
        let (source_text, source_ref) = match &price_area {
            Some(area) => (area.price_text.clone(), tile.link.url().to_string()),
            None => (tile.price_text, evidence_id.clone()),
        };
        let source = with_evidence.then(|| Source {
            source_text: Some(source_text).filter(|text| !text.is_empty()),
            source_ref: Some(source_ref),
        });
        let price_ozon_card = PriceOzonCard::new(tile.card, tile.displayed, source);
        let mention = CouponMention {
            available: true,
            applied: (),
            price_rub: (),
            inspection_required: true,
        };
        let coupon = match price_area {
            Some(area) => Some(KnownCoupon::Read(Coupon::new(area.coupon, price_ozon_card.amount))),
            None => tile.mentions_coupon.then_some(KnownCoupon::Mentioned(mention)),
        };
        Self {
            evidence_id,
            sku: tile.link.sku().clone(),
            title: tile.title,
            url: tile.link,
            price_rub: price_ozon_card.amount,
            price_ozon_card,
            coupon,
            old_price: tile.old.map(Price::from),
            rating: tile.rating,
            rating_kind: match (tile.rating, tile.store_rating) {
                (Some(_), _) => RatingKind::Product,
                (None, Some(_)) => RatingKind::Store,
                (None, None) => RatingKind::Unknown,
            },
            store_rating: tile.store_rating,
            reviews_count: tile.reviews_count,
            questions_count: page.as_ref().and_then(|page| page.questions_count),
            delivery: tile.delivery.map(|(label, Window { earliest, latest })| Delivery {
                label,
                earliest,
                latest,
                days: latest.map(|latest| (latest - date::today()).get_days()),
                deadline_verified_by_filter: is_deadline_by_filter,
                source: page.as_ref().filter(|page| page.delivery.is_some()).map(|_| "product"),
            }),
            stock_label: tile.stock_label,
            badges: tile.badges,
            seller_name: page.and_then(|page| Some(page.seller?.name)),
            media: tile.picture.iter().map(Media::from).collect(),
            card_text: with_evidence.then_some(tile.text),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_search_that_could_not_be_finished_does_not_pass_for_an_empty_one() {
        assert_eq!(Status::NoResults.shortfall(), Ok(None));
        assert!(Status::Partial.shortfall().unwrap().is_some());
        for (status, name) in [
            (Status::AdapterIncomplete, "adapter_incomplete"),
            (Status::ConstraintsUnverified, "constraints_unverified"),
            (Status::FilterUnavailable, "filter_unavailable"),
        ] {
            assert!(status.shortfall().unwrap_err().message.contains(name));
        }
    }
}
