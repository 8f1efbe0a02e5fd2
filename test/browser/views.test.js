// Source, own code, neighbours, slow calls and comparisons. lit/cli/Inputs/make_shop.py and make_runs.py have the
// numbers.
import assert from "node:assert/strict";
import { check, checkInBoth } from "./check.js";

await check("the top tells of flaws, and of the source that the page holds", "shop.html", async (flame) => {
  assert.match(await flame.text("#flaws"), /^Flaws: 6.0% \[incomplete\] .*, 4.0% \[unsampled\]/);
  assert.match(await flame.text("#summary"), /holds source code from 1 file$/);
  assert.match(await flame.text("#summary"), /inside 940.00ms \(94.0%\), other 60.00ms \(6.0%\)/);
});

await check(
  "the source has self and total beside each line, and stays text",
  "shop.html",
  async (flame, page) => {
    await flame.press("5");
    assert.deepEqual(await flame.rows(".listing"), [
      "2 int price(Item item) {",
      '150.00ms 150.00ms 15.0% 3 const char* tag = "</script><img src=x onerror=window.injected=1>";',
      "400.00ms 40.0% 4 return look_up(item);",
      "5 }",
    ]);
    assert.deepEqual(await page.evaluate(() => [window.injected, document.querySelector("img")]), [
      undefined,
      null,
    ]);
    await page.click("#picker >> text=check_out");
    await flame.filter("state", "blocked");
    await flame.press("m");
    assert.equal((await flame.rows(".listing"))[3], "250.00ms 250.00ms 100.0% 10 wait_for_bank();");
  },
);

await check(
  "the source is that of the zoomed box, or of a row of the table",
  "shop.html",
  async (flame, page) => {
    await flame.click(1, 0.5);
    await page.click("#show-source");
    assert.equal(await flame.text("#function h2"), "main");
    assert.match(await flame.text("#function .note"), /^This file was not found/);
    assert.deepEqual(await flame.rows(".listing"), ["940.00ms 94.0% 3"]);
    await flame.press("3");
    await page.click("#functions >> text=stl_algo.h");
    assert.match(await flame.text("#function .note"), /your own code only/);
    assert.deepEqual(await flame.rows(".listing"), ["100.00ms 150.00ms 15.0% 1948"]);
  },
);

await check("a changed source is marked", "changed.html", async (flame) => {
  await flame.press("5");
  assert.match(await flame.text("#function .note"), /^This file has changed since the build/);
  assert.equal((await flame.rows(".listing")).length, 4);
});

await check("a page without source still has the lines' numbers", "no-source.html", async (flame) => {
  await flame.press("5");
  assert.equal(await flame.text("#function .note"), "This page was made without source text.");
  assert.deepEqual(await flame.rows(".listing"), ["150.00ms 150.00ms 15.0% 3", "400.00ms 40.0% 4"]);
  assert.doesNotMatch(await flame.text("#summary"), /source/);
});

await check(
  "the switch folds the system's frames away, and keeps the zoom",
  "shop.html",
  async (flame, page) => {
    await flame.click(2, 0.5);
    await page.click("#mine");
    assert.equal(await flame.pointAt(2, 0.01), "940.00ms (94.0%) check_out");
    assert.match(await flame.text("#tooltip"), /self 350.00ms/);
    await flame.click(3, 0.5);
    await flame.press("3");
    assert.deepEqual((await flame.rows("#functions")).slice(0, 3), [
      "550.00ms 55.0% 550.00ms 55.0% price shop.cpp",
      "350.00ms 35.0% 940.00ms 94.0% check_out shop.cpp",
      "60.00ms 6.0% 60.00ms 6.0% memcpy",
    ]);
    await page.mouse.move(0, 0);
    assert.equal(await flame.press("1", "m"), "500.00ms (50.0%) price");
  },
);

await check("with own code only, a function of the system's can be asked about", "shop.html", async (flame, page) => {
  await flame.press("m");
  assert.equal(await flame.search("malloc"), "Matched 400.00ms (40.0%)");
  assert.equal(await flame.pointAt(4, 0.3), "400.00ms (40.0%) malloc");
  await page.click("#show-functions");
  await page.click("#functions >> text=malloc");
  await flame.search("");
  assert.equal(await flame.pointAt(2, 0.5), "400.00ms (40.0%) price");
  await page.click("#show-neighbours");
  await flame.search("sort_impl");
  await page.click("#picker >> text=sort_impl");
  await flame.search("");
  assert.deepEqual(await flame.rows("#callers-of"), ["150.00ms 100.0% check_out"]);
  await page.click("#callees-of >> text=price");
  assert.deepEqual(await flame.rows("#callers-of"), ["550.00ms 100.0% check_out"]);
});

