// A flame graph page as its user meets it: by mouse, keyboard, text and pixels.
import assert from "node:assert/strict";
import { pathToFileURL } from "node:url";

const ROW = 20;
let visits = 0;

export class FlamePage {
  constructor(page) {
    this.page = page;
  }

  /** Runs `use` on the file, and fails if the page logs an error or asks for anything else. */
  static async visit(page, file, use) {
    const [path, address] = file.split("#");
    // Without the query, another address in the same file would not load it anew.
    const url = `${pathToFileURL(path).href}?${++visits}`;
    const complaints = [];
    page.on("console", (message) => message.type() === "error" && complaints.push(message.text()));
    page.on("pageerror", (error) => complaints.push(error.message));
    page.on(
      "request",
      (request) =>
        request.url().split("#")[0] !== url &&
        request.url() !== "about:blank" &&
        complaints.push(`requested ${request.url()}`),
    );
    try {
      await page.setViewportSize({ width: 1280, height: 720 });
      await page.emulateMedia({ colorScheme: "light" });
      await page.mouse.move(0, 0);
      await page.goto(address ? `${url}#${address}` : url);
      await use(new FlamePage(page), page);
    } finally {
      for (const event of ["console", "pageerror", "request"]) page.removeAllListeners(event);
    }
    assert.deepEqual(complaints, []);
  }

  async text(selector) {
    return (await this.page.innerText(selector)).replace(/\s+/g, " ").trim();
  }

  async rows(selector) {
    return this.texts(`${selector} tbody tr`);
  }

  /** Points at a row of the graph, `across` being from 0 to 1, and gives the status line. */
  async pointAt(row, across) {
    const canvas = await this.page.locator("#canvas").boundingBox();
    await this.page.mouse.move(canvas.x + canvas.width * across, canvas.y + (row + 0.5) * ROW);
    return this.text("#status");
  }

  async click(row, across) {
    await this.pointAt(row, across);
    await this.page.mouse.down();
    await this.page.mouse.up();
  }

  async press(...keys) {
    for (const key of keys) await this.page.keyboard.press(key);
    return this.text("#status");
  }

  /** Back for -1 and Forward for 1. Playwright waits in vain for a step within a page in Firefox. */
  async step(distance) {
    await this.page.evaluate(
      (steps) => new Promise((done) => (addEventListener("popstate", () => done(), { once: true }), history.go(steps))),
      distance,
    );
  }

  /** Chooses a label's value in the row of filters. */
  async filter(key, value) {
    if ((await this.page.getAttribute("#more", "aria-expanded")) === "false") await this.page.click("#more");
    await this.page.getByLabel(key, { exact: true }).selectOption(`${key}: ${value}`);
  }

  /** Drags across an element; `from` and `to` are from 0 to 1. */
  async drag(selector, from, to) {
    const { x, y, width, height } = await this.page.locator(selector).boundingBox();
    await this.page.mouse.move(x + width * from, y + height / 2);
    await this.page.mouse.down();
    await this.page.mouse.move(x + width * to, y + height / 2, { steps: 3 });
    await this.page.mouse.up();
  }

  /** The edges of the range, as its fields have them. */
  async range() {
    return this.page.$$eval("#edges input", (fields) => fields.map(({ value }) => value));
  }

  /** The text of each element. */
  async texts(selector) {
    return (await this.page.locator(selector).allInnerTexts()).map((text) => text.replace(/\s+/g, " ").trim());
  }

  async search(query) {
    await this.page.fill("#search", query);
    return this.text("#matched");
  }

  /** The colour near the lower edge of a box. */
  async colourAt(row, across) {
    return this.colourIn("#canvas", across, (row + 1) * ROW - 3);
  }

  /** A rough name for the colour of a canvas, `y` pixels from its top. */
  async colourIn(selector, across, y) {
    const [red, green, blue] = await this.page.$eval(
      selector,
      (canvas, [x, top]) => [...canvas.getContext("2d").getImageData(canvas.width * x, top, 1, 1).data],
      [across, y],
    );
    if (Math.max(red, green, blue) - Math.min(red, green, blue) < 20) return "grey";
    if (blue > green && red > green + 20 && blue > red) return "purple";
    if (green > red + 20 && green > blue + 20) return "green";
    if (red > blue && blue > green + 10) return "red";
    return blue > red ? "blue" : "warm";
  }
}
