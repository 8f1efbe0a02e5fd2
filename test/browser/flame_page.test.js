// The graph, its tooltips and the tables. lit/cli/Inputs/make_server.py has the numbers.
import assert from "node:assert/strict";
import { check, checkInBoth } from "./check.js";

await check("the top has the total, calls and percentiles", "server.html", async (flame) => {
  assert.equal(
    await flame.text("#summary"),
    "1.00s wall · 1,000 samples · 999 Hz · 2 lost · 2023-11-14 22:13 UTC",
  );
  assert.deepEqual(await flame.rows("#calls"), ["handle 100 635.00ms 2.00ms 2.00ms 2.00ms 48.96ms 50.00ms"]);
});

await check("hovering gives times, lines and the whole name", "server.html", async (flame) => {
  await flame.pointAt(3, 0.2);
  assert.equal(
    await flame.text("#tooltip"),
    "parse total 400.00ms (40.0%) self 300.00ms (30.0%) samples 400 at src/parse.cpp:41 75.0% src/parse.cpp:44 25.0%",
  );
  await flame.pointAt(4, 0.05);
  assert.match(
    await flame.text("#tooltip"),
    /^std::vector<…>::push_back \(inlined\) .* std::vector<std::__cxx11::basic_string<char,/,
  );
});

await checkInBoth("a click zooms, and a click above zooms out", "server.html", async (flame, page) => {
  assert.equal(await flame.pointAt(3, 0.7), "250.00ms (25.0%) wait_for_lock");
  await flame.click(3, 0.2);
  assert.equal(await flame.pointAt(3, 0.99), "400.00ms (40.0%) parse");
  assert.equal(await flame.pointAt(5, 0.24), "100.00ms (10.0%) malloc");
  assert.equal(await flame.pointAt(5, 0.26), "400.00ms (40.0%) parse");
  assert.ok(await page.isHidden("#tooltip"));
  await flame.click(2, 0.5);
  assert.equal(await flame.pointAt(3, 0.6), "150.00ms (15.0%) render");
  await page.click("#reset");
  assert.equal(await flame.pointAt(2, 0.9), "200.00ms (20.0%) report");
});

await checkInBoth("search gives the matched share, counting a sample once", "server.html", async (flame) => {
  assert.equal(await flame.search("MALLOC"), "Matched 250.00ms (25.0%)");
  assert.deepEqual([await flame.colourAt(5, 0.05), await flame.colourAt(3, 0.05)], ["purple", "warm"]);
  assert.equal(await flame.search("render"), "Matched 150.00ms (15.0%)");
  assert.equal(await flame.search("/^(parse|malloc)$/"), "Matched 550.00ms (55.0%)");
  assert.equal(await flame.search("char_traits<char>"), "Matched 100.00ms (10.0%)");
  assert.equal(await flame.search("(.*"), "Matched 0 (0.0%)");
  assert.equal(await flame.search("/(/"), "Not a regular expression");
});

await check("a search finds at least what a longer one does, and files too", "server.html", async (flame) => {
  assert.equal(await flame.search("std::__cxx11::basic_string"), "Matched 100.00ms (10.0%)");
  assert.equal(await flame.search("std::__cxx11"), "Matched 100.00ms (10.0%)");
  await flame.search("alloc");
  assert.deepEqual([await flame.colourAt(5, 0.05), await flame.colourAt(4, 0.05)], ["purple", "purple"]);
  assert.equal(await flame.search("src/server.cpp"), "Matched 800.00ms (80.0%)");
});

await check(
  "the callers view starts from the leaves, or from one function",
  "server.html",
  async (flame, page) => {
    await page.click("#show-callers");
    assert.equal(await flame.pointAt(1, 0.1), "300.00ms (30.0%) parse");
    assert.equal(await flame.pointAt(1, 0.4), "250.00ms (25.0%) malloc");
    assert.equal(await flame.pointAt(2, 0.4), "150.00ms (15.0%) render");
    assert.equal(await flame.pointAt(2, 0.5), "100.00ms (10.0%) std::vector<…>::push_back");
    await page.click("#show-functions");
    await page.click("#functions >> text='parse'");
    assert.equal(await flame.pointAt(2, 0.99), "400.00ms (40.0%) handle");
  },
);

await check("filters combine, and keep the zoom and the search", "server.html", async (flame, page) => {
  const menus = await page.$$eval("select", (all) => all.map((menu) => menu.ariaLabel));
  assert.deepEqual(menus.sort(), ["sample type", "state", "thread", "tid", "waited for"]);
  await flame.search("malloc");
  await flame.click(2, 0.1);
  await flame.filter("thread", "worker-2");
  assert.equal(await flame.text("#status"), "350.00ms (100.0%) handle");
  assert.equal(
    await flame.text("#matched"),
    "Matched 100.00ms (28.6%) of this view, 250.00ms (25.0%) of all",
  );
  await flame.filter("state", "blocked");
  await page.getByLabel("sample type").selectOption("samples");
  assert.equal(await flame.pointAt(3, 0.01), "250 (100.0%) wait_for_lock");
  await flame.filter("tid", "11");
  assert.equal(await flame.text("#empty"), "No samples pass these filters.");
});

await check("the table sorts and follows the search", "server.html", async (flame, page) => {
  await page.click("#show-functions");
  assert.equal((await flame.rows("#functions"))[0], "300.00ms 30.0% 400.00ms 40.0% parse parse.cpp");
  await page.click("th >> text='Total'");
  assert.equal((await flame.rows("#functions"))[0], "0 0.0% 1.00s 100.0% main main.cpp");
  await page.click("th >> text='Total'");
  assert.match((await flame.rows("#functions"))[0], /push_back/);
  await flame.search("render");
  assert.deepEqual(await flame.rows("#functions"), ["0 0.0% 150.00ms 15.0% render"]);
});

