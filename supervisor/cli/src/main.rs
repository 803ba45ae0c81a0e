//! The `shopsteward` program.

fn main() -> std::process::ExitCode {
    shopsteward::main(shopsteward::workers())
}
