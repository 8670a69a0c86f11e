// Puts the WebAssembly module and the licences in dist/. It builds the module, unless DAYSTEP_WASM
// names one that is built already.

import { execFileSync } from "node:child_process";
import { copyFileSync, mkdirSync, rmSync } from "node:fs";

const TARGET = "wasm32-unknown-unknown";

/** @returns {string} */
function build() {
  const flags = ["--release", "--locked", "--package=daystep-c", `--target=${TARGET}`, "--target-dir=../../target"];
  execFileSync("cargo", ["build", ...flags], { stdio: "inherit" });
  return `../../target/${TARGET}/release/daystep_c.wasm`;
}

const module = process.env.DAYSTEP_WASM ?? build();
rmSync("dist", { recursive: true, force: true });
mkdirSync("dist");
copyFileSync(module, "dist/daystep.wasm");
for (const licence of ["LICENSE-APACHE", "LICENSE-MIT"]) copyFileSync(`../../${licence}`, `dist/${licence}`);