await check("callers and callees have shares of the function", "shop.html", async (flame, page) => {
  await flame.press("3");
  await page.click("tr:has-text('price') >> .neighbours button");
  assert.deepEqual(await flame.rows("#callers-of"), ["500.00ms 90.9% check_out", "50.00ms 9.1% sort_impl"]);
  assert.deepEqual(await flame.rows("#callees-of"), ["400.00ms 72.7% malloc", "150.00ms 27.3% (self)"]);
  await page.click("#callers-of >> text=sort_impl");
  assert.deepEqual(await flame.rows("#callees-of"), ["100.00ms 66.7% (self)", "50.00ms 33.3% price"]);
});

await check("a click on a slow call shows what it did", "shop.html", async (flame, page) => {
  await flame.press("4");
  await page.click("#slowest >> text=250.00ms");
  assert.equal(await flame.pointAt(3, 0.5), "250.00ms (100.0%) nanosleep");
  assert.equal(await page.getByLabel("call", { exact: true }).inputValue(), "call: 2");
  await flame.step(-1);
  await page.click("#slowest >> text=3.00ms");
  assert.match(await flame.text("#empty"), /^This call met no sample/);
});

await check("the Callers tab calls self time self", "server.html", async (flame, page) => {
  await flame.press("2");
  await flame.pointAt(1, 0.1);
  assert.match(await flame.text("#tooltip"), /^parse self 300.00ms \(30.0%\) samples/);
  await flame.pointAt(2, 0.1);
  assert.match(await flame.text("#tooltip"), /^handle self of parse 300.00ms/);
  await flame.press("3");
  await page.click("#functions >> text='parse'");
  await flame.pointAt(1, 0.1);
  assert.match(await flame.text("#tooltip"), /^parse total 400.00ms/);
});

await check("an empty view says why", "server.html", async (flame, page) => {
  await flame.press("3");
  await page.click("#functions >> text='report'");
  await flame.filter("state", "blocked");
  assert.equal(await flame.text("#empty"), "report has no samples in this view.");
  await flame.press("3");
  await flame.search("nothing");
  assert.equal(await flame.text("#empty"), "No function matches the search.");
  await page.click("#show-latency");
  await page.click("#slowest >> text=49.00ms");
  assert.match(await flame.text("#empty"), /Record it with slower_than/);
});

await check("calls that met no sample are explained", "idle.html", async (flame) => {
  for (const tab of ["1", "3", "6"]) {
    await flame.press(tab);
    assert.match(await flame.text("#empty"), /too little CPU time/);
  }
});

await checkInBoth("a comparison starts with the largest changes, and ends with noise", "diff.html", async (flame) => {
  await flame.press("3");
  const names = (await flame.rows("#functions")).map((row) => row.split(" ").at(-1));
  assert.deepEqual(names, ["parse", "log", "legacy", "cache", "render", "main"]);
});

await check("a comparison has both runs' latencies, each from its start", "one-run.html", async (flame) => {
  await flame.press("4");
  assert.match(await flame.text("#base-histogram"), /^Base: calls of handle .* p50 10.0\dms/);
  assert.match(await flame.text("#histogram"), /^New: calls of handle .* p50 13.0\dms/);
  assert.deepEqual(await flame.rows("#base-slowest"), ["20.00ms 1.100s main (1)"]);
  assert.deepEqual(await flame.rows("#slowest"), ["26.00ms 2.300s main (1)"]);
});

await check("repeated runs have means, and noise judged between them", "five-runs.html", async (flame) => {
  assert.equal(await flame.text("#summary"), "1.01s → 937.60ms cpu · -6.8% · means of 5 and 5 runs");
  await flame.pointAt(3, 0.2);
  assert.equal(await flame.text("#tooltip"), "parse base 105.20ms new 137.00ms change +30.2%");
  assert.deepEqual([await flame.colourAt(3, 0.05), await flame.colourAt(3, 0.2)], ["grey", "warm"]);
  assert.match((await flame.rows("#calls"))[0], /^handle 10 0.0%/);
});

