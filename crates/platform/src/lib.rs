//! Everything that differs between Linux, macOS and Windows.

mod clock;
pub mod desktop;
pub mod files;
mod home;
pub mod pipes;
pub mod process;
pub mod register;
pub mod socket;
pub mod stored;
#[cfg(windows)]
mod windows;

pub use clock::Moment;
pub use home::{HOME_VARIABLE, Home};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum System {
    /// And any other Unix.
    Linux,
    Mac,
    Windows,
}

impl System {
    pub const CURRENT: Self = if cfg!(windows) {
        Self::Windows
    } else if cfg!(target_os = "macos") {
        Self::Mac
    } else {
        Self::Linux
    };
}

/// Bytes from the system's random source.
pub fn random<const N: usize>() -> domain::Result<[u8; N]> {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes).map_err(domain::Failure::internal)?;
    Ok(bytes)
}
