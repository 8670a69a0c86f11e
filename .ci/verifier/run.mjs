// Runs the verifier's wasm32 build: node run.mjs VERIFIER.wasm FILE…
import { readFileSync } from "node:fs";

const [module, ...paths] = process.argv.slice(2);
const { instance } = await WebAssembly.instantiate(readFileSync(module));
const { buffer, judge, memory } = instance.exports;

/** The module's buffer. Resizing it may grow the memory, so that is looked up afterwards. */
function bytes(length) {
  const address = buffer(length) >>> 0;
  return new Uint8Array(memory.buffer, address, length);
}

for (const path of paths) {
  const file = readFileSync(path);
  bytes(file.length).set(file);
  console.log(path, new TextDecoder().decode(bytes(judge())));
}
