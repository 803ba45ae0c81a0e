//! Typing a quantity into a checkout that Buy now has opened.

use browser::Node;
use browser::codes::FORBIDDEN_ACTION;

use super::Stop;
use super::steps::Flow;
use crate::read::checkout::{self, Contents};
use crate::read::{notice, words};

impl Flow<'_> {
    /// A field that does nothing is one that we do not know. Any other quantity that comes of it
    /// is judged with the parcels.
    pub async fn set_quantity(&mut self, title: &str, wanted: u32) -> Result<(), Stop> {
        let (pack, count) = (&self.visit.pack.checkout, self.goods_count());
        let (before, held) = self.open_parcel(0, &[title]).await?;
        let pop_up = checkout::pop_up(&self.document(), &pack.parcel.details_widget, &before);
        let holds_a_count = |it: &Node<'_>| {
            it.tag() == "input" && it.attr("value").and_then(words::count).is_some()
        };
        let fields = pop_up.into_iter().flat_map(Node::descendants).filter(holds_a_count);
        let Some(field) =
            words::only(fields.filter_map(|it| pack.parcel.quantity_field.vouch_for(it)))
        else {
            self.reopen().await?;
            return Err(not_set("The checkout has no field for the quantity"));
        };
        match self.page.fill_and_enter(self.guarded("quantity", field)?, &wanted.to_string()).await
        {
            Err(refusal) if refusal.is(&FORBIDDEN_ACTION) => {
                self.reopen().await?;
                return Err(Stop::unrecognised("quantity", refusal.message));
            }
            typed => typed?,
        }
        self.glance_at(|checkout| checkout.goods_count() == Some(wanted)).await?;
        let said = notice::since(&before, &self.snapshot, &pack.notice);
        self.reopen().await?;
        self.glance_at(|checkout| checkout.goods_count().is_some() || count.is_none()).await?;
        if self.goods_count() != count {
            return Ok(());
        }
        // The summary may count lines, not pieces.
        let pieces = |it: &Contents| it.lines.iter().map(|line| line.quantity).collect::<Vec<_>>();
        let parcels = self.parcels(&[title]).await?.unwrap_or_default();
        if parcels
            .first()
            .is_some_and(|now| pieces(now) != pieces(&held) || pieces(now) == [Some(wanted)])
        {
            return Ok(());
        }
        Err(match said {
            Some(notice) => Stop::incomplete("quantity", format!("Ozon says: «{notice}».")),
            None => not_set("The checkout did not take the quantity that was typed"),
        })
    }
}

fn not_set(why: &str) -> Stop {
    Stop::unrecognised("quantity", format!("{why}; ozon_cart_add and fromCart set one."))
}
