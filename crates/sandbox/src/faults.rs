//! The faults that `POST /faults` switches on.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use axum::Json;
use axum::body::Bytes;
use axum::extract::State;
use axum::http::StatusCode;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Faults {
    /// Holds the reply to the final click, after the order is booked.
    pub checkout_reply_delay_ms: u64,
    /// Holds every page of every site.
    pub page_delay_ms: u64,
    /// Books the order, then breaks the connection after the first byte of the reply.
    pub checkout_drop_reply: bool,
    /// This many more final requests are booked, and their connections closed before any byte.
    pub checkout_lose_replies: u32,
    /// The final click waits for another request first, whose connection Chrome then uses again.
    pub checkout_asks_first: bool,
    /// Each final request books this many more orders of the same goods.
    pub checkout_extra_orders: u8,
    /// The extra orders are booked this long after the first.
    pub checkout_extra_orders_delay_ms: u64,
    /// Answers the final click with an error notice and books nothing.
    pub checkout_refuse: bool,
    /// Books the order this long after the final click was received.
    pub checkout_booking_delay_ms: u64,
    /// Puts an item that nobody asked for into the parcel.
    pub checkout_extra_item: bool,
    /// Starts every checkout with the usual payment and address, whatever was chosen before.
    pub checkout_forgets_choices: bool,
    /// The checkout's quantity field does nothing.
    pub quantity_ignores_enter: bool,
    /// Replaces the final button's caption.
    pub checkout_caption: Option<String>,
    pub entry_orders: EntryOrders,
    pub payment_step: PaymentStep,
    /// Blocks the renderer between the final click and its request.
    pub click_lag_ms: u64,
    /// Hides an order from the account's pages for this long after it is booked.
    pub order_list_lag_ms: u64,
    /// Leaves Ozon's buttons without handlers for this long.
    pub hydration_delay_ms: u64,
    /// Leaves the search grid empty for this long.
    pub grid_delay_ms: u64,
    /// Answers a change to the cart or to a list with a notice, and changes nothing.
    pub save_refuse: bool,
    pub feed_fault: FeedFault,
    /// Keeps a new selection out of the index until it is switched off.
    pub list_index_lag: bool,
    /// Drops every filter but the price from a search's address, without a word.
    pub search_ignores_filters: bool,
    pub ozon_block: OzonBlock,
    /// Holds every Ozon page until it is switched off.
    pub ozon_hang: bool,
    pub ozon_layout: OzonLayout,
    pub drift: Option<Drift>,
}

/// Generic changes to every Ozon page, which `ozon/assets/drift.js` makes.
#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Drift {
    seed: u64,
    changes: Vec<Change>,
    /// How much of a page each change hits. Left out, the seed decides.
    percent: Option<u8>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Change {
    WidgetsRenamed,
    StateMissing,
    StateReshaped,
    RolesDropped,
    CaptionsExtended,
    TextsSplit,
    TextsJoined,
    LinesAdded,
    LinksToButtons,
    DecoyAmounts,
}

/// How the pages of reviews and questions misbehave.
#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FeedFault {
    #[default]
    None,
    ScopeIgnored,
    PageRepeats,
    NoOwnPage,
}

/// Makes Buy now and the cart's button place the order, and names the sign of it in the page.
#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum EntryOrders {
    #[default]
    None,
    Captioned,
    SmallPrint,
    PaymentShown,
    Redirected,
    Disguised,
}

/// What stands between the final click and a paid order.
#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PaymentStep {
    #[default]
    None,
    /// Meanwhile the order is listed as awaiting payment.
    Bank,
    /// Meanwhile the order is not listed.
    Passcode,
}

/// The page that Ozon shows in place of the one asked for.
#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum OzonBlock {
    #[default]
    None,
    ChallengeClears,
    Challenge,
    AccessLimited,
    Captcha,
}

/// How Ozon draws products and results.
#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum OzonLayout {
    #[default]
    Usual,
    Redesigned,
    /// The redesign, with its prices moved once more.
    Rearranged,
}

#[derive(Clone)]
pub struct SharedFaults(Arc<Mutex<Faults>>);

impl Default for SharedFaults {
    fn default() -> Self {
        // The real site is reported to hydrate late on every page, so this is on from the start.
        Self(Arc::new(Mutex::new(Faults { hydration_delay_ms: 150, ..Faults::default() })))
    }
}

impl SharedFaults {
    pub fn now(&self) -> Faults {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// The faults for one final request, which uses up one of the replies to be lost.
    pub fn for_final_request(&self) -> Faults {
        let mut faults = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let before = faults.clone();
        faults.checkout_lose_replies = before.checkout_lose_replies.saturating_sub(1);
        before
    }

    pub async fn delay_page(&self) {
        tokio::time::sleep(Duration::from_millis(self.now().page_delay_ms)).await;
    }

    fn merge(&self, changes: &[u8]) -> serde_json::Result<Faults> {
        let changes: Map<String, Value> = serde_json::from_slice(changes)?;
        let mut faults = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let mut merged: Map<String, Value> =
            serde_json::from_value(serde_json::to_value(&*faults)?)?;
        merged.extend(changes);
        *faults = serde_json::from_value(merged.into())?;
        Ok(faults.clone())
    }
}

/// Changes the named faults and keeps the rest. Any content type is read as JSON, as `curl -d` sends none.
pub async fn update(
    State(faults): State<SharedFaults>,
    body: Bytes,
) -> Result<Json<Faults>, (StatusCode, String)> {
    faults.merge(&body).map(Json).map_err(|error| (StatusCode::BAD_REQUEST, error.to_string()))
}
