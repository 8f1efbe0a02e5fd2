// A flame graph page as its user meets it: by mouse, keyboard, text and pixels.
import assert from "node:assert/strict";
import { pathToFileURL } from "node:url";

const ROW = 20;

export class FlamePage {
  constructor(page) {
    this.page = page;
  }

  /** Runs `use` on the file, and fails if the page logs an error or asks for anything else. */
  static async visit(page, file, use) {
    const url = pathToFileURL(file).href;
    const complaints = [];
    page.on("console", (message) => message.type() === "error" && complaints.push(message.text()));
    page.on("pageerror", (error) => complaints.push(error.message));
    page.on(
      "request",
      (request) =>
        request.url() !== url &&
        request.url() !== "about:blank" &&
        complaints.push(`requested ${request.url()}`),
    );
    try {
      await page.setViewportSize({ width: 1280, height: 720 });
      await page.emulateMedia({ colorScheme: "light" });
      await page.mouse.move(0, 0);
      await page.goto(url);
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
    const texts = await this.page.locator(`${selector} tbody tr`).allInnerTexts();
    return texts.map((text) => text.replace(/\s+/g, " ").trim());
  }

  /** Points at a row of the graph, `across` being from 0 to 1, and gives the status line. */
  async pointAt(row, across) {
    const canvas = await this.page.locator("canvas").boundingBox();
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

  async search(query) {
    await this.page.fill("#search", query);
    return this.text("#matched");
  }

  /** A rough name for the colour near the lower edge of a box. */
  async colourAt(row, across) {
    const [red, green, blue] = await this.page.$eval(
      "canvas",
      (canvas, [x, y]) => [...canvas.getContext("2d").getImageData(canvas.width * x, y, 1, 1).data],
      [across, (row + 1) * ROW - 3],
    );
    if (Math.max(red, green, blue) - Math.min(red, green, blue) < 20) return "grey";
    if (blue > green && red > green + 20 && blue > red) return "purple";
    if (green > red + 20 && green > blue + 20) return "green";
    return blue > red ? "blue" : "warm";
  }
}
