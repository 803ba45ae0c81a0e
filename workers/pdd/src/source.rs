//! Where a shop's records come from. Every tool asks [`source`], and knows no page.

use domain::{ProfileId, Result};
use profiles::Profile;
use schemars::JsonSchema;
use serde::Serialize;

use crate::after_sales::{self, AfterSale, AfterSaleKey};
use crate::lists::{self, Batch, Bookmark, ListRow, Query};
use crate::orders::{self, Order, OrderRow};
use crate::overview::deadline::ToDo;
use crate::page::Visit;
use crate::shops::{self, Shop};
use crate::{Context, overview};

/// The one place that chooses.
pub fn source<'a>(context: &'a Context, profile: &'a Profile) -> Source<'a> {
    Source::Browser(context, &profile.id)
}

/// Each method is one operation, and one that reads also says which shop answered.
#[derive(Clone, Copy)]
pub enum Source<'a> {
    /// The pages that the profile's Chrome shows.
    Browser(&'a Context, &'a ProfileId),
}

#[derive(Clone, Copy, Debug, Default, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum SourceKind {
    #[default]
    Browser,
}

impl SourceKind {
    /// A reply about many shops names one source, which is the first shop's.
    pub fn of_first(context: &Context, profiles: &[Profile]) -> Self {
        profiles.first().map(|profile| source(context, profile).kind()).unwrap_or_default()
    }
}

impl Source<'_> {
    pub fn kind(self) -> SourceKind {
        match self {
            Self::Browser(..) => SourceKind::Browser,
        }
    }

    pub async fn check_session(self) -> Result<Shop> {
        self.visit(|visit| async move { shops::flow::check(&visit).await }).await
    }

    pub async fn open_login(self) -> Result<()> {
        self.visit(|visit| async move { shops::flow::open_login(&visit).await }).await
    }

    pub async fn rebind(self) -> Result<Shop> {
        self.visit(shops::flow::rebind).await
    }

    /// Takes as many operations as the shop's lists need.
    pub async fn to_do(self) -> Result<ToDo> {
        let Self::Browser(context, profile) = self;
        overview::flow::to_do(context, profile).await
    }

    pub async fn list<Row: ListRow>(
        self,
        query: Query,
        from: Option<Bookmark>,
    ) -> Result<(Shop, Batch<Row>)> {
        self.visit(|visit| async move { lists::flow::list(&visit, Row::TAB, &query, from).await })
            .await
    }

    /// A batch that a failure ends half-way still has its rows.
    pub async fn list_until_stopped<Row: ListRow>(
        self,
        query: Query,
        from: Option<Bookmark>,
    ) -> Result<(Shop, Batch<Row>)> {
        self.visit(|visit| async move {
            lists::flow::list_until_stopped(&visit, Row::TAB, &query, from).await
        })
        .await
    }

    pub async fn order(self, order_no: String) -> Result<(Shop, Order)> {
        self.visit(|visit| async move { orders::flow::order(&visit, &order_no).await }).await
    }

    pub async fn find_order(self, order_no: String) -> Result<(Shop, Option<OrderRow>)> {
        self.visit(|visit| orders::flow::find(visit, order_no)).await
    }

    pub async fn after_sale(self, key: AfterSaleKey) -> Result<(Shop, AfterSale)> {
        self.visit(|visit| async move { after_sales::flow::after_sale(&visit, &key).await }).await
    }

    async fn visit<T, Work>(self, work: impl FnOnce(Visit) -> Work + Send + 'static) -> Result<T>
    where
        T: Send + 'static,
        Work: Future<Output = Result<T>> + Send + 'static,
    {
        let Self::Browser(context, profile) = self;
        Visit::run(context, profile, work).await
    }
}
