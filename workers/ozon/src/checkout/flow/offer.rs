//! A checkout as far as it could be read, and the facts of it that the owner approves.

use domain::{AccountId, Money};
use gate::{Action, Facts, Item, OwnerStep, Term};
use itertools::Itertools;

use super::goods::Article;
use super::parcels::ParcelItem;
use super::{LeftToOwner, OrderRequest};
use crate::checkout::read::Checkout;
use crate::page::read::date;
use crate::product::read::DeliveryMethod;
use crate::settings::{DeliveryChoice, PaymentChoice};

const NOT_READ: &str = "not read";

#[derive(Default)]
pub struct Offer {
    pub lines: Vec<Line>,
    pub parcels: Vec<Parcel>,
    /// `None` when it is unread, or is not yet that of the order asked for.
    pub total: Option<Money>,
    /// `None` when the owner has to open it.
    pub checkout: Option<Checkout>,
    /// For the owner's list of addresses, so never one that an agent has pointed at.
    pub address: Option<String>,
    pub owner_steps: Vec<OwnerStep>,
    /// Why those are the owner's.
    pub reasons: Vec<String>,
}

pub struct Line {
    pub article: Article,
    /// `None` for a line of a cart that could not be read.
    pub quantity: Option<u32>,
    /// For the whole line.
    pub price: Option<Money>,
}

pub struct Parcel {
    /// As the page words it.
    pub arrival: Option<String>,
    pub items: Vec<ParcelItem>,
}

impl Line {
    pub fn item(&self) -> Item {
        let Article { link, title, variant, .. } = &self.article;
        Item {
            sku: link.sku().to_string(),
            title: title.clone(),
            quantity: self.quantity,
            variant: variant.clone(),
            price: self.price,
        }
    }
}

impl Offer {
    pub(super) fn leave_to_owner(
        &mut self,
        LeftToOwner { undone, unsure: mut steps, reasons }: LeftToOwner,
    ) {
        steps.extend(undone);
        if self.checkout.is_none() {
            steps.extend([
                OwnerStep::CheckDelivery,
                OwnerStep::CheckPayment,
                OwnerStep::CheckTotal,
            ]);
        }
        if !steps.is_empty() {
            steps.insert(OwnerStep::PressButton);
        }
        (self.owner_steps, self.reasons) = (steps.into_iter().collect(), reasons);
    }

    /// `None` when there is no amount to approve.
    pub(super) fn facts(&self, account: AccountId, request: &OrderRequest) -> Option<Facts> {
        let items = self.lines.iter().map(Line::item).collect();
        Some(Facts {
            total: Some(self.total.or(request.max_total)?),
            is_total_a_ceiling: self.total.is_none(),
            terms: self.terms(request),
            address: self.address.clone(),
            owner_steps: self.owner_steps.clone(),
            ..Facts::new(crate::SITE, account, Action::Checkout, items)
        })
    }

    fn terms(&self, request: &OrderRequest) -> Vec<Term> {
        let unopened = Checkout::default();
        let (lines, checkout) = (&self.lines, self.checkout.as_ref().unwrap_or(&unopened));
        let mut terms = Vec::new();
        let mut add = |name: &str, value| terms.push(Term { name: name.to_owned(), value });
        for Line { article, .. } in lines {
            let sku = article.link.sku();
            let of = if lines.len() > 1 { format!("SKU {sku}: ") } else { String::new() };
            add("seller", format!("{of}{}", article.seller.as_deref().unwrap_or("not shown")));
            if let Some(coupon) = &article.coupon {
                add("coupon", format!("{of}{}, applied: {} each", coupon.label, coupon.price));
            }
        }
        let (payment, is_credit) = match (&checkout.payment, request.payment) {
            (Some(payment), _) => (payment.name.as_str(), checkout.is_credit),
            (None, Some(PaymentChoice::OzonBank)) => ("choose Ozon Карта", false),
            (None, Some(PaymentChoice::OzonInstallment)) => ("choose Ozon Рассрочка", true),
            (None, None) => (NOT_READ, false),
        };
        add("payment", format!("{payment}{}", if is_credit { " (CREDIT)" } else { "" }));
        for term in checkout.payment_terms.iter().filter(|_| self.total.is_some()) {
            add("payment terms", term.clone());
        }
        let delivery = match (&checkout.address, &request.destination) {
            (Some(it), _) if it.method == DeliveryMethod::Courier => {
                format!("by courier to {}", it.place)
            }
            (Some(it), _) => it.place.clone(),
            (None, Some(asked)) => {
                let is_courier = asked.method == DeliveryChoice::Courier;
                let way = if is_courier { "a courier" } else { "a pickup point" };
                let name = asked.name.as_ref().map(|it| format!(": {it}")).unwrap_or_default();
                format!("choose {way}{name}")
            }
            (None, None) => NOT_READ.to_owned(),
        };
        add("delivery", delivery);
        for parcel in &self.parcels {
            add("arrives", parcel.describe(self.parcels.len() > 1));
        }
        for (label, amount) in checkout.total.charges.iter().filter(|_| self.total.is_some()) {
            add("charge", format!("{label}: {amount}"));
        }
        // A caption can hold the total, which is no fact while that is another order's.
        if let Some(caption) =
            checkout.final_caption.as_ref().filter(|_| self.owner_steps.is_empty())
        {
            add("final click", format!("«{caption}»"));
        }
        terms
    }
}

impl Parcel {
    fn describe(&self, with_items: bool) -> String {
        let label = self.arrival.as_deref().unwrap_or(NOT_READ);
        // «Завтра» is another day after midnight.
        let day = date::parse(label, date::today()).and_then(|it| it.earliest.or(it.latest));
        let when = day.map_or_else(|| label.to_owned(), |day| format!("{label} ({day})"));
        if !with_items || self.items.is_empty() {
            return when;
        }
        let items = self.items.iter().map(|item| format!("{} x «{}»", item.quantity, item.title));
        format!("{when}: {}", items.format(", "))
    }
}
