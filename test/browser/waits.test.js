// The table of waits and the wake-ups. lit/cli/Inputs/make_waits.py has the numbers.
import assert from "node:assert/strict";
import { check, checkInBoth } from "./check.js";

/** Each arrow as its share of the width, and the rows of `rows` in which it starts and ends. */
async function arrowsIn(page, holder, rows) {
  const describe = (plot, selector) => {
    const tops = [...document.querySelectorAll(selector)].map((row) => row.getBoundingClientRect().top);
    const { left, width } = plot.getBoundingClientRect();
    return [...plot.querySelectorAll(".wake-up")].map((arrow) => {
      const box = arrow.getBoundingClientRect();
      const ends = [box.top, box.bottom].map((y) => tops.findLastIndex((top) => top <= y));
      if (arrow.classList.contains("upwards")) ends.reverse();
      return `${((box.left + box.width / 2 - left) / width).toFixed(2)} ${ends.join(" to ")}`;
    });
  };
  return (await page.$eval(holder, describe, rows)).sort();
}

await checkInBoth("a click on a wait leaves its samples, and another all", "waits.html", async (flame, page) => {
  const waits = { "db.cpp:42": "70.00ms", sleep: "35.00ms", "tcp 127.0.0.1": "120.00ms", "<b>a": "10.00ms" };
  for (const [text, waited] of Object.entries(waits)) {
    await page.click(`#waits button >> text=${text}`);
    assert.equal(await flame.pointAt(0, 0.5), `${waited} (100.0%) all`);
    await page.click("#waits tbody tr");
    assert.match(await flame.text("#summary"), /^1.06s wall/);
  }
  await page.click("#waits button >> text=disk");
  await page.reload();
  assert.deepEqual(await flame.rows("#waits"), ["waker disk 80.00ms 100.0% woken by disk in sync_disk (100.0%)"]);
  assert.equal(await flame.pointAt(5, 0.2), "50.00ms (62.5%) sync_disk", "a waker's stack loses its start-up");
  assert.deepEqual([await flame.colourAt(3, 0.2), await flame.colourAt(5, 0.2)], ["blue", "green"]);
});

await checkInBoth("a wake-up links two tracks, and a merged span none", "waits.html#threads=1", async (flame, page) => {
  assert.deepEqual((await flame.texts("#track-names button")).slice(0, 3), ["main", "worker ×2", "disk"]);
  const arrows = () => arrowsIn(page, "#track-plot", "#track-names button");
  assert.deepEqual(await arrows(), ["0.19 2 to 1", "0.20 1 to 0", "0.70 2 to 0"]);
  await page.hover("#track-arrows .wake-up");
  assert.equal(await flame.text("#tooltip"), "worker woke main at 0.2000s");
  await page.click("#waits button >> text=disk");
  assert.deepEqual(await arrows(), ["0.19 2 to 1", "0.70 2 to 0"]);
});

await check("a part of a wait does not end in a wake-up", "compact.html#threads=1", async (flame, page) => {
  assert.match((await flame.rows("#waits"))[0], /^waker worker 85.00ms/);
  assert.deepEqual(await arrowsIn(page, "#track-plot", "#track-names button"), []);
});

await check("the timeline links the very thread that woke", "waits.html#view=timeline", async (flame, page) => {
  await page.setViewportSize({ width: 1280, height: 1400 });
  await page.waitForSelector("#lane-names div >> nth=4");
  const headings = await flame.texts("#lane-names div");
  assert.match(headings[0], /^main \(1\) .* waited 125.00ms for worker /);
  assert.match(headings[1], /^worker \(2\) /);
  assert.deepEqual(await arrowsIn(page, "#lanes", "#lane-names div"), ["0.19 2 to 1", "0.20 1 to 0"]);
});
