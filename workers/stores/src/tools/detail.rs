//! `basket_get_product_detail`.

use domain::Result;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use tool::{Effect, Levers, Tool};

use super::row::{Amount, Meta, Row};
use crate::Context;
use crate::directory::Directory;
use crate::id::Key;
use crate::product::Offer;
use crate::store::Store;

const MAX_VARIANTS: usize = 20;

pub fn tool() -> Tool {
    let description =
        "Reads one product afresh. Each variant has its own id, which is what a cart takes.";
    Tool::new("basket_get_product_detail", Effect::ReadsSite, description, run)
        .with_levers(Levers { frame: &["source"], ..super::row::LEVERS })
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Input {
    id: String,
    /// Default: description, stock
    include: Option<Vec<Section>>,
}

#[derive(Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Section {
    Description,
    Reviews,
    Specs,
    Stock,
    Delivery,
    Variants,
}

impl std::fmt::Display for Section {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(f)
    }
}

#[derive(Serialize, JsonSchema)]
struct Output {
    #[serde(flatten)]
    row: Row,
    /// Those that were asked for. One that the store does not give is null.
    #[serde(flatten)]
    sections: Map<String, Value>,
    coverage: Gaps,
    #[serde(rename = "_meta")]
    meta: Meta,
}

#[derive(Serialize, JsonSchema)]
struct Gaps {
    missing: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    variants_not_shown: Option<usize>,
}

#[derive(Serialize)]
struct VariantRow<'a> {
    id: String,
    title: Option<&'a str>,
    price: Option<Amount>,
    #[serde(skip_serializing_if = "Option::is_none")]
    sku: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    available: Option<bool>,
}

async fn run(context: Context, input: Input) -> Result<Output> {
    let directory = Directory::load(&context)?;
    let (store, key) = directory.product(&input.id)?;
    let offer = store.offer(&context, key).await?;
    let include = input.include.unwrap_or_else(|| vec![Section::Description, Section::Stock]);
    let sections: Map<_, _> = include
        .iter()
        .map(|section| (section.to_string(), content(*section, store, &offer)))
        .collect();
    let empty = sections.iter().filter(|(_, value)| value.is_null()).map(|(name, _)| name.clone());
    let missing = offer
        .variant
        .price
        .is_none()
        .then(|| "price".to_owned())
        .into_iter()
        .chain(empty)
        .collect();
    let variants_not_shown = Some(offer.product.variants.len().saturating_sub(MAX_VARIANTS))
        .filter(|count| *count > 0 && sections.contains_key("variants"));
    Ok(Output {
        row: Row::new(store, &offer),
        sections,
        coverage: Gaps { missing, variants_not_shown },
        meta: Meta::of([(store, &offer)].into_iter()),
    })
}

fn content(section: Section, store: &Store, Offer { product, variant }: &Offer) -> Value {
    match section {
        Section::Description => json!(product.description),
        // No store's interface gives their text.
        Section::Reviews => Value::Null,
        Section::Specs => json!(Some(&variant.specs).filter(|specs| !specs.is_empty())),
        Section::Stock => {
            json!(variant.available.map(|is| if is { "in_stock" } else { "out_of_stock" }))
        }
        Section::Delivery => json!(product.delivery),
        // There each is a product of its own, which only the marketplace's tools list.
        Section::Variants if store.catalogue().is_some() => Value::Null,
        Section::Variants => {
            let mut variants: Vec<_> = product.variants.iter().collect();
            variants.sort_by_key(|variant| variant.available == Some(false));
            let rows = variants.into_iter().take(MAX_VARIANTS).map(|variant| VariantRow {
                id: Key { product: product.id.clone(), variant: variant.id.clone() }
                    .id_in(&store.slug()),
                title: variant.title.as_deref(),
                price: variant.price.map(Amount::from),
                sku: variant.sku.as_deref(),
                available: variant.available,
            });
            json!(rows.collect::<Vec<_>>())
        }
    }
}
