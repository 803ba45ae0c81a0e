//! Prices per kilogram, litre or piece, so that packs of different sizes can be compared.

use std::sync::LazyLock;

use domain::Money;
use regex::{Regex, regex};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

const MILLION: u128 = 1_000_000;

/// With one of these, the size may be that of one of several.
static MULTIPACK: LazyLock<Regex> = LazyLock::new(|| {
    let words = "packs?|pk|count|ct|pcs|pieces|case|set|bundle|bags|cans|bottles|boxes|шт|штук[аи]?|уп|упаков[а-я]*|набор";
    let counted = "bars|pods|capsules|sachets|sticks|pouches|jars|tins|пакет|капсул|саше|стик|бан[ко]|бутыл|пач[ке]";
    Regex::new(&format!(
        r"[0-9] ?[x×х*]( |[0-9]|$)|[x×х*] ?[0-9]|[0-9] [0-9]|(^|\P{{L}})({words}|each|по [0-9]+)(\P{{L}}|$)|[0-9] ?({counted})"
    ))
    .expect("a valid pattern")
});

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct UnitPrice {
    pub price: Money,
    pub unit: Unit,
    pub basis: Basis,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Unit {
    Kg,
    Litre,
    Each,
    /// Never converted: a label does not say whether it means weight or volume.
    Oz,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Basis {
    Store,
    /// Worked out from the size in the product's name.
    Name,
}

impl UnitPrice {
    /// From a store's price for a measure such as `litre`, `100g` or `100 GRM`.
    pub fn stated(price: Money, measure: &str) -> Option<Self> {
        let measure = measure.trim().to_lowercase();
        let one = if measure.starts_with(|c: char| c.is_ascii_digit()) { "" } else { "1 " };
        Self::per_size(price, &format!("{one}{measure}"), Basis::Store)
    }

    /// Only when the name holds one size and nothing suggests several packs.
    pub fn from_name(price: Money, name: &str) -> Option<Self> {
        let name = name.to_lowercase();
        // A phone's network and a year, which read like grams.
        let look_alike =
            regex!(r"(^|[\s(])([2-6]g|(19[0-9][1-9]|20(0[1-9]|[1-4][0-9])) ?г)(\P{L}|$)");
        Self::per_size(price, &name, Basis::Name)
            .filter(|_| !MULTIPACK.is_match(&name) && !look_alike.is_match(&name))
    }

    fn per_size(price: Money, text: &str, basis: Basis) -> Option<Self> {
        // A number and the word after it. The signs before it rule out `1/2 lb`, `2-3 kg` and
        // `A4 g`.
        let size = regex!(r"(?:^|[\s(])([0-9]{1,6})(?:[.,]([0-9]{1,3}))? ?(fl oz|\p{L}+)");
        let mut sizes = size.captures_iter(text).filter_map(|found| {
            let (unit, millionths) = unit_named(&found[3])?;
            let fraction = found.get(2).map_or("", |digits| digits.as_str());
            // `1,000 g` could be a thousand or one.
            let is_clear = fraction.len() < 3 || (found[0].contains('.') && fraction != "000");
            let thousandths: u128 = format!("{}{fraction:0<3}", &found[1]).parse().ok()?;
            Some((unit, thousandths * millionths / 1000, is_clear))
        });
        let (unit, size, is_clear) = sizes.next().filter(|_| sizes.next().is_none())?;
        let minor = (u128::from(price.minor) * MILLION + size / 2).checked_div(size)?;
        let price = Money::new(minor.try_into().ok()?, price.currency);
        is_clear.then_some(Self { price, unit, basis })
    }
}

/// The base unit, and how many millionths of it this one is.
fn unit_named(word: &str) -> Option<(Unit, u128)> {
    Some(match word {
        "kg" | "kgm" | "кг" => (Unit::Kg, MILLION),
        "g" | "grm" | "grams" | "г" | "гр" => (Unit::Kg, 1000),
        "lb" | "lbs" | "lbr" => (Unit::Kg, 453_592),
        "l" | "ltr" | "litre" | "litres" | "liter" | "liters" | "л" => (Unit::Litre, MILLION),
        "cl" => (Unit::Litre, 10_000),
        "ml" | "mlt" | "мл" => (Unit::Litre, 1000),
        "oz" | "onz" | "fl oz" => (Unit::Oz, MILLION),
        "each" | "шт" => (Unit::Each, MILLION),
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use domain::Currency;

    use super::*;

    const TEN: Money = Money::new(1000, Currency::USD);

    fn plain(price: Option<UnitPrice>) -> Option<(u64, Unit)> {
        price.map(|price| (price.price.minor, price.unit))
    }

    #[test]
    fn a_stated_price_is_brought_to_the_base_unit() {
        for (measure, expected) in [
            ("litre", Some((1000, Unit::Litre))),
            ("100g", Some((10_000, Unit::Kg))),
            ("100 GRM", Some((10_000, Unit::Kg))),
            ("75cl", Some((1333, Unit::Litre))),
            ("0 g", None),
            ("100sht", None),
        ] {
            assert_eq!(plain(UnitPrice::stated(TEN, measure)), expected, "{measure}");
        }
    }

    #[test]
    fn a_name_gives_a_price_only_when_its_size_is_beyond_doubt() {
        for (name, expected) in [
            ("Dark Roast - Ground / 2 lbs", (1102, Unit::Kg)),
            ("Кофе молотый, 250 г", (4000, Unit::Kg)),
            ("Кофе в капсулах, 2000 г", (500, Unit::Kg)),
            ("Молоко 0,5 л", (2000, Unit::Litre)),
            ("Milk 2.272L, 4 Pints", (440, Unit::Litre)),
            ("Cold Brew (8 fl oz)", (125, Unit::Oz)),
        ] {
            assert_eq!(plain(UnitPrice::from_name(TEN, name)), Some(expected), "{name}");
        }
        for name in [
            "Cola 6 x 330 ml",
            "Cola 330 ml x6",
            "Tea 100 g, 3-pack",
            "Чай 100 г, 2 шт",
            "Beans 1/2 lb",
            "Flour 1,000 g",
            "Сахар 1 500 г",
            "Coffee 1 kg - 250 g",
            "Joggers - L",
            "5 great mugs",
            "Чай чёрный, 100 пакетиков по 2 г",
            "Корм для кошек 85 г, 24 штуки",
            "Protein Snack, 12 bars, 60 g",
            "Pixel Pro 5G",
            "Календарь на 2027 г.",
        ] {
            assert_eq!(plain(UnitPrice::from_name(TEN, name)), None, "{name}");
        }
    }
}
