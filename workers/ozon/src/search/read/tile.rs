//! One result of a search, as it is drawn and as its grid's embedded state gives it.

use browser::Node;
use domain::Money;
use jiff::civil::Date;
use serde_json::Value;

use crate::link::{ProductLink, Sku};
use crate::pack::Pack;
use crate::page::read::date::{self, Window};
use crate::page::read::layout::prices::Row;
use crate::page::read::layout::tiles::Title;
use crate::page::read::layout::{self, Run};
use crate::page::read::price::{self, CardPrice};
use crate::page::read::words::{self, Name, Rating};
use crate::page::read::{list_at, text_at, value_at};
use crate::page::{Document, Gaps, Picture};
use crate::search::pack;

#[derive(Clone, Debug)]
pub struct Tile {
    pub link: ProductLink,
    pub title: Option<String>,
    /// A tile's price has no label. It is often the card price, but only `card` vouches for that.
    pub displayed: Option<Money>,
    pub card: Option<CardPrice>,
    pub old: Option<Money>,
    pub rating: Option<Rating>,
    pub store_rating: Option<Rating>,
    pub reviews_count: Option<u32>,
    /// The caption of the ordinary cart button. One that names a fee has no dates.
    pub delivery: Option<(String, Window)>,
    pub stock_label: Option<String>,
    /// Every other label: promotions, brand, unit price, express delivery.
    pub badges: Vec<String>,
    pub mentions_coupon: bool,
    pub picture: Option<Picture>,
    /// All that the tile shows.
    pub text: String,
    /// What stands above the title, where the prices are.
    pub price_text: String,
    pub gaps: Gaps,
}

impl Tile {
    pub fn read(
        card: Node<'_>,
        link: ProductLink,
        state: Option<&StatedTile>,
        pack: &Pack,
        today: Date,
    ) -> Self {
        let no_state = StatedTile::default();
        let (state, mut gaps) = (state.unwrap_or(&no_state), Gaps::default());
        let (runs, marks) = (Run::under(card), &pack.search.tile);
        let mut text = Text::of(card, &runs, state, pack);

        let titles = text.title.take().into_iter().chain(state.title.clone()).map(Name);
        let title = gaps.agreed("title", titles).map(|name| name.0);

        let labels = [&text.on_picture, &text.above, &text.below];
        let labels = labels.into_iter().flatten().map(|at| &runs[*at].text).chain(&text.buttons);
        let mentions_coupon = labels.into_iter().any(|run| pack.prices.coupon.is_match(run));
        // The prices stand above the title, unless nothing there is a sum.
        let is_sum = |at: &usize| runs[*at].has_amount();
        let priced = if text.above.iter().any(is_sum) { &text.above } else { &text.below };
        let price_text = priced.iter().map(|at| runs[*at].text.as_str()).collect::<Vec<_>>();
        let rows = Row::all(&runs, 0..runs.len(), |at| priced.contains(&at), pack);
        let row = Row::choose(&rows, state.prices.get(..1).unwrap_or_default());
        let row = row.cloned().unwrap_or_default();
        let amounts = |shown: Option<(usize, Money)>, nth: usize| {
            shown.map(|(_, amount)| amount).into_iter().chain(state.prices.get(nth).copied())
        };
        let displayed = gaps.agreed("priceOzonCard.displayedAmount", amounts(row.displayed(), 0));
        let is_above_price = |old: &Money| displayed.is_some_and(|price| old.minor > price.minor);
        // A state's second price is the old one, unless the tile draws it as the regular one.
        let is_old = |old: &Money| row.card.is_none() || row.regular.is_none_or(|it| it.1 != *old);
        let old = gaps.agreed_if_any("oldPrice", amounts(row.old, 1).filter(is_old));
        gaps.miss_if(
            "oldPrice",
            old.is_none() && row.displayed().is_none() && state.prices.is_empty(),
        );
        let card_price = displayed.filter(|_| row.card_label.is_some() || state.is_card_price);
        let card_price = card_price.and_then(|it| CardPrice::new(it, row.card_label.clone()));

        let parts = |places: &[usize]| -> Vec<Label<'_>> {
            let own = places.iter().filter(|at| !row.runs.contains(at)).map(|at| &runs[*at]);
            own.flat_map(Label::all_in).collect()
        };
        let (mut above, mut below) = (parts(&text.above), parts(&text.below));
        let is_store = above.iter().chain(&below).any(|it| marks.store_rating.is_match(it.text));
        let stated = state.labels.iter().flat_map(|label| words::parts(label));
        let mut stated = stated.map(|text| Label { text, node: None }).collect();
        let scores = [&mut below, &mut above, &mut stated].map(|it| take_score(it, marks));
        let rating = gaps.agreed("rating", scores.iter().filter_map(|(rating, _)| *rating));
        gaps.miss_if("rating", is_store);
        let counts = scores.iter().filter_map(|(_, count)| *count);

