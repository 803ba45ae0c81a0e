//! The rows of the ticket list (工单). Only their words are known, so a row is found by its shape.

use browser::Node;
use serde::Serialize;

use crate::lists::pack::StatusTabs;
use crate::lists::{ListRow, RowIdentity};
use crate::pack::Pack;
use crate::page::{FieldNotes, values};

#[derive(Clone, Debug, Serialize)]
pub struct TicketRow {
    order_no: Option<String>,
    pub problem: Option<String>,
    status: Option<String>,
    pub seconds_left: Option<u32>,
    notes: FieldNotes,
    #[serde(skip)]
    identity: RowIdentity,
}

impl ListRow for TicketRow {
    const TAB: &str = "tickets";

    fn views(pack: &Pack) -> &StatusTabs {
        &pack.tickets.views
    }

    fn read_all(scope: Node<'_>, pack: &Pack) -> Option<Vec<Self>> {
        let list = &pack.tickets;
        list.landmark.is_match(&scope.text()).then_some(())?;
        let runs = scope.text_runs().filter(|(_, run)| list.heading.is_match(run));
        let headings: Vec<_> = runs.map(|(holder, _)| holder).collect();
        let read = |heading: &Node<'_>| {
            let is_more = |node: &Node<'_>| {
                headings.iter().any(|other| other != heading && node.contains(*other))
                    || is_frame(*node, pack)
            };
            // The largest box that holds nothing else. A table's rows may share theirs.
            let own = heading.ancestors().take_while(|node| !is_more(node)).last();
            let own = own.unwrap_or(*heading);
            let parts = std::iter::once(own).chain(own.following().take_while(|it| !is_more(it)));
            let runs: Vec<_> = parts.flat_map(Node::text_runs).map(|(_, run)| run).collect();
            Self::read(&runs, pack)
        };
        Some(headings.iter().map(read).collect())
    }

    fn identity(&self) -> RowIdentity {
        self.identity
    }

    fn order_no(&self) -> Option<&str> {
        self.order_no.as_deref()
    }

    fn status(&self) -> Option<&str> {
        self.status.as_deref()
    }

    fn notes(&self) -> &FieldNotes {
        &self.notes
    }
}

impl TicketRow {
    /// A ticket in a state that is not known counts as waiting.
    pub fn needs_merchant(&self, pack: &Pack) -> bool {
        let list = &pack.tickets;
        match self.status() {
            Some(status) if list.closed.matches_whole(status) => false,
            Some(status) if list.in_hand.matches_whole(status) => self.seconds_left.is_some(),
            _ => true,
        }
    }

    fn read(runs: &[String], pack: &Pack) -> Self {
        let (list, mut notes, text) = (&pack.tickets, FieldNotes::default(), runs.join(" "));
        let number = pack.formats.order_no.find(&text).map(|number| number.as_str());
        let (problem, created_at) =
            (values::captured(&list.problem, &text), values::time_in(&text));
        // An open state wins, so that no other text in the row can close a ticket.
        let status = [&list.pending, &list.in_hand, &list.closed]
            .into_iter()
            .find_map(|state| runs.iter().find(|run| state.matches_whole(run)));
        // A title can look like a countdown, and then neither is believed.
        let clocks: Vec<_> = list.countdown.find_iter(&text).map(|it| it.as_str()).collect();
        let clock = if let [only] = clocks[..] { only } else { "" };
        let identity = [number, created_at, problem].map(Option::unwrap_or_default).join(" ");
        Self {
            identity: RowIdentity::new(&identity, created_at),
            order_no: notes.required("orderNo", number),
            problem: notes.optional("problem", problem),
            status: notes.required("status", status.map(String::as_str)),
            seconds_left: notes.countdown("secondsLeft", clock),
            notes,
        }
    }
}

/// Whether it holds the list's filters, count or pager.
fn is_frame(node: Node<'_>, pack: &Pack) -> bool {
    let list = &pack.list;
    node.matches(&list.pager.root)
        || [&list.pager.root, &list.form.select]
            .iter()
            .any(|part| node.select(part).next().is_some())
        || list.count.is_match(&node.text())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn ticket(runs: &str) -> TicketRow {
        let runs: Vec<_> = runs.split('|').map(str::to_owned).collect();
        TicketRow::read(&runs, &Pack::built_in())
    }

    #[test]
    fn only_an_open_ticket_needs_the_merchant() {
        for (rest, is_needed, seconds_left) in [
            ("毛巾|剩47时24分0秒|待处理|立即处理", true, Some(170_640)),
            ("毛巾|剩余|2小时30分钟|处理中", true, Some(9_000)),
            ("毛巾|已逾期|3时2分|待处理", true, Some(0)),
            ("已完结|剩1时0分0秒|待处理", true, Some(3_600)),
            ("仅剩5分钟|剩47时24分0秒|待处理", true, None),
            ("毛巾|待平台确认", true, None),
            ("毛巾|处理中", false, None),
            ("毛巾|已完结|立即查看", false, None),
        ] {
            let row = ticket(&format!("订单号：260831-311159755120179|订单问题：|催发货|{rest}"));
            assert_eq!(row.problem.as_deref(), Some("催发货"));
            let got = (row.needs_merchant(&Pack::built_in()), row.seconds_left);
            assert_eq!(got, (is_needed, seconds_left), "{rest}");
        }
    }

    proptest! {
        #[test]
        fn a_title_never_sets_the_time(title in "[剩余已逾期0-9天小时分秒 ]{0,12}") {
            let row = ticket(&format!("260831-311159755120179|{title}|￥8.00|剩1时0分0秒|待处理"));
            prop_assert!(matches!(row.seconds_left, None | Some(3_600)));
        }
    }
}
