//! The address of one page of a feed. It is always under the product's own, whatever a link says.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use url::{Url, form_urlencoded};

use super::Request;
use crate::pack::{FeedPlace, Pack};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Address {
    /// Empty for the product's card.
    page: String,
    query: BTreeMap<String, String>,
}

impl Address {
    pub fn own_page(request: &Request, place: &FeedPlace, pack: &Pack) -> Self {
        Self::parse(&place.page).asking_for(request, pack)
    }

    pub fn card(request: &Request, place: &FeedPlace, pack: &Pack) -> Self {
        Self::parse(&place.on_card).asking_for(request, pack)
    }

    pub fn is_card(&self) -> bool {
        self.page.is_empty()
    }

    pub fn with(mut self, key: &str, value: &str) -> Self {
        self.query.insert(key.to_owned(), value.to_owned());
        self
    }

    /// The link's query over ours: the site's next-page link forgets the scope.
    pub fn following(&self, link: &str, fragment_keys: &[String]) -> Self {
        let mut next = self.clone();
        next.query.extend(Self::parse(link).query);
        next.query.retain(|key, _| !fragment_keys.contains(key));
        next
    }

    pub fn numbered_next(&self, key: &str) -> Self {
        let number: u32 = self.query.get(key).and_then(|it| it.parse().ok()).unwrap_or(1);
        self.clone().with(key, &number.saturating_add(1).to_string())
    }

    pub fn under(&self, product: &Url) -> Url {
        let mut url = product.clone();
        url.set_path(&format!("{}{}", product.path(), self.page));
        if !self.query.is_empty() {
            url.query_pairs_mut().extend_pairs(&self.query);
        }
        url
    }

    fn parse(text: &str) -> Self {
        let text = text.split('#').next().unwrap_or_default();
        let (page, query) = text.split_once('?').unwrap_or((text, ""));
        let query = form_urlencoded::parse(query.as_bytes()).into_owned().collect();
        Self { page: page.to_owned(), query }
    }

    fn asking_for(mut self, request: &Request, pack: &Pack) -> Self {
        let Some(choice) = request.choice else { return self };
        let reviews = &pack.feeds.reviews;
        for (key, option) in [
            (&reviews.scope.key, choice.scope.option(pack)),
            (&reviews.sort.key, choice.sort.option(pack)),
        ] {
            self.query.extend(option.value.clone().map(|value| (key.clone(), value)));
        }
        self
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_link_gives_only_its_query() {
        let product = "https://www.ozon.ru/product/tea-1/".parse().unwrap();
        let link = "https://example.com/cart?page=2&key=a%26b&part=list#top";
        let next = Address::parse("reviews/?mode=1&page=1").following(link, &["part".into()]);
        assert_eq!(
            next.under(&product).as_str(),
            "https://www.ozon.ru/product/tea-1/reviews/?key=a%26b&mode=1&page=2"
        );
    }
}