        let [on_picture, above, mut below] = [parts(&text.on_picture), above, below]
            .map(|labels| labels.iter().map(|it| it.text.to_owned()).collect::<Vec<_>>());
        let mut stated: Vec<_> = state.button.iter().cloned().collect();
        let delivery = take_delivery([&mut text.buttons, &mut below, &mut stated], marks, today);
        text.buttons.retain(|caption| date::is_mentioned(caption));
        let mut badges = [on_picture, above, below, text.buttons].concat();
        badges.retain(|run| {
            !marks.discount.matches_whole(run)
                && !marks.store_rating.is_match(run)
                && !pack.prices.part_label.is_match(run)
                && price::parse(run).is_none()
        });
        let stock = badges.iter().position(|run| marks.stock.matches_whole(run));
        Self {
            link,
            title,
            displayed,
            card: gaps.expect("priceOzonCard", card_price),
            old: old.filter(is_above_price),
            rating: rating.filter(|_| !is_store),
            store_rating: rating.filter(|_| is_store),
            reviews_count: gaps.agreed("reviewsCount", counts),
            delivery: gaps.expect("delivery", delivery).inspect(|(_, window)| {
                gaps.miss_if("delivery.earliest", *window == Window::default());
            }),
            stock_label: stock.map(|index| badges.remove(index)),
            badges,
            mentions_coupon,
            picture: gaps.expect("media", Picture::all_in(card, &marks.image).next()),
            text: words::quote(card),
            price_text: price_text.join(" · "),
            gaps,
        }
    }

    /// Takes the prices of the row that a repair chose.
    pub fn take_price(&mut self, row: &Row, runs: &[Run<'_>]) {
        let texts: Vec<_> = runs[row.runs.clone()].iter().map(|it| it.text.as_str()).collect();
        self.card = row.labelled_card().map(|(_, price)| price);
        self.displayed = row.displayed().map(|(_, amount)| amount);
        self.old = row.old.map(|(_, amount)| amount);
        self.price_text = texts.join(" · ");
        self.badges.retain(|badge| !texts.contains(&badge.as_str()));
        self.gaps.missing.retain(|name| !name.starts_with("priceOzonCard") && *name != "oldPrice");
        self.gaps.expect("priceOzonCard", self.card.as_ref());
    }
}

/// A tile's runs, by where they stand. So nothing in a title or a badge is taken for a fact.
#[derive(Default)]
struct Text {
    on_picture: Vec<usize>,
    above: Vec<usize>,
    title: Option<String>,
    below: Vec<usize>,
    buttons: Vec<String>,
}

impl Text {
    fn of(card: Node<'_>, runs: &[Run<'_>], state: &StatedTile, pack: &Pack) -> Self {
        let unlinked = || {
            let stated = Name(state.title.clone()?);
            let at = runs.iter().position(|run| Name(run.text.clone()) == stated)?;
            Some(Title { runs: at..at + 1, text: runs[at].text.clone() })
        };
        let title = Title::among(runs, 0..runs.len(), pack).map(|(_, it)| it).or_else(unlinked);
        let (mut text, marks) = (Self::default(), &pack.search.tile);
        let title_runs = title.as_ref().map_or(runs.len()..runs.len(), |it| it.runs.clone());
        for (at, run) in runs.iter().enumerate().filter(|(at, _)| !title_runs.contains(at)) {
            let button = run.node.closest(&marks.button).filter(|it| card.contains(*it));
            // A link or a button that holds the title too is the tile itself.
            let control = button.or_else(|| Some(run.link()?.0));
            let control = control.map(|it| (it, layout::span(runs, it, at)));
            match control.filter(|(_, span)| !span.contains(&title_runs.start)) {
                Some((it, _)) if it.select(&marks.picture).next().is_some() => {
                    text.on_picture.push(at);
                }
                Some((_, span)) if button.is_some() => {
                    text.buttons.extend((at == span.start).then(|| Run::prose(&runs[span])));
                }
                _ if at < title_runs.start => text.above.push(at),
                _ => text.below.push(at),
            }
        }
        Self { title: title.map(|it| it.text), ..text }
    }
}

