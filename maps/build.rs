//! Sets `cfg(shared)` where the real files that some tests read lie beside the repository.

fn main() {
    println!("cargo::rustc-check-cfg=cfg(shared)");
    // Cargo reruns a script every time that a path it watches is missing.
    if std::path::Path::new("../../shared/real").is_dir() {
        println!("cargo::rustc-cfg=shared");
        println!("cargo::rerun-if-changed=../../shared/real");
    } else {
        println!("cargo::rerun-if-changed=build.rs");
    }
}
