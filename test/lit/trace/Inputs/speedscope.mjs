// speedscope.mjs TRACE SCREENSHOT: opens a trace in speedscope, and prints what speedscope made of it.
import { readFileSync } from "node:fs";
import { launchChromium } from "../../../browser/browsers.js";

const [trace, screenshot] = process.argv.slice(2);
const browser = await launchChromium();
try {
  const page = await browser.newPage({ viewport: { width: 1200, height: 400 } });
  page.setDefaultTimeout(120_000);
  /** @type {string[]} */
  const complaints = [];
  page.on("pageerror", (error) => complaints.push(error.message));
  page.on("dialog", (dialog) => (complaints.push(dialog.message()), dialog.dismiss()));
  page.on("console", (message) => {
    // Events that do not nest get a warning. The software renderer has its own, about its speed.
    const isComplaint = ["error", "warning"].includes(message.type()) && !/WebGL|GL Driver/.test(message.text());
    if (isComplaint) complaints.push(message.text());
  });

  await page.goto(new URL("../../../node_modules/speedscope/dist/release/index.html", import.meta.url).href);
  await page.setInputFiles("input[type=file]", trace);
  await page.getByText("Time Order").waitFor();
  await page.evaluate(() => new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn))));
  await page.screenshot({ path: screenshot });

  // Its export holds the calls as it understood them, in full precision.
  const [download] = await Promise.all([page.waitForEvent("download"), page.getByText("Export").click()]);
  const { shared, profiles } = JSON.parse(readFileSync(await download.path(), "utf8"));
  for (const { name, events } of profiles) {
    console.log(`profile: ${name}`);
    /** @type {Map<string, number>} */
    const totals = new Map();
    for (const { type, frame, at } of events) {
      const { name: called } = shared.frames[frame];
      totals.set(called, (totals.get(called) ?? 0) + (type === "O" ? -at : at));
    }
    for (const [called, microseconds] of totals) console.log(`total_ns=${Math.round(microseconds * 1000)} ${called}`);
  }
  console.log(`${complaints.length} complaints`, ...complaints);
} finally {
  await browser.close();
}
