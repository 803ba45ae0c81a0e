//! What a query holds: the words to search for, a budget stated in passing, and Latin model names and
//! brands, which the site matches only loosely.

use std::sync::LazyLock;

use domain::{Currency, Money, text};
use regex::{Captures, Regex, regex};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use super::PriceRange;

const MAX_CHARACTERS: usize = 300;
/// Without a currency, a smaller number is an age, a size or a count.
const LEAST_BARE_RUB: u64 = 100;
/// Without a currency, a smaller number is money only where no word follows that could be its unit.
const LIKELY_MONEY_RUB: u64 = 1000;
static BUDGET: LazyLock<Regex> = LazyLock::new(|| {
    let amount = |name| {
        let number = r"[0-9]{1,3}(?:[ .][0-9]{3})+|[0-9]+(?:[.,][0-9]{1,2})?";
        format!(r"(?<{name}>{number})(?<{name}_thousands> ?(?:тыс(?:яч[аиу]?)?\b\.?|[кk]\b))?")
    };
    let (from, to, roubles) = (amount("from"), amount("to"), r" ?(?:₽|(?:р|руб|рубл\w+|rub)\b\.?)");
    let money_word = r"не дороже|(?:с )?бюджет(?:ом)?:?(?: до)?|(?:по цене|цен(?:а|ой)) до";
    let lead = format!("(?:(?<money_word>{money_word})|до|максимум)");
    Regex::new(&format!(r"(?i)\b(?:от {from}(?:{roubles})? )?{lead} ?{to}(?<roubles>{roubles})?"))
        .expect("the pattern is valid")
});
/// Matches the text after a number if it begins with a unit of measure.
static UNIT: LazyLock<Regex> = LazyLock::new(|| {
    let short = "[мксд]?м[23²³]?|кв|[мк]?г|гр|т|м?л|к?вт|к?ва|[мкг]?гц|[мгт]б|м?ач?|ч|мин|сек|лет|\
                 шт|об|лм|к?па|дб|бар|атм|ккал|бте|нит|евро|[mck]?m2?|k?g|m?l|k?w|v|[mkg]?hz|\
                 [mgt]b|m?ah|dpi|rpm|btu|lm|pa|fps|mbps|usd|eur";
    let stems = "метр|санти|милли|кило|квадрат|грамм|тонн|литр|ватт|вольт|ампер|герц|час|минут|\
                 год|месяц|дн[ея]|штук|оборот|люмен|дюйм|градус|детал|элемент|лист|страниц|\
                 человек|персон|размер|мбит|затяж|доллар|юан|тенге";
    Regex::new(&format!(r#"(?i)^ ?(?:[%°$€"×*/]|(?:{short})\b|[вс]$|{stems})"#))
        .expect("the pattern is valid")
});

#[derive(Debug, PartialEq)]
pub struct Phrase {
    pub words: String,
    pub budget: PriceRange,
}

impl Phrase {
    pub fn of(query: &str) -> Self {
        let request = regex!(r"(?i)^(найди|найти|подбери|покажи|ищу)(те)?( мне)?[ ,:]+");
        let query = text::clean(query);
        let query = request.replace(&query, "");
        let stated = BUDGET.captures_iter(&query).find_map(|found| {
            let (before, after) = query.split_at(found.get(0)?.start());
            let after = &after[found[0].len()..];
            let words = format!("{} {after}", before.trim_end_matches([' ', ',']));
            Some((words, budget(&found, after)?))
        });
        let (words, budget) = stated.unwrap_or_else(|| (query.to_string(), PriceRange::default()));
        let words: String = text::clean(&words).replace(" ,", ",");
        let words: String = words.chars().take(MAX_CHARACTERS).collect();
        Self { words: words.trim_matches([' ', ',']).to_owned(), budget }
    }
}

fn budget(found: &Captures<'_>, after: &str) -> Option<PriceRange> {
    let amount = |name: &str, in_thousands: bool| {
        let number = &found.name(name)?.as_str();
        let is_grouped = number.split('.').nth(1).is_some_and(|group| group.len() >= 3);
        let number = if is_grouped { number.replace('.', "") } else { (*number).to_owned() };
        let minor = Money::parse(&number, Currency::RUB)?.minor;
        // «6500К» is a lamp's colour.
        let is_plain = !in_thousands || minor < LIKELY_MONEY_RUB * 100;
        is_plain.then(|| Money::new(if in_thousands { minor * 1000 } else { minor }, Currency::RUB))
    };
    let in_thousands = found.name("to_thousands").is_some();
    let max = amount("to", in_thousands).filter(|max| max.minor > 0)?;
    let is_cut_short = after.starts_with(char::is_alphanumeric);
    let ends_clause = regex!(r"(?i)^(?:$|[,.;!?)](?: |$)| (?:для|на|без)\b)").is_match(after);
    let is_money = found.name("roubles").is_some()
        || !(is_cut_short || UNIT.is_match(after))
            && (found.name("money_word").is_some()
                || max.minor >= LIKELY_MONEY_RUB * 100
                || max.minor >= LEAST_BARE_RUB * 100 && ends_clause);
    // In «от 20 до 30 тысяч» both are thousands.
    let shared = amount("from", in_thousands).filter(|min| min.minor <= max.minor);
    let own = || amount("from", found.name("from_thousands").is_some());
    let min = shared.filter(|_| in_thousands).or_else(own);
    is_money.then_some(PriceRange { min, max: Some(max) })
}

/// What a result's own text must hold.
#[derive(Debug, Default)]
pub struct Names {
    /// Each of these.
    terms: Vec<String>,
    /// One of these, if there are any.
    brands: Vec<String>,
}

impl Names {
    /// A bare number counts only right after a name, as in «iPhone 15».
    pub fn new(words: &str, brands: &[String]) -> Self {
        let (mut terms, mut name_end) = (Vec::new(), None);
        let no_name = regex!("(?i)^(?:and|for|of|the|with|[0-9]+(?:x[0-9]+)+)$");
        for found in regex!(r"[\p{Latin}0-9]+(?:[-&'][\p{Latin}0-9]+)*").find_iter(words) {
            let term = found.as_str();
            let is_measure = is_measure(words.split_at(found.start()));
            let has_letter = term.contains(char::is_alphabetic);
            let follows_name = name_end.is_some_and(|end| &words[end..found.start()] == " ");
            if !is_measure && !no_name.is_match(term) && (has_letter || follows_name) {
                terms.push(term.to_owned());
                name_end = has_letter.then_some(found.end());
            }
        }
        // A result of a Cyrillic brand need not spell it as the filter does.
        let is_latin = |brand: &String| !brand.contains(|c| matches!(c, '\u{400}'..='\u{4ff}'));
        let brands = if brands.iter().all(is_latin) { brands.to_vec() } else { Vec::new() };
        Self { terms, brands }
    }

    pub fn is_empty(&self) -> bool {
        self.terms.is_empty() && self.brands.is_empty()
    }

    /// The first name that the text lacks.
    pub fn lacking(&self, text: &str) -> Option<&str> {
        let shown = pieces(text);
        let is_shown = |name: &String| holds(&shown, &pieces(name).concat());
        let brand = self.brands.first().filter(|_| !self.brands.iter().any(is_shown));
        self.terms.iter().find(|term| !is_shown(term)).or(brand).map(String::as_str)
    }
}

/// «128gb», and both halves of «128 gb» and «1 кг»: a title spells those in other ways.
fn is_measure((before, from_term): (&str, &str)) -> bool {
    let after_number =
        from_term.trim_start_matches(|c: char| c.is_ascii_digit() || ".,".contains(c));
    if after_number.len() < from_term.len() {
        return UNIT.is_match(after_number);
    }
    let number = before.trim_end().rsplit(' ').next().unwrap_or_default();
    number.parse::<u32>().is_ok() && UNIT.is_match(from_term)
}

/// Whether some pieces in a row spell the name. So «CT 8403» is «ct8403», but «A55» is not «a5».
fn holds(pieces: &[String], name: &str) -> bool {
    (0..pieces.len()).any(|start| {
        let mut rest = Some(name);
        pieces[start..].iter().any(|piece| {
            rest = rest.and_then(|rest| rest.strip_prefix(piece.as_str()));
            rest == Some("")
        })
    })
}

/// Runs of letters and of digits, without accents or case. A capital inside a word starts a run.
fn pieces(text: &str) -> Vec<String> {
    let (mut pieces, mut last) = (Vec::<String>::new(), ' ');
    for c in text.nfd().filter(|c| !is_combining_mark(*c)) {
        let continues = last.is_alphanumeric()
            && last.is_numeric() == c.is_numeric()
            && !(last.is_lowercase() && c.is_uppercase());
        last = c;
        if c.is_alphanumeric() {
            let letters = c.to_lowercase().map(as_latin);
            match pieces.last_mut() {
                Some(piece) if continues => piece.extend(letters),
                _ => pieces.push(letters.collect()),
            }
        }
    }
    pieces
}

/// Sellers type model codes with whichever keyboard layout is on.
fn as_latin(letter: char) -> char {
    let mut twins = "авекмнорстх".chars().zip("abekmhopctx".chars());
    twins.find(|(cyrillic, _)| *cyrillic == letter).map_or(letter, |(_, latin)| latin)
}

#[cfg(test)]
mod tests {

    use proptest::prelude::*;

    use super::*;

    #[test]
    fn a_budget_leaves_the_words() {
        for (query, words, min, max) in [
            ("мобильные кондиционеры до 30000 руб", "мобильные кондиционеры", None, 30_000),
            ("Найди мне чайник не дороже 1 500 ₽, белый", "чайник, белый", None, 1500),
            ("ноутбук до 50к для учёбы", "ноутбук для учёбы", None, 50_000),
            ("кофе, бюджет 1,5 тыс. руб.", "кофе", None, 1500),
            ("ручка с бюджетом до 90", "ручка", None, 90),
            ("пылесос максимум 30.000р тихий", "пылесос тихий", None, 30_000),
            ("кофе до 700", "кофе", None, 700),
            ("диван до 40000 угловой", "диван угловой", None, 40_000),
            ("кондиционер до 20 м2 до 25 000", "кондиционер до 20 м2", None, 25_000),
            ("телефон от 20 до 30 тысяч", "телефон", Some(20_000), 30_000),
            ("телефон от 500 руб до 3k", "телефон", Some(500), 3000),
        ] {
            let roubles = |amount: u64| Money::new(amount * 100, Currency::RUB);
            let budget = PriceRange { min: min.map(roubles), max: Some(roubles(max)) };
            assert_eq!(Phrase::of(query), Phrase { words: words.into(), budget }, "{query}");
        }
    }

    #[test]
    fn a_measure_is_no_budget() {
        for query in [
            "кондиционер до 20 м2",
            "кондиционер до 20 м²",
            "обогреватель до 2000 Вт",
            "обогреватель до 2000Вт",
            "весы до 150 кг",
            "стабилизатор до 220 В",
            "пауэрбанк до 20 000 мАч",
            "лампа до 6500К",
            "пазл до 1000 деталей",
            "коляска от 0 до 3",
            "игрушки до 3 лет",
            "термометр до 300 °C",
            "наушники не дороже 100$",
            "кимоно дзюдо 1500",
            "чай до 0 руб",
        ] {
            let unchanged = Phrase { words: query.into(), budget: PriceRange::default() };
            assert_eq!(Phrase::of(query), unchanged);
        }
    }

    proptest! {
        #[test]
        fn any_query_gives_a_short_phrase(query in "(до |от |бюджет |[0-9]{1,20}|[ .,кя]|тыс){0,150}") {
            prop_assert!(Phrase::of(&query).words.chars().count() <= MAX_CHARACTERS);
        }
    }

    #[test]
    fn a_title_must_spell_the_model() {
        for (query, title, lacking) in [
            ("iphone 15", "Apple Смартфон iPhone 15 SIM+eSIM", None),
            ("iphone 15", "Apple Смартфон iPhone 14 128 ГБ", Some("15")),
            ("iphone 15", "Apple Смартфон 15 Plus", Some("iphone")),
            ("redmi a5", "Смартфон Redmi A55", Some("a5")),
            ("redmi a5", "Смартфон Redmi А5", None),
            ("кондиционер centek CT-8403", "Кондиционер CENTEK CT8403", None),
            ("air pods", "Наушники AirPods Pro", None),
            ("loreal шампунь", "L'Oréal Шампунь", None),
            ("usb-кабель 2 м", "Кабель USB, 200 см", None),
            ("redmi 128gb", "Redmi 4/128 ГБ", None),
            ("redmi 128 gb", "Redmi 4/128 ГБ", None),
            ("lavazza 0,5 кг", "Кофе Lavazza 500 г", None),
            ("коврик 45x70", "Коврик 70 на 45", None),
            ("кофе 3 в 1", "Напиток", None),
            ("H&M", "Кружка H&M", None),
        ] {
            assert_eq!(Names::new(query, &[]).lacking(title), lacking, "{query}: {title}");
        }
    }

    #[test]
    fn one_latin_brand_is_enough() {
        let names = |brands: [&str; 2]| Names::new("чайник", &brands.map(String::from));
        assert_eq!(names(["Bosch", "De'Longhi"]).lacking("Чайник DeLonghi"), None);
        assert_eq!(names(["Bosch", "Tefal"]).lacking("Чайник Boschetti"), Some("Bosch"));
        assert_eq!(names(["Bosch", "Родник"]).lacking("Чайник"), None);
    }
}
