// Runs daystep in a folder of its own, and opens its viewer in Chromium. Whatever a test opens is
// closed after it, and a page that logs an error or asks anything of another address fails it.

import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { copyFileSync, existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, delimiter, join } from "node:path";
import { createInterface } from "node:readline";
import { after } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

/** @import { Browser, Page } from "playwright-core" */
/** @import { TestContext } from "node:test" */

/** Long enough for a debug build on a machine that is busy with other things. */
const PATIENCE_MS = 120_000;

/** @param {string} path */
export const checkout = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));

const DAYSTEP = process.env.DAYSTEP ?? checkout("target/debug/daystep");
export const folder = mkdtempSync(join(tmpdir(), "daystep-viewer-"));

/** @type {Promise<Browser> | undefined} */
let browser;

after(async () => {
  await (await browser)?.close();
  rmSync(folder, { recursive: true });
});

function launch() {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const places = ["chromium", "chromium-browser", "google-chrome"].flatMap((name) =>
    folders.map((dir) => join(dir, name)),
  );
  const executablePath = process.env.CHROMIUM ?? places.find(existsSync);
  assert(executablePath, "put chromium on PATH, or name it in CHROMIUM");
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"], timeout: PATIENCE_MS });
}

/** @param {string} name @param {string | Uint8Array} content */
export function write(name, content) {
  writeFileSync(join(folder, name), content);
  return name;
}

/** Copies a file of the checkout in under its own name. @param {string} path */
export function copy(path) {
  copyFileSync(checkout(path), join(folder, basename(path)));
  return basename(path);
}

/** Standard output of a command that must exit with `code`. @param {(string | number)[]} args */
export function daystep(args, code = 0) {
  const ran = spawnSync(DAYSTEP, args.map(String), { cwd: folder, encoding: "utf8", maxBuffer: 1 << 30 });
  assert.ifError(ran.error);
  assert.equal(ran.status, code, ran.stderr);
  return ran.stdout;
}

/** @param {string} file @param {string} path @param {number} tick */
export const inspect = (file, path, tick) => JSON.parse(daystep(["inspect", "--json", file, path, "--at", tick]));

/** The address of a server that lasts as long as the test. @param {TestContext} t @param {string[]} args */
async function serve(t, args) {
  const server = spawn(DAYSTEP, ["view", "--json", "--no-open", ...args], {
    cwd: folder,
    stdio: ["ignore", "pipe", "ignore"],
  });
  t.after(() => server.kill());
  for await (const line of createInterface(server.stdout)) return String(JSON.parse(line).url);
  assert.fail("daystep view printed no address");
}

/** @param {string[]} args @param {number} code */
function exported(args, code) {
  daystep(["view", "--html", "page.html", ...args], code);
  return pathToFileURL(join(folder, "page.html")).href;
}

export const MODES = /** @type {const} */ (["served", "offline"]);

/**
 * @param {TestContext} t @param {typeof MODES[number]} mode @param {string[]} args
 * @param {{hash?: string, exits?: number, width?: number, height?: number, scale?: number, wait?: boolean}} options
 */
export async function view(t, mode, args, options = {}) {
  const { hash = "", exits = 0, width = 1280, height = 800, scale = 1, wait = true } = options;
  const page = await (await (browser ??= launch())).newPage({ viewport: { width, height }, deviceScaleFactor: scale });
  /** @type {string[]} */
  const faults = [];
  t.after(() => page.close());
  const url = mode === "served" ? await serve(t, args) : exported(args, exits);
  t.after(() => assert.deepEqual(faults, []));
  page.setDefaultTimeout(PATIENCE_MS);
  page.on("pageerror", (error) => faults.push(String(error.stack)));
  page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
  page.on(
    "request",
    (request) => request.url().startsWith(url) || request.url().startsWith("data:") || faults.push(request.url()),
  );
  await page.goto(url + hash);
  if (wait) await settled(page);
  return page;
}

/** Waits until nothing on the page is loading. @param {Page} page */
export async function settled(page) {
  await page.waitForFunction(
    () => ![...document.querySelectorAll("[aria-busy=true]")].some((part) => part.checkVisibility()),
  );
}

/** Waits until the first pane has drawn a tick. @param {Page} page @param {number} tick */
export async function drawn(page, tick) {
  await page.waitForSelector(`.pane[data-tick="${tick}"]`);
  await settled(page);
}

/** @param {Page} page @param {number} tick */
export async function goTo(page, tick) {
  await page.fill("#tick", String(tick));
  await page.press("#tick", "Enter");
  await page.locator("#tick").blur();
  await drawn(page, tick);
}

/** @param {Page} page @param {string} selector */
export const text = (page, selector) => page.locator(selector).innerText();

/** Opens every branch of the state tree, and reads its rows. @param {Page} page */
export function openTree(page) {
  return page.getByRole("tree").evaluate((tree) => {
    const closed = () => tree.querySelector("[aria-expanded=false]");
    while (closed()) closed()?.dispatchEvent(new Event("click"));
    return [...tree.children].map((row) => ({
      path: row.getAttribute("title") ?? "",
      value: row.children[1].textContent ?? "",
      changed: row.matches(".changed"),
    }));
  });
}
