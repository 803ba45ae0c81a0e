//! The gate's rules, through its public API, on real files and a fake clock.

mod approval;
mod attempts;
mod by_hand;
mod clock;
mod damage;
mod fixture;
mod hand_offs;
mod homes;
mod limits;
mod outcomes;
mod read_back;
mod recovery;
mod sealing;