/// One thing that a tile says. A state's labels have no node.
#[derive(Clone, Copy)]
struct Label<'r> {
    text: &'r str,
    node: Option<Node<'r>>,
}

impl<'r> Label<'r> {
    fn all_in(run: &'r Run<'r>) -> impl Iterator<Item = Self> {
        words::parts(&run.text).into_iter().map(|text| Self { text, node: Some(run.node) })
    }

    /// Whether an icon is drawn just before it, as the star is before a rating.
    fn follows_icon(self) -> bool {
        let Some(node) = self.node else { return true };
        let icons = node.parent().into_iter().flat_map(Node::descendants);
        let before = icons.take_while(|it| *it <= node).chain(node.children());
        let drawn = before.filter(|it| {
            it.tag() == "svg" || *it != node && !it.contains(node) && !it.text().is_empty()
        });
        drawn.last().is_some_and(|it| it.tag() == "svg")
    }
}

/// Takes out the rating and the count. A bare number is neither: an option's chip looks the same.
fn take_score(labels: &mut Vec<Label<'_>>, pack: &pack::Tile) -> (Option<Rating>, Option<u32>) {
    let text = |at: usize| labels.get(at).map_or("", |label| label.text);
    let count = |at| words::count_in(&pack.reviews_count, text(at));
    let is_worded = |at| count(at).is_some() && words::count(text(at)).is_none();
    let is_rating = |&at: &usize| {
        let is_chip = |at| Rating::drawn(text(at)).is_some() || words::count(text(at)).is_some();
        let follows_chip = at.checked_sub(1).is_some_and(is_chip);
        let is_named = is_worded(at + 1) || pack.store_rating.is_match(text(at + 1));
        Rating::drawn(text(at)).is_some()
            && Rating::drawn(text(at + 1)).is_none()
            && (labels[at].follows_icon() || is_named && !follows_chip)
    };
    let place = (0..labels.len()).find(is_rating);
    let after = place.map(|at| at + 1).filter(|at| count(*at).is_some());
    let count_place = after.or_else(|| words::only((0..labels.len()).filter(|at| is_worded(*at))));
    let rating = match place {
        Some(at) => Rating::drawn(text(at)),
        None => count_place.and_then(|at| filled_stars(labels[at].node?)),
    };
    let reviews = count_place.and_then(count);
    let taken = |at: usize| [place, count_place].contains(&Some(at));
    *labels = labels.iter().enumerate().filter(|(at, _)| !taken(*at)).map(|(_, it)| *it).collect();
    (rating, reviews)
}

/// An older tile draws its rating only as the filled share of five stars, beside the count.
fn filled_stars(count: Node<'_>) -> Option<Rating> {
    let row = count.ancestors().take_while(|it| it.text() == count.text()).last()?;
    let shares = row.descendants().filter(|it| it.children().next().is_none()).filter_map(|bar| {
        let width = bar.attr("style")?.strip_prefix("width:")?.trim_matches([' ', ';']);
        width.strip_suffix('%')?.parse::<f64>().ok().filter(|_| bar.text().is_empty())
    });
    Rating::parse(&(words::only(shares)? / 20.0).to_string())
}

