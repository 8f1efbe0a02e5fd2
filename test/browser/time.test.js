// The time axis and the timeline. lit/cli/Inputs/make_game.py has the numbers.
import assert from "node:assert/strict";
import { checkInBoth } from "./check.js";

const DECODE = "engine::assets::streaming::TextureCache::decode_texture";
const TRACK = 20;

/** Points at a row of the stacks of a lane, the root being 1, and gives the status line. */
async function pointAtBar(flame, lane, row, across) {
  const { x, y, width } = await flame.page.locator("#lane-names div").nth(lane).boundingBox();
  await flame.page.mouse.move(x + width * across, y + 26 + 8 + 18 * (row - 0.5));
  return flame.text("#status");
}

async function locksIn(flame) {
  return (await flame.rows("#waits")).filter((row) => row.startsWith("lock "));
}

await checkInBoth("a profile without times has no axis", "server.html#from=1s&view=timeline", async (flame, page) => {
  assert.ok((await page.isHidden("#axis")) && (await page.isHidden("#show-timeline")));
  assert.equal(await flame.pointAt(1, 0.5), "1.00s (100.0%) main");
});

await checkInBoth("the tracks tell running from waiting for a CPU from blocked", "game.html", async (flame, page) => {
  assert.equal(await flame.text("#all-times"), "818.00ms 10.00ms 1.35s");
  await page.click("text=5 threads");
  assert.deepEqual(await flame.texts("#track-names button"), ["main", "worker ×2", "loader", "audio"]);
  assert.deepEqual(await flame.texts("#track-times div"), [
    "550.00ms 10.00ms 440.00ms",
    "140.00ms 0 0",
    "94.00ms 0 906.00ms",
    "34.00ms 0 0",
  ]);
  const colours = (track, ...times) =>
    Promise.all(times.map((time) => flame.colourIn("#track-canvas", time, (track + 0.5) * TRACK)));
  assert.deepEqual(await colours(0, 0.1, 0.55, 0.589, 0.597), ["warm", "blue", "red", "warm"]);
  assert.deepEqual(await colours(2, 0.48, 0.5, 0.58, 0.59), ["blue", "warm", "warm", "blue"]);
  assert.deepEqual(await colours(3, 0.79, 0.81), ["grey", "warm"]);
  await flame.search("mix");
  assert.deepEqual([await colours(3, 0.81), await colours(0, 0.82, 0.55)], [["warm"], ["blue", "grey"]]);
  await page.click("#track-names >> text=loader");
  assert.match(await flame.text("#summary"), /^1.00s wall/);
});

await checkInBoth(
  "dragging selects a range for every view, and the address holds it",
  "game.html",
  async (flame, page) => {
    await flame.drag("#strip", 0.7, 0.45);
    const [from, to] = (await flame.range()).map(parseFloat);
    assert.ok(Math.abs(from - 0.45) < 0.002 && Math.abs(to - 0.7) < 0.002, `${from} ${to}`);
    assert.match(page.url(), new RegExp(`#from=${from}s&to=${to}s$`));
    const locks = [`lock assets 80.00ms 16.0% held by loader in ${DECODE} (100.0%)`];
    for (const show of [() => flame.press("3"), () => page.reload()]) {
      await show();
      assert.deepEqual(
        (await locksIn(flame)).map((row) => row.replace(/1[56]\.\d%/, "16.0%")),
        locks,
      );
      assert.match((await flame.rows("#functions"))[0], /^174.00ms .*decode_texture/);
    }
    await flame.drag("#strip", to, 0.9);
    assert.equal((await flame.range())[0], `${from}s`, "an edge moves by itself");
    assert.match((await locksIn(flame))[0], /^lock assets 110.00ms/);
    await flame.step(-1);
    assert.deepEqual(await flame.range(), [`${from}s`, `${to}s`], "a drag is one step");
    await flame.drag("#strip", 0.1, 0.1);
    assert.match(await flame.text("#summary"), /^2.17s wall/);
  },
);

await checkInBoth(
  "a range can be typed and zoomed, and says if it is an estimate",
  "game.html",
  async (flame, page) => {
    await page.fill("#to", "100ms");
    await flame.press("Enter");
    assert.deepEqual(await flame.range(), ["0s", "0.1s"]);
    assert.equal(await flame.text("#length"), "100.00ms, 13.0% of it estimated from merged samples");
    assert.equal(await flame.text("#all-times"), "130.00ms 0 100.00ms");
    await page.click("#zoom-in");
    await flame.drag("#strip", 0.2, 0.5);
    const [from, to] = (await flame.range()).map(parseFloat);
    assert.ok(Math.abs(from - 0.022) < 0.0003 && Math.abs(to - 0.055) < 0.0003, `${from} ${to}`);
    await page.fill("#from", "2s");
    await flame.press("Enter");
    assert.deepEqual(await flame.range(), ["", ""], "a range cannot end before it starts");
  },
);

