//! Playing a history: who acts next.

use crate::history::History;
use crate::judge::Judge;
use crate::shop::{DAY, HOUR, MINUTE};
use crate::summary::{Summary, Violation};

impl History {
    /// The violation has no problems if every rule held.
    pub fn play(mut self) -> (Summary, Violation) {
        self.buy(None);
        for _ in 0..self.conditions.events {
            self.next_event();
        }
        self.calm_down();
        self.summary.add_books(&self.judge, &self.shop);
        let mut history = self.log.unwrap_or_default();
        if !history.is_empty() {
            history.extend(self.shop.orders.iter().map(|it| {
                let (at, listed_at) = (it.placed_at, it.listed_at);
                format!("{at:>7} s  {} by {:?}, listed at {listed_at} s", it.number, it.maker)
            }));
        }
        (self.summary, Violation { seed: self.seed, problems: self.judge.broken, history })
    }

    /// `None` when the event had nothing to act on, was refused or was cut short.
    fn next_event(&mut self) -> Option<()> {
        while !self.confirms.is_empty() && self.rng.u8(..10) < 8 {
            self.advance_a_confirm();
        }
        match self.rng.u8(..100) {
            0..20 => self.buy(None),
            20..25 => self.pick_plan(Judge::may_be_open).and_then(|plan| self.hurry(plan)),
            25..34 => {
                self.pick_plan(Judge::is_worth_retrying).and_then(|plan| self.start_confirm(plan))
            }
            34..44 => self.pick_plan(Judge::was_cleared).and_then(|plan| self.look(plan)),
            44..58 => self.resolve(),
            58..60 => self.correct(),
            60..64 => self.finish_a_plan(),
            64..66 => self.reject(),
            66..71 => {
                self.buy_by_hand();
                Some(())
            }
            71..74 => self.buy_by_hand_much_later(),
            74..80 => self.change_an_order(),
            80..83 => self.resume(),
            83..85 => self.status(),
            _ => self.disturb_time(),
        }
    }

    fn disturb_time(&mut self) -> Option<()> {
        let most = [MINUTE, 12 * MINUTE, 40 * MINUTE, 2 * DAY, 8 * DAY][self.rng.usize(..5)];
        let seconds = self.rng.i64(most / 2..most);
        let has_jumped = match self.rng.u8(..4) {
            0 => self.jump(-seconds),
            1 | 2 => self.jump(seconds),
            _ => None,
        };
        if has_jumped.is_none() {
            self.pass(seconds.min(DAY + DAY / 4));
        }
        (seconds > HOUR && self.rng.bool()).then(|| self.inspect())?
    }
}
