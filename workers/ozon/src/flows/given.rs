//! From a tool's product argument to the product's page.

use browser::{Bounds, Page, Snapshot, Waited};
use domain::{ProfileId, Result};
use tool::Context;
use url::Url;

use super::{Visit, profile};
use crate::codes::INVALID_URL;
use crate::link::{self, Given, ProductLink};
use crate::read::block::Block;
use crate::read::product::Product;
use crate::read::{Document, date};
use crate::settings::OzonSettings;

const SHARE_TAB: &str = "share";

/// What every tool that takes a product calls first, before [`Visit::run`].
///
/// Bad text is refused without a profile or a browser. Only a share link opens a page.
pub async fn product_link(
    context: &Context,
    profile: Option<&ProfileId>,
    text: &str,
) -> Result<ProductLink> {
    if let Given::Product(link) = Given::parse(text, &OzonSettings::of(&context.settings).origin)? {
        return Ok(link);
    }
    let (id, text) = (profile::choose(&context.profiles, profile.cloned())?, text.to_owned());
    Visit::run(context, &id, move |visit| async move { visit.product_link(&text).await }).await
}

impl Visit {
    /// As [`product_link`], inside an operation.
    pub async fn product_link(&self, text: &str) -> Result<ProductLink> {
        let share_link = match Given::parse(text, self.origin())? {
            Given::Product(link) => return Ok(link),
            Given::ShareLink(url) => url,
        };
        self.context.report("Following the share link");
        let page = self.browser.page(SHARE_TAB).await?;
        let origin = self.origin().clone();
        let bounds = page.keep_within(move |url| link::is_ozons_own(url, &origin)).await?;
        let landing = async {
            page.goto(&share_link).await?;
            self.landing(&page, &bounds).await
        };
        let link = match (landing.await, bounds.stopped()) {
            (_, Some(url)) => Err(foreign(url)),
            // After a robot check the tab stays, for the owner.
            (landing, None) => landing?,
        };
        self.browser.close_page(SHARE_TAB).await?;
        link.map_err(|place| {
            INVALID_URL.because(format!(
                "This share link leads to {place}, so it was not used. Give the product's own \
                 link or its SKU."
            ))
        })
    }

    /// The product that the tab comes to, or else where it ends up.
    async fn landing(&self, page: &Page, bounds: &Bounds) -> Result<Result<ProductLink, String>> {
        let is_foreign =
            |url: &Url| url.scheme().starts_with("http") && !link::is_on_site(url, self.origin());
        let has_landed = |snapshot: &Snapshot| {
            let document = Document::new(snapshot, &self.pack);
            let is_answered = match Block::on(&document) {
                Some(block) => block == Block::Refusal,
                None => document.has_widgets() || snapshot.http_status >= 400,
            };
            let has_moved = link::share_code(&snapshot.url).is_none();
            let has_left = bounds.stopped().is_some() || is_foreign(&snapshot.url);
            (has_left || has_moved || is_answered).then_some(())
        };
        let (Waited::Found((), snapshot) | Waited::GaveUp(snapshot)) =
            page.wait_for(self.patience(), has_landed).await?;
        if let Some(url) = bounds.stopped().or(Some(&snapshot.url).filter(|url| is_foreign(url))) {
            return Ok(Err(foreign(url)));
        }
        if let Some(link) = ProductLink::in_page(snapshot.url.as_str(), self.origin()) {
            return Ok(Ok(link));
        }
        // A sold-out product can land on a search, whose notice names it.
        let named = |document: &Document<'_>| {
            let sku = Product::read(document, date::today()).ok().and_then(|it| it.sku);
            document.has_widgets().then_some(sku)
        };
        let quiet_time = self.pack.page.quiet_time();
        Ok(match self.wait(page, quiet_time, named).await? {
            Waited::Found(Some(sku), _) => Ok(ProductLink::of(sku, self.origin())),
            _ => Err("no product".into()),
        })
    }
}

fn foreign(url: &Url) -> String {
    format!("{}, which is not Ozon's Russian shop", url.origin().ascii_serialization())
}