await checkInBoth("one click on the slowest call shows the thread that caused it", "game.html", async (flame, page) => {
  assert.deepEqual(await flame.texts("#marks button"), ["1", "2", "3"]);
  await page.hover("#marks >> text=1");
  assert.equal(await flame.text("#tooltip"), "frame took 100.00ms, the slowest start 0.500s thread main (1)");
  await page.click("#marks >> text=1");
  assert.deepEqual(await flame.range(), ["0.5s", "0.6s"]);
  assert.deepEqual(await flame.texts("#lane-names div"), [
    "main (1) most in frame · waited 80.00ms for loader · running 10.00ms, waiting for a CPU 10.00ms, blocked 80.00ms",
    `loader (2) most in ${DECODE} · running 84.00ms, blocked 16.00ms`,
  ]);
  const inOrder = [];
  for (const across of [0.02, 0.5, 0.9, 0.97]) inOrder.push(await pointAtBar(flame, 0, 3, across));
  assert.deepEqual(inOrder, [
    "4.00ms update on main (1)",
    "80.00ms pthread_mutex_lock on main (1)",
    "10.00ms [waiting for a CPU] on main (1)",
    "6.00ms render on main (1)",
  ]);
  await pointAtBar(flame, 0, 3, 0.5);
  assert.equal(
    await flame.text("#tooltip"),
    "pthread_mutex_lock from 0.5040s to 0.5840s blocked 80.00ms lock assets held by loader",
  );
  assert.equal(await pointAtBar(flame, 1, 2, 0.9), "16.00ms pthread_cond_wait on loader (2)");
  assert.match(await pointAtBar(flame, 1, 3, 0.9), /^Click or drag/, "what the system calls in turn is left out");
  await flame.search("futex");
  assert.equal(await pointAtBar(flame, 1, 3, 0.95), "16.00ms __futex_wait on loader (2)");
  await flame.press("Escape");
  assert.equal(await pointAtBar(flame, 1, 2, 0.5), `84.00ms ${DECODE} on loader (2)`);
  await page.mouse.down();
  await page.mouse.up();
  assert.deepEqual(await flame.range(), ["0.5s", "0.584s"]);
});

await checkInBoth("the waits and the other views follow the open call", "game.html", async (flame, page) => {
  assert.deepEqual(await locksIn(flame), [`lock assets 110.00ms 5.1% held by loader in ${DECODE} (72.7%)`]);
  await flame.press("4");
  await page.click("#slowest >> text=40.00ms");
  assert.equal(await flame.text("#call-name"), "The 2nd slowest call of frame");
  assert.deepEqual(await flame.rows("#waits"), ["lock assets 30.00ms 75.0% held by audio in mix (100.0%)"]);
  await flame.press("1");
  await page.reload();
  assert.equal(await flame.pointAt(1, 0.5), "40.00ms (100.0%) main");
  await page.click("#alone");
  assert.equal(await flame.pointAt(1, 0.9), "34.00ms (29.8%) play");
  await page.click("#alone");
  await page.click("#marks >> text=3");
  await flame.press("1");
  assert.equal(
    await flame.pointAt(1, 0.5),
    "10.00ms (100.0%) main",
    "without a label, a call has its thread's samples",
  );
});

await checkInBoth("the keyboard does the axis and the timeline", "game.html", async (flame, page) => {
  await flame.press("a", "ArrowRight", "ArrowRight", "ArrowRight", "Shift+ArrowRight");
  assert.deepEqual(await flame.range(), ["0.04s", "0.16s"]);
  assert.match(await flame.text("#summary"), /^276.00ms wall/);
  await flame.press("ArrowDown", "Enter");
  assert.equal((await flame.texts("#track-times div"))[0], "120.00ms 0 0");
  assert.equal(await flame.text("#ruler span"), "0.04s");
  await flame.press("ArrowUp", "Escape", "n", "n", "p");
  assert.deepEqual(await flame.range(), ["0.5s", "0.6s"]);
  assert.equal(await flame.press("ArrowDown"), "80.00ms blocked on main (1)");
  assert.equal(await flame.press("ArrowDown", "ArrowDown", "ArrowDown", "ArrowLeft"), "4.00ms update on main (1)");
  assert.equal(await flame.press("ArrowDown"), "84.00ms running on loader (2)");
  await flame.press("Enter", "Backspace");
  assert.deepEqual(await flame.range(), ["0.458s", "0.626s"]);
  await flame.press("Escape");
  assert.ok(page.url().endsWith("#view=timeline"), page.url());
});

await checkInBoth(
  "merged samples claim no order, and a lane folds",
  "game.html#view=timeline&to=0.4s",
  async (flame, page) => {
    await flame.filter("thread", "worker");
    assert.deepEqual(await flame.texts("#lane-names div"), [
      "worker (4) most in plan · running 120.00ms · merged samples have no order within a bracket",
    ]);
    assert.match(await pointAtBar(flame, 0, 2, 0.01), /^8\.18ms plan/);
    await page.click("#lane-names button");
    assert.match(await pointAtBar(flame, 0, 2, 0.01), /^Click or drag/);
  },
);

await checkInBoth("the page of a range has its part of the axis, and its call", "during.html", async (flame, page) => {
  assert.equal(await flame.text("#ruler span"), "0.50s");
  await page.click("#marks button");
  assert.equal(await pointAtBar(flame, 0, 3, 0.5), "80.00ms pthread_mutex_lock on main (1)");
});

await checkInBoth(
  "in the example, one click finds the job that held up a frame",
  "frames.html",
  async (flame, page) => {
    assert.match(await flame.pointAt(1, 0.01), / Jobs::run$/);
    await page.click("#marks >> text='1'");
    const headings = await flame.texts("#lane-names div");
    assert.match(headings[0], /^game \(\d+\) most in frame /);
    assert.ok(
      headings.some((heading) => /^jobs \(\d+\) most in compress_save /.test(heading)),
      headings.join(),
    );
  },
);
