//! Prices as Ozon writes them.

use domain::{Currency, Money};

/// Reads text that is one price and nothing else: `5 679 ₽`, `8 573,50 ₽`, `91,73 BYN`.
///
/// So `23 ₽ / шт`, `+41 ₽` and `от 4 219 ₽` are not prices.
pub fn parse(text: &str) -> Option<Money> {
    let text = text.trim();
    let (amount, sign) = text.split_at(text.rfind(|c: char| c.is_ascii_digit())? + 1);
    let currency = match sign.trim() {
        "₽" | "руб" | "руб." => Currency::RUB,
        "₸" => "KZT".parse().ok()?,
        "֏" => "AMD".parse().ok()?,
        "$" => Currency::USD,
        code if is_foreign_code(code) => code.parse().ok()?,
        _ => return None,
    };
    Money::parse(amount, currency)
}

/// The currencies of Ozon's shops abroad. Any three capitals would make `1200 RPM` a price.
fn is_foreign_code(code: &str) -> bool {
    ["AMD", "AZN", "BYN", "CNY", "EUR", "GEL", "ILS", "KGS", "KZT", "USD", "UZS"].contains(&code)
}

/// A price in roubles that the page itself ties to the Ozon Card.
#[derive(Clone, Debug, PartialEq)]
pub struct CardPrice {
    pub amount: Money,
    /// The caption beside it. Without one, the page's embedded state vouches for it.
    pub label: Option<String>,
}

impl CardPrice {
    pub fn new(amount: Money, label: Option<String>) -> Option<Self> {
        (amount.currency == Currency::RUB).then_some(Self { amount, label })
    }
}

#[cfg(test)]
mod tests {

    use proptest::prelude::*;

    use super::*;

    #[test]
    fn only_a_whole_price_is_read() {
        assert_eq!(parse("91,73\u{2009}BYN").unwrap().to_string(), "91.73 BYN");
        for text in ["", "₽", "5679", "23 ₽ / шт", "+41 ₽", "от 4 219 ₽", "−77%", "1200 RPM"]
        {
            assert_eq!(parse(text), None, "{text}");
        }
    }

    proptest! {
        #[test]
        fn a_price_reads_back_with_any_space(
            thousands in 1..1000_u64,
            units in 0..1000_u64,
            kopecks in 0..100_u64,
            space in "[ \u{2009}\u{a0}\u{202f}]?",
        ) {
            let fraction = if kopecks == 0 { String::new() } else { format!(",{kopecks:02}") };
            let text = format!("{thousands}{space}{units:03}{fraction}{space}₽");
            let minor = (thousands * 1000 + units) * 100 + kopecks;
            prop_assert_eq!(parse(&text), Some(Money::new(minor, Currency::RUB)));
        }

        #[test]
        fn words_around_an_amount_make_it_no_price(word in "[а-я+−/×]{1,5}", amount in 1..999_u32) {
            prop_assert_eq!(parse(&format!("{word} {amount} ₽")), None);
            prop_assert_eq!(parse(&format!("{amount} ₽ {word}")), None);
        }
    }
}
