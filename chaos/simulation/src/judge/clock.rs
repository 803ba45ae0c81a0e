//! What was done to the machine's clock, and how much of it no program could have noticed.

#[derive(Default)]
pub struct ClockRecord {
    /// Then the gate's waits and windows may be longer than it means them to be.
    pub was_set_back: bool,
    /// In seconds, by all jumps forward.
    pub skipped: i64,
    /// Seconds skipped across a restart of the system, which leaves no uptime to hold the clock against.
    pub untraceable: i64,
    /// Seconds skipped since the gate last wrote the time down.
    unread: i64,
    is_unread_since_reboot: bool,
}

impl ClockRecord {
    pub fn note_jump(&mut self, seconds: i64) {
        self.skipped += seconds.max(0);
        if seconds < 0 {
            self.was_set_back = true;
        } else if self.is_unread_since_reboot {
            self.untraceable += seconds;
        } else {
            self.unread += seconds;
        }
    }

    pub fn note_reading(&mut self) {
        (self.unread, self.is_unread_since_reboot) = (0, false);
    }

    pub fn note_reboot(&mut self) {
        self.untraceable += std::mem::take(&mut self.unread);
        self.is_unread_since_reboot = true;
    }
}
