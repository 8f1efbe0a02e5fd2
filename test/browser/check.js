// One browser and one tab for all the checks, since starting them takes longer than any check does.
import { test } from "node:test";
import { launchChromium, launchFirefox } from "./browsers.js";
import { FlamePage } from "./flame_page.js";

const isFirefox = process.argv[2] === "firefox";
export const browser = await (isFirefox ? launchFirefox() : launchChromium());
const tab = await browser.newPage();
tab.setDefaultTimeout(120_000);

const wanted = process.argv[3] && new RegExp(process.argv[3]);

/** `file` may have an address after it. */
export function checkInBoth(name, file, use) {
  return !wanted || wanted.test(name) ? test(name, () => FlamePage.visit(tab, file, use)) : undefined;
}

/** Firefox is slower to drive, and lacks some of the controls, so most checks are Chromium's alone. */
export function check(name, file, use) {
  return isFirefox ? undefined : checkInBoth(name, file, use);
}
