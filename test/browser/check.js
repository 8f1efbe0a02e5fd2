// One browser and one tab for all the checks, since starting them takes longer than any check does.
import { test } from "node:test";
import { launchChromium } from "./chromium.js";
import { FlamePage } from "./flame_page.js";

export const browser = await launchChromium();
const tab = await browser.newPage();
tab.setDefaultTimeout(120_000);

export const check = (name, file, use) => test(name, () => FlamePage.visit(tab, file, use));
