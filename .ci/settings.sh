# What every job starts with.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

export CARGO_TARGET_DIR=$PWD/target CARGO_INCREMENTAL=0 INSTA_UPDATE=no

# The oldest Rust that the libraries promise. It also fixes the form of rustdoc's JSON.
minimum=$(grep -m1 '^rust-version = ' Cargo.toml | cut -d'"' -f2)
toolchain=${XDG_CACHE_HOME:-$HOME/.cache}/daystep/rust-$minimum
foreign_targets=(aarch64-unknown-linux-gnu wasm32-unknown-unknown)

# The release binary that the `install` job leaves.
export DAYSTEP=${DAYSTEP:-$CARGO_TARGET_DIR/installed/bin/daystep}

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# Shows a command, and runs it.
step() {
    echo "+ $*" >&2
    "$@"
}

fail() {
    echo "error: $*" >&2
    exit 1
}

minimum_cargo() {
    [[ -x $toolchain/bin/cargo ]] || fail "Rust $minimum is missing: run .ci/run setup"
    RUSTC=$toolchain/bin/rustc RUSTDOC=$toolchain/bin/rustdoc \
        CARGO_TARGET_DIR=$CARGO_TARGET_DIR/minimum "$toolchain/bin/cargo" "$@"
}

need_release_binary() {
    [[ -x $DAYSTEP ]] || fail "$DAYSTEP is missing: run .ci/run install, or set DAYSTEP"
}
