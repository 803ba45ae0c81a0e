//! A plan as the owner sees it before deciding.

use domain::{Site, Timestamp, text};
use gate::PlanView;

pub fn plan(PlanView { plan, warnings, limit, .. }: &PlanView) -> String {
    let facts = &plan.facts;
    let mut rows = vec![("state", plan.state.to_string())];
    rows.extend(facts.order_number.iter().map(|number| ("order", number.clone())));
    if let Some(settlement) = plan.settlement() {
        let (own, standing) = (settlement.order_number.iter(), &settlement.standing);
        rows.extend(own.map(|number| ("placed as", number.clone())));
        rows.extend(
            standing
                .status
                .iter()
                .map(|it| ("status", format!("{it}: it {}", standing.payment.words()))),
        );
        rows.extend(settlement.duplicates_to_cancel().into_iter().map(|it| ("DUPLICATE", it)));
    }
    for item in &facts.items {
        rows.push((
            "item",
            format!("{} x SKU {}: {}", item.shown_quantity(), item.sku, item.title),
        ));
        rows.extend(item.variant.clone().map(|variant| ("variant", variant)));
        rows.extend(item.price.map(|price| ("line price", price.to_string())));
    }
    rows.extend(facts.terms.iter().map(|term| (term.name.as_str(), term.value.clone())));
    rows.extend(limit.map(|limit| {
        ("limit", format!("{} left of {} in 24 hours", limit.remaining(), limit.per_day))
    }));
    if plan.state.is_open() {
        let left = plan.expires_at.duration_since(Timestamp::now()).as_secs().max(0);
        rows.push(("expires", format!("in {} min {} s", left / 60, left % 60)));
    }
    if plan.state.is_open() && facts.site != Site::STORE {
        rows.push((
            "picture",
            "the site's own page is beside this plan in `shopsteward panel`".to_owned(),
        ));
    }
    if !facts.owner_steps.is_empty() {
        let steps: Vec<_> = facts.owner_steps.iter().map(|step| step.words()).collect();
        rows.push((
            "YOU FINISH IT",
            format!("in the Chrome window, after the confirm: {}", steps.join("; ")),
        ));
    }
    rows.extend(warnings.iter().map(|warning| ("WARNING", warning.clone())));
    // Last and on a line of its own, where no seller's text can push it out of sight.
    let total = match facts.total {
        Some(most) if facts.is_total_a_ceiling => {
            format!("{most} at most (the site's total was not read)")
        }
        Some(total) if facts.may_cost_more => {
            format!("{total}, plus any delivery or tax at the store")
        }
        Some(total) => total.to_string(),
        None => "0 (nothing is charged)".to_owned(),
    };
    rows.push(("TOTAL", total));

    let with = if facts.site == Site::STORE {
        String::new()
    } else {
        format!(" with profile {}", plan.profile)
    };
    let heading = format!("{} {}{with}, plan {}", facts.site, facts.action, plan.token);
    let lines = rows.iter().map(|(name, value)| row(name, value));
    std::iter::once(heading).chain(lines).collect::<Vec<_>>().join("\n")
}

/// Never cut. A text of several lines stands behind a bar, so that no line can pass for a row.
fn row(name: &str, value: &str) -> String {
    let name = text::clean(name);
    if !value.contains('\n') {
        return format!("  {name:<14} {}", text::clean(value));
    }
    let lines = value.lines().map(|line| format!("    | {}", text::clean(line)));
    std::iter::once(format!("  {name}")).chain(lines).collect::<Vec<_>>().join("\n")
}