await check("the keyboard does it all", "server.html", async (flame, page) => {
  assert.equal(await flame.press("ArrowDown", "ArrowDown", "ArrowDown"), "400.00ms (40.0%) parse");
  assert.equal(await flame.press("ArrowRight", "Enter", "ArrowRight"), "150.00ms (15.0%) render");
  assert.equal(await flame.press("Backspace"), "800.00ms (80.0%) handle");
  assert.match(await flame.press("Escape"), /^Click to zoom/);
  assert.equal(await flame.press("i", "ArrowDown"), "300.00ms (30.0%) parse");
  await flame.press("/", "i", "t", "_", "Enter");
  assert.equal(await flame.text("#matched"), "Matched 250.00ms (25.0%)");
  await flame.press("3");
  assert.equal((await flame.rows("#functions")).length, 1);
  assert.ok(await page.isHidden("#canvas"));
});

await check("the theme follows the system, and t turns it", "server.html", async (flame, page) => {
  const brightness = () =>
    page.evaluate(() => Number(/\d+/.exec(getComputedStyle(document.body).backgroundColor)));
  assert.ok((await brightness()) > 200);
  await page.emulateMedia({ colorScheme: "dark" });
  await page.waitForSelector("html[data-theme=dark]");
  assert.ok((await brightness()) < 50);
  await flame.press("t");
  assert.ok((await brightness()) > 200);
  await flame.press("t");
});

await check("blocked time has its own colour", "server.html", async (flame) => {
  assert.deepEqual([await flame.colourAt(3, 0.7), await flame.colourAt(3, 0.3)], ["blue", "warm"]);
  assert.deepEqual([await flame.colourAt(1, 0.24), await flame.colourAt(1, 0.26)], ["blue", "warm"]);
  await flame.pointAt(2, 0.1);
  assert.match(await flame.text("#tooltip"), /blocked 250.00ms \(25.0%\)/);
});

await check("a function has a histogram and its ten slowest calls", "server.html", async (flame, page) => {
  await page.click("#calls >> text=handle");
  const bars = await page.$$eval("#histogram .bars div", (all) =>
    all.filter((bar) => bar.offsetHeight).map((bar) => bar.title),
  );
  assert.match(bars[0], /^90 between 1\.9\dms and 2\.0\dms$/);
  assert.equal(
    bars.reduce((sum, title) => sum + parseInt(title), 0),
    100,
  );
  const slowest = await flame.rows("#slowest");
  assert.equal(slowest.length, 10);
  assert.equal(slowest[1], "49.00ms 0.100s 22:13:20.100 worker-2 (12)");
});

await check("a comparison shows growth, shrinkage and noise", "diff.html", async (flame, page) => {
  assert.equal(await flame.text("#summary"), "2.50s → 2.75s cpu · +10.0%");
  assert.deepEqual(await Promise.all([0.05, 0.3, 0.9].map((at) => flame.colourAt(2, at))), [
    "blue",
    "warm",
    "grey",
  ]);
  await flame.pointAt(2, 0.9);
  assert.equal(await flame.text("#tooltip"), "render base 1.00s new 1.03s change +3.0% ≈");
  await page.getByLabel("sample type").selectOption("width: base");
  assert.equal(await flame.pointAt(2, 0.02), "100.00ms (4.0%) legacy");
  assert.match((await flame.rows("#calls"))[0], /^handle 150 \+50.0%/);
});

await check("names that look like markup are text", "odd.html", async (flame, page) => {
  const script = "</script><script>window.injected=1</script><!--";
  assert.equal(await flame.text("h1"), "</title><b>@DATA@");
  const tooltips = [];
  for (let box = 0; box < 14; box++) {
    await flame.pointAt(2, (box + 0.5) / 14);
    tooltips.push(await flame.text("#tooltip .name"));
  }
  await page.click("#show-functions");
  const listed = await page.locator("#functions td.name").allTextContents();
  for (const name of [script, `a<b>&"c"'d'&amp;`, "caf\\xe9\\xff", "größe::名前", "&".repeat(159) + "…"]) {
    assert.ok(tooltips.includes(name) && listed.includes(name), name);
  }
  await flame.filter("thread", script);
  assert.equal(await flame.search(script), "Matched 10.00ms (100.0%) of this view, 10.00ms (7.1%) of all");
  await page.click("#calls >> text=<img");
  assert.match(await flame.text("#latency"), /^Calls of <img src=x onerror=window.injected=1> by/);
  assert.deepEqual(await page.evaluate(() => [window.injected, document.querySelector("img, b")]), [
    undefined,
    null,
  ]);
});

await check("a profile without samples says so", "none.html", async (flame) => {
  assert.equal(await flame.text("#empty"), "There are no samples to draw.");
});

await check("each of 100,000 stacks can be reached", "many.html", async (flame) => {
  for (let row = 2; row < 6; row++) await flame.click(row, 0.95);
  assert.equal(await flame.pointAt(6, 0.35), "1 (0.0%) f3_4");
  assert.equal(await flame.search("/f7_[04]/"), "Matched 1 (10.0%) of this view, 19,000 (19.0%) of all");
});

await check("the deepest stack scrolls to its end", "deep.html", async (flame, page) => {
  await page.$eval("#graph", (graph) => graph.scrollTo(0, 20 * 4090));
  const top = await page.$eval("#graph", (graph) => graph.scrollTop / 20);
  assert.equal(await flame.pointAt(4096 - top, 0.5), "1 (100.0%) f4095");
});