/// Takes out the ordinary date, from the first list that has one. A date with a fee is express,
/// unless it is the later one. Where it is the only one, it is given as words alone.
fn take_delivery(
    mut lists: [&mut Vec<String>; 3],
    pack: &pack::Tile,
    today: Date,
) -> Option<(String, Window)> {
    let is_date = |label: &str| date::is_mentioned(label) && !pack.not_delivery.is_match(label);
    for labels in &mut lists {
        for at in (0..labels.len()).rev() {
            // The fee and its date can be two runs, or share one with the ordinary date.
            let has_fee = at > 0
                && pack.express_fee.matches_whole(&labels[at - 1])
                && !date::is_mentioned(&labels[at - 1]);
            let fee = pack.express_fee.find(&labels[at]).map_or(labels[at].len(), |it| it.start());
            let ordinary = labels[at][..fee].trim_matches([' ', '•', '·']).to_owned();
            if !has_fee && is_date(&ordinary) {
                let day = |label: &str| date::parse(label, today)?.latest;
                let is_later = |label: &String| {
                    pack.express_fee.is_match(label)
                        && day(&ordinary).is_some_and(|own| day(label) > Some(own))
                };
                let later = labels.iter().position(is_later).filter(|later| *later != at);
                let taken = labels.remove(later.unwrap_or(at));
                let label = if later.is_some() { taken } else { ordinary };
                let window = date::parse(&label, today).unwrap_or_default();
                return Some((label, window));
            }
        }
    }
    let mut paid =
        lists.into_iter().filter_map(|it| Some((it.iter().rposition(|it| is_date(it))?, it)));
    paid.next().map(|(at, labels)| (labels.remove(at), Window::default()))
}

/// What a grid's embedded state says about its tiles.
pub(super) struct StatedTiles {
    tiles: Vec<(Sku, StatedTile)>,
    /// False where several states of unknown names hold tiles, so that some are shelves.
    are_results: bool,
}

#[derive(Default)]
pub struct StatedTile {
    pub link: String,
    pub title: Option<String>,
    /// The price, then any old price.
    pub prices: Vec<Money>,
    pub is_card_price: bool,
    /// The labels below the title: the rating and the number of reviews.
    pub labels: Vec<String>,
    /// The cart button's caption, which is the delivery date.
    pub button: Option<String>,
}

impl StatedTiles {
    pub fn read(document: &Document<'_>) -> Self {
        let pack = &document.pack.search.tile_state;
        let named = document.pack.search.grid_widgets.iter().flat_map(|it| document.states(it));
        let mut states: Vec<_> = named.collect();
        let is_named = !states.is_empty();
        if !is_named {
            states.extend(document.states_with(pack.parts.trim_start_matches('/')));
        }
        let items = states.iter().flat_map(|state| list_at(state, &pack.items));
        let tiles = items.map(|item| StatedTile::read(item, pack));
        let tiles = tiles.filter_map(|tile| Some((ProductLink::sku_in(&tile.link)?, tile)));
        Self { tiles: tiles.collect(), are_results: is_named || states.len() == 1 }
    }

    pub fn of(&self, sku: &Sku) -> Option<&StatedTile> {
        self.tiles.iter().find(|(other, _)| other == sku).map(|(_, tile)| tile)
    }

    pub fn results(&self) -> impl Iterator<Item = &StatedTile> {
        self.tiles.iter().filter(|_| self.are_results).map(|(_, tile)| tile)
    }
}

impl StatedTile {
    fn read(item: &Value, pack: &pack::TileState) -> Self {
        let first_text = |value, at: &[String]| at.iter().find_map(|at| text_at(value, at));
        let link = text_at(item, &pack.link).unwrap_or_default();
        let mut tile = Self { link, button: text_at(item, &pack.button), ..Self::default() };
        for wrapper in list_at(item, &pack.parts) {
            let part = value_at(wrapper, &pack.wrapped_part).unwrap_or(wrapper);
            if text_at(wrapper, &pack.part_id).as_ref() == Some(&pack.title_id) {
                tile.title = first_text(part, &pack.title);
            } else if tile.title.is_some() {
                let labels = pack.labels.iter().flat_map(|at| list_at(part, at));
                tile.labels.extend(labels.filter_map(|label| first_text(label, &pack.label_text)));
            }
            let prices = list_at(part, &pack.prices);
            if tile.prices.is_empty() && !prices.is_empty() {
                let amount = |price| price::parse(&text_at(price, &pack.price_text)?);
                tile.prices = prices.iter().map_while(amount).collect();
                tile.is_card_price =
                    text_at(part, &pack.price_style).as_ref() == Some(&pack.card_style);
            }
        }
        tile
    }
}
