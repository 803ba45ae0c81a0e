//! Whether an address as the owner typed it names the one that a checkout shows.
//!
//! The owner may leave out whole parts, such as the town or the flat. Whatever they give must be
//! there, and the street, the house and the building must be given whole.

/// Each kind of street, by its spellings. People move these words, or leave them out.
const KINDS: [&[&str]; 11] = [
    &["ул", "улица"],
    &["пр", "пр-т", "пр-кт", "просп", "проспект"],
    &["пер", "переулок"],
    &["ш", "шоссе"],
    &["б-р", "бул", "бульвар"],
    &["наб", "набережная"],
    &["пл", "площадь"],
    &["пр-д", "проезд"],
    &["мкр", "мкрн", "микрорайон"],
    &["туп", "тупик"],
    &["ал", "аллея"],
];
/// What tells buildings of one number apart.
const BUILDINGS: [&[&str]; 3] =
    [&["к", "корп", "корпус"], &["с", "стр", "строение"], &["лит", "литер", "литера"]];
/// What lies within a building.
const DETAILS: [&[&str]; 5] =
    [&["кв", "квартира"], &["оф", "офис"], &["под", "подъезд"], &["эт", "этаж"], &["домофон"]];
const POSTCODE_DIGITS: usize = 6;

#[derive(Clone, Copy, PartialEq)]
enum Role {
    /// A town or a street, which may have its house with it.
    Name,
    House,
    Building,
    Detail,
}

struct Address {
    /// The words between its commas, each in one spelling.
    parts: Vec<Vec<String>>,
    kinds: Vec<&'static str>,
}

pub(super) fn names(typed: &str, shown: &str) -> bool {
    let (typed, shown) = (Address::of(typed), Address::of(shown));
    let mut rest = typed.parts.concat();
    // Where in `rest` the part before stood, if the owner gave it.
    let (mut after, mut has_house) = (None, false);
    for part in &shown.parts {
        let is_at = |at: &usize| rest[*at..].starts_with(part);
        let (role, anywhere) = (role(part), (0..rest.len()).find(is_at));
        let found = match role {
            Role::Name => anywhere,
            Role::House | Role::Building => after.filter(is_at),
            Role::Detail => anywhere.filter(|_| has_house),
        };
        if let Some(at) = found {
            rest.drain(at..at + part.len());
            has_house |= has_house_number(part);
        } else if role == Role::Building && after.is_some() {
            return false;
        }
        after = found;
    }
    let is_same_kind =
        shown.kinds.is_empty() || typed.kinds.iter().all(|it| shown.kinds.contains(it));
    rest.is_empty() && has_house && is_same_kind
}

pub(super) fn has_street_and_house(typed: &str) -> bool {
    let parts = Address::of(typed).parts;
    let places = || parts.iter().filter(|part| matches!(role(part), Role::Name | Role::House));
    places().any(|part| role(part) == Role::Name)
        && places().any(|part| part.iter().any(|it| is_number(it)))
}

impl Address {
    fn of(text: &str) -> Self {
        // A pickup point's number is not a part of its address.
        let text = text
            .split_once('№')
            .filter(|(_, it)| it.matches('-').count() > 1)
            .map_or(text, |it| it.0);
        let (mut parts, mut kinds) = (Vec::new(), Vec::new());
        for between in text.to_lowercase().replace('ё', "е").split([',', ':', '•']) {
            let (all, mut part) = (words(between), Vec::<String>::new());
            for (at, word) in all.iter().enumerate() {
                let follows_number = part.last().is_some_and(|it| is_number(it));
                let next = all.get(at + 1);
                // After a number, a letter is the house's own.
                let is_letter = follows_number && word.chars().count() == 1;
                let is_filler = match word.as_str() {
                    "д" | "дом" => next.is_some_and(|it| is_number(it)),
                    "г" | "город" => !is_letter && all.len() > 1,
                    _ => {
                        word.len() == POSTCODE_DIGITS && word.bytes().all(|it| it.is_ascii_digit())
                    }
                };
                let marker = spelling(&BUILDINGS, word).or_else(|| spelling(&DETAILS, word));
                if let Some(kind) = spelling(&KINDS, word).filter(|_| !is_letter) {
                    kinds.push(kind);
                } else if let Some(marker) = marker.filter(|_| follows_number || part.is_empty()) {
                    parts.push(std::mem::replace(&mut part, vec![marker.to_owned()]));
                } else if !is_filler {
                    part.push(word.clone());
                }
            }
            parts.push(part);
        }
        parts.retain(|part| !part.is_empty());
        Self { parts, kinds }
    }
}

/// «д.7к2» is «д», «7», «к» and «2», but «7/2» is one number.
fn words(text: &str) -> Vec<String> {
    let mut words = Vec::new();
    for run in text.split(|c: char| !c.is_alphanumeric() && c != '/' && c != '-') {
        if spelling(&KINDS, run).is_some() {
            words.push(run.to_owned());
            continue;
        }
        let letters: Vec<char> = run.chars().collect();
        let pieces = letters.chunk_by(|one, next| one.is_alphabetic() == next.is_alphabetic());
        let pieces =
            pieces.map(|piece| String::from_iter(piece).trim_matches(['-', '/']).to_owned());
        words.extend(pieces.filter(|piece| !piece.is_empty()));
    }
    words
}

fn spelling(table: &[&[&'static str]], word: &str) -> Option<&'static str> {
    table.iter().find(|spellings| spellings.contains(&word)).map(|spellings| spellings[0])
}

fn role(part: &[String]) -> Role {
    let is_short = |word: &String| is_number(word) || word.chars().count() == 1;
    if spelling(&DETAILS, &part[0]).is_some() {
        Role::Detail
    } else if !part[1..].iter().all(is_short) {
        Role::Name
    } else if is_number(&part[0]) {
        Role::House
    } else if is_short(&part[0]) || spelling(&BUILDINGS, &part[0]).is_some() {
        Role::Building
    } else {
        Role::Name
    }
}

/// «Мира 7а» has one, and «8 Марта» has not.
fn has_house_number(part: &[String]) -> bool {
    part.iter()
        .rev()
        .find(|word| is_number(word) || word.chars().count() > 1)
        .is_some_and(|it| is_number(it))
}

fn is_number(word: &str) -> bool {
    word.starts_with(|c: char| c.is_ascii_digit())
}
