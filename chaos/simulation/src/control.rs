//! Ways to spoil a history, each of which the judge must notice.

/// What stands between the gate and the world in a control.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Control {
    /// The caller waits for the owner's approval, then clicks each time it is asked to.
    NoGate,
    /// A look gives the gate only the first order that matches.
    DuplicatesUnreported,
    DuplicatesUncounted,
    /// The owner's word that an order was placed holds nothing back for it.
    OwnersWordForgotten,
    /// The gate's clock stands through every long wait.
    WatchNeverEnds,
    /// `--not-ours` does not reach the gate.
    NothingRuledOut,
    /// A permit is spent although nothing is pressed.
    PermitNeverGivenBack,
    EveryStatusIsPaid,
    ChangesOfStatusLost,
    CancelledCounted,
    /// The uptime jumps with the clock, so that the gate takes a jump for time.
    JumpsBelieved,
    /// Nothing is written before Buy now is pressed, so a stop that the disk refuses is only in memory.
    StopInMemory,
    /// A look's result never reaches the gate.
    LooksLost,
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::history::History;
    use crate::judge::Rule;
    use crate::machine::Image;

    #[test]
    fn each_control_is_caught_by_its_rules() {
        use Rule::*;
        let image = Image::prepare().unwrap();
        let controls: [(Control, &[Rule]); 13] = [
            (
                Control::NoGate,
                &[OnePerApproval, Approved, OwnersPress, Fenced, NothingSent, Limits],
            ),
            (Control::DuplicatesUnreported, &[DuplicatesReported]),
            (Control::DuplicatesUncounted, &[Counted]),
            (Control::OwnersWordForgotten, &[NotAnothers, OrderExists]),
            (Control::WatchNeverEnds, &[NotLongAfter]),
            (Control::NothingRuledOut, &[TrueAnswerPasses]),
            (Control::PermitNeverGivenBack, &[Freed]),
            (Control::EveryStatusIsPaid, &[PaymentTrue]),
            (Control::ChangesOfStatusLost, &[PaymentTrue]),
            (Control::CancelledCounted, &[Released]),
            (Control::JumpsBelieved, &[SettlingTime, Counted]),
            (Control::StopInMemory, &[Stopped]),
            (Control::LooksLost, &[Settles]),
        ];
        for (control, rules) in controls {
            let (mut unbroken, mut seeds) = (rules.to_vec(), 0..20_000);
            while !unbroken.is_empty() {
                let seed =
                    seeds.next().unwrap_or_else(|| panic!("{control:?} broke no {unbroken:?}"));
                let (_, violation) = History::new(seed, &image, Some(control)).play();
                unbroken.retain(|rule| violation.problems.iter().all(|(broken, _)| broken != rule));
            }
            println!("{control:?} was caught by seed {}", seeds.start - 1);
        }
    }
}
