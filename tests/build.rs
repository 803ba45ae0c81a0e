//! Tells the tests what is missing here, so that the runner shows those that need it as ignored.
//! In CI nothing is excused, and such a test fails.

fn main() {
    println!("cargo::rustc-check-cfg=cfg(without_captures, without_node)");
    let is_ci = is_set("CI");
    if !is_set("SHOPSTEWARD_CAPTURES") && !is_ci {
        println!("cargo::rustc-cfg=without_captures");
    }
    if is_set("SHOPSTEWARD_WITHOUT_NODE") && !is_ci {
        println!("cargo::rustc-cfg=without_node");
    }
}

fn is_set(variable: &str) -> bool {
    println!("cargo::rerun-if-env-changed={variable}");
    std::env::var_os(variable).is_some_and(|value| !value.is_empty())
}