await check("locks are listed by time waited, and holders have their own colour", "locks.html", async (flame, page) => {
  assert.deepEqual(await flame.rows("#waits"), [
    "lock sessions 600.00ms 60.0% held by saver in save (75.0%)",
    "lock <b>queue 200.00ms 20.0% held by mover in swap (100.0%) deadlock",
  ]);
  assert.deepEqual([await flame.colourAt(3, 0.5), await flame.colourAt(5, 0.5)], ["blue", "green"]);
  await page.click("#waits button >> text=queue");
  assert.match(await flame.pointAt(5, 0.5), /^200.00ms \(100.0%\) swap/);
  await flame.press("i");
  assert.deepEqual([await flame.colourAt(6, 0.5), await flame.colourAt(7, 0.5)], ["green", "blue"]);
});

await check("memory is in the menu, the calls and the source", "memory.html", async (flame, page) => {
  assert.match((await flame.rows("#calls"))[0], /^load 2 .* 100 100.00KiB/);
  await page.getByLabel("sample type").selectOption("inuse_space");
  assert.match(await flame.text("#summary"), /^200.00KiB inuse_space · \d{4}-/);
  await flame.press("m", "5");
  const lines = await flame.rows(".listing");
  assert.ok(lines.some((line) => /^200.00KiB 200.00KiB 100.0% 7 .*The line that allocates/.test(line)));
});

await checkInBoth("a memory profile opens on what was allocated, and sums it up", "memory.html", async (flame, page) => {
  assert.match(await flame.pointAt(0, 0.5), /^200.00KiB \(100.0%\) all/);
  const parts = await flame.texts("#memory button");
  assert.deepEqual(parts.slice(0, 3), ["200.00KiB allocated", "200.00KiB at the peak", "200.00KiB in use"]);
  assert.match(parts[3], / of CPU time$/);
  await page.click("#memory >> text=at the peak");
  assert.match(await flame.text("#summary"), /^200.00KiB peak_space/);
});

await checkInBoth("a type that was asked for comes before memory", "memory-cpu.html", async (flame) => {
  assert.match(await flame.text("#summary"), /^\S+ cpu /);
});

await checkInBoth("the graph starts at the first frame that matters", "game.html", async (flame, page) => {
  assert.equal(await flame.pointAt(1, 0.1), "1.00s (46.0%) load_assets");
  assert.equal(await flame.pointAt(1, 0.6), "1.00s (46.0%) main");
  assert.equal(await flame.search("start_thread"), "Matched 1.28s (59.1%)");
  assert.equal(await flame.pointAt(2, 0.9), "1.17s (54.0%) start_thread");
  await flame.search("");
  await page.click("#waits button >> text=assets");
  assert.equal(await flame.pointAt(5, 0.1), "80.00ms (72.7%) load_assets", "so does a holder's stack");
  await flame.press("s");
  assert.equal(await flame.pointAt(1, 0.1), "110.00ms (100.0%) _start");
});

await checkInBoth("the source does not stick, and only code without lines needs -g", "shop.html", async (flame, page) => {
  await flame.press("5");
  await page.click("#picker >> text=malloc");
  assert.match(await flame.text("#function .note"), /^This is the system's code/);
  await page.click("#picker >> text=[unsampled]");
  assert.match(await flame.text("#function .note"), /^This is not code/);
  await page.mouse.move(0, 0);
  await flame.press("1", "5");
  assert.equal(await flame.text("#function h2"), "price");
  await flame.search("check_");
  assert.equal(await flame.text("#function h2"), "check_out");
  await flame.press("Escape", "1");
  assert.match(await flame.pointAt(3, 0.2), /nanosleep$/);
  await flame.press("5");
  assert.equal(await flame.text("#function .sums"), "total 940.00ms (94.0%) · self 0 (0.0%)", "it is the caller's");
});

await checkInBoth("code of the user's that has no lines gets the advice", "server.html", async (flame, page) => {
  await flame.press("5");
  await page.click("#picker >> text=render");
  assert.match(await flame.text("#function .note"), /Build it with -g/);
});

await checkInBoth("the locks follow the filters", "locks.html", async (flame) => {
  await flame.filter("holder", "compactor");
  assert.deepEqual(await flame.rows("#waits"), ["lock sessions 100.00ms 100.0% held by compactor in compact (100.0%)"]);
});

await checkInBoth("a long holder is not cut off", "game.html", async (flame, page) => {
  for (const width of [1280, 800]) {
    await page.setViewportSize({ width, height: 720 });
    assert.match(await flame.text("#waits .cause:has-text('held by')"), /::TextureCache::decode_texture \(72.7%\)$/);
    const fits = (cell) => cell.scrollWidth <= cell.clientWidth && cell.getBoundingClientRect().right <= innerWidth;
    assert.ok(await page.$eval("#waits .cause:has-text('held by')", fits), `${width}`);
  }
});
