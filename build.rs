//! Sets `cfg(shared)` if ../shared lies beside the checkout. Without it, the tests that read real
//! files from there are reported as ignored.

fn main() {
    println!("cargo::rustc-check-cfg=cfg(shared)");
    let has_shared = std::path::Path::new("../shared/real").is_dir();
    // Cargo would rebuild every time for a path that is absent.
    println!("cargo::rerun-if-changed={}", if has_shared { "../shared/real" } else { "build.rs" });
    if has_shared {
        println!("cargo::rustc-cfg=shared");
    }
}
