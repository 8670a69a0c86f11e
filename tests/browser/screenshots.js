// Takes the pictures in docs/.

import test from "node:test";
import { checkout, copy, settled, view } from "./viewer.js";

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

test("the ambush", async (t) => {
  const page = await view(t, "served", [copy("fixtures/ambush.day")], { ...SIZE, hash: "#tick=450&unit=11" });
  await page.selectOption(".sides", "1");
  await page.fill("#pointed", "1");
  await page.locator("#pointed").blur();
  await settled(page);
  await page.screenshot({ path: checkout("docs/viewer-units.png") });
});
