// Takes the pictures in docs/.

import test from "node:test";
import { checkout, copy, drawn, settled, view } from "./viewer.js";

const SIZE = { width: 1280, height: 780, scale: 1.5 };
copy("fixtures/sunlight.day");

test("the city at night", async (t) => {
  const page = await view(t, "served", [copy("fixtures/city.day")], { ...SIZE, hash: "#tick=352&player=73" });
  await page.keyboard.press("+");
  await page.fill("#pointed", "1");
  await page.locator("#pointed").blur();
  await settled(page);
  await page.screenshot({ path: checkout("docs/viewer.png") });
});

test("a what-if in the ambush", async (t) => {
  const hash = "#tick=440&tab=what-if&plot=units.11.sight";
  const page = await view(t, "served", [copy("fixtures/ambush.day")], { ...SIZE, hash });
  await page.fill("#what-if textarea", "set_time_of_day hours=12");
  await page.getByRole("button", { name: "Play beside it" }).click();
  await page.locator(".pane").nth(1).waitFor();
  await page.keyboard.press("Shift+ArrowRight");
  await drawn(page, 450);
  await page.screenshot({ path: checkout("docs/viewer-what-if.png") });
});

test("the ambush", async (t) => {
  const page = await view(t, "served", [copy("fixtures/ambush.day")], { ...SIZE, hash: "#tick=450&unit=11&seen-by=1" });
  await page.fill("#pointed", "1");
  await page.locator("#pointed").blur();
  await settled(page);
  await page.screenshot({ path: checkout("docs/viewer-units.png") });
});
