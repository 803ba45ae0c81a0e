//! The whole program, with one more marketplace.

mod kiosk;

fn main() -> std::process::ExitCode {
    let mut workers = shopsteward::workers();
    workers.push(kiosk::toolset());
    shopsteward::main(workers)
}
