// The address, the keys and scrolling. lit/cli/Inputs/make_server.py and make_shop.py have the numbers.
import assert from "node:assert/strict";
import { check, checkInBoth } from "./check.js";

await check("Back, Forward, reload and a link restore the view", "server.html", async (flame, page) => {
  const seen = async () => ({
    tab: await flame.text("#views [aria-pressed=true]"),
    menus: await page.$$eval("select", (all) => all.map((menu) => menu.value).join()),
    search: await page.inputValue("#search"),
    texts: await Promise.all(["#summary", "#matched", "#status"].map((id) => flame.text(id))),
  });
  const steps = [await seen()];
  for (const step of [
    () => flame.click(3, 0.2).then(() => page.mouse.move(0, 0)),
    () => flame.press("/", "m", "a", "l", "Enter"),
    () => flame.filter("thread", "worker-2"),
    () => page.getByLabel("sample type").selectOption("samples"),
    () => flame.press("3"),
  ]) {
    await step();
    steps.push(await seen());
  }
  assert.deepEqual(steps[4].texts.slice(1), [
    "Matched 100 (100.0%) of this view, 250 (25.0%) of all",
    "100 (28.6%) parse",
  ]);
  for (const step of steps.slice(0, -1).reverse()) {
    await flame.step(-1);
    assert.deepEqual(await seen(), step);
  }
  for (const step of steps.slice(1, -1)) {
    await flame.step(1);
    assert.deepEqual(await seen(), step);
  }
  await page.reload();
  assert.deepEqual(await seen(), steps[4]);
  const link = page.url();
  await page.goto("about:blank");
  await page.goBack();
  assert.deepEqual(await seen(), steps[4]);
  await page.goto("about:blank");
  await page.goto(link);
  assert.deepEqual(await seen(), steps[4]);
});

await check("an address that makes no sense shows what it can", "server.html", async (flame, page) => {
  await page.goto(`${page.url()}#view=x&type=x&zoom=x_*_**&function=x&label.thread=<b>`);
  await page.waitForSelector("#clear");
  assert.equal(await page.getByLabel("thread").inputValue(), "thread: <b>");
  assert.equal(await flame.text("#empty"), "No samples pass these filters.");
  await page.click("#clear");
  assert.equal(await flame.pointAt(1, 0.5), "1.00s (100.0%) main");
});

await check("each graph keeps its zoom while another tab shows", "server.html", async (flame, page) => {
  await flame.click(3, 0.2);
  await page.click("#show-callers");
  await flame.click(1, 0.4);
  for (const tab of ["functions", "source", "flame"]) await page.click(`#show-${tab}`);
  assert.equal(await flame.pointAt(3, 0.99), "400.00ms (40.0%) parse");
  await page.click("#show-callers");
  assert.equal(await flame.pointAt(1, 0.99), "250.00ms (25.0%) malloc");
});

await check(
  "the keys work after a click on a menu, a switch or the theme",
  "shop.html#all-frames=1",
  async (flame, page) => {
    await page.click("#theme");
    await page.click("#theme");
    await page.click("#more");
    assert.equal(await flame.press("ArrowDown", "Enter"), "940.00ms (94.0%) _start");
    await page.getByLabel("state").click();
    await flame.press("ArrowDown", "Enter");
    assert.equal(await page.getByLabel("state").inputValue(), "state: running");
    assert.equal(await flame.press("ArrowDown"), "690.00ms (92.0%) main");
    await page.click("#mine");
    assert.equal(await flame.press("ArrowDown", "ArrowDown"), "690.00ms (92.0%) check_out");
    await flame.press("3");
    assert.ok(await page.isVisible("#functions"));
  },
);

await check("a control that Tab has reached keeps its own keys", "server.html", async (flame, page) => {
  await page.focus("#show-flame");
  await flame.press("Tab", "Enter");
  assert.equal(await flame.text("#views [aria-pressed=true]"), "Callers");
});

await check(
  "a search scrolls to its match, and the tooltip follows scrolling",
  "deep.html",
  async (flame, page) => {
    await flame.pointAt(3, 0.5);
    await page.mouse.wheel(0, 2000);
    await page.waitForSelector("#tooltip .name:text-is('f102')");
    await flame.search("f3000");
    const top = await page.$eval("#graph", (graph) => graph.scrollTop / 20);
    assert.ok(top < 3001 && top > 2980);
    assert.equal(await flame.pointAt(3001 - top, 0.5), "1 (100.0%) f3000");
  },
);

await check(
  "narrow boxes are one box that shows, matches and zooms",
  "scattered.html",
  async (flame, page) => {
    assert.equal(await flame.pointAt(2, 0.5), "8,000 (80.0%) 8,000 narrow boxes");
    assert.equal(await flame.pointAt(3, 0.2), "2,000 (20.0%) odd");
    assert.match(await flame.pointAt(2, 0.95), /^Click to zoom/, "only self time is blank");
    await flame.search("case_1");
    assert.deepEqual([await flame.colourAt(2, 0.19), await flame.colourAt(2, 0.21)], ["purple", "warm"]);
    await flame.click(2, 0.5);
    assert.equal(await flame.text("#matched"), "Matched 1,000 (12.5%) of this view, 1,000 (10.0%) of all");
    assert.equal(await flame.pointAt(2, 0.01), "728 (7.3%) 728 narrow boxes");
    await flame.click(2, 0.01);
    await page.reload();
    assert.equal(await flame.pointAt(2, 0.9995), "1 (0.0%) case_0727");
    await page.mouse.move(0, 0);
    assert.equal(await flame.press("Backspace"), "10,000 (100.0%) main");
  },
);

await check(
  "the table has only the rows in sight, and scrolls to its last",
  "scattered.html",
  async (flame, page) => {
    await flame.press("3");
    assert.ok((await flame.rows("#functions")).length < 30);
    assert.equal((await flame.rows("#functions"))[0], "6,000 60.0% 6,000 60.0% usual");
    await page.$eval("#functions", (area) => area.scrollTo(0, area.scrollHeight));
    await page.waitForSelector("#functions >> text=case_7999");
    const last = await page.locator("#functions tbody tr").last().boundingBox();
    assert.ok(last.y + last.height <= (await page.locator("footer").boundingBox()).y);
    assert.ok((await flame.rows("#functions")).length < 30);
  },
);

for (const [file, query] of [["shop.html", "a"], ["five-runs.html", "a"], ["game.html#threads=1&from=0.45s&to=0.65s", "ai"]]) {
  await check(`at 800 pixels nothing of ${file} is cut off`, file, async (flame, page) => {
    await page.setViewportSize({ width: 800, height: 720 });
    await flame.search(query);
    await flame.click(2, 0.5);
    for (const tab of await page.locator("#views button:visible").all()) {
      await tab.click();
      const cutOff = await page.$$eval("body, body *:not(option, #picker *, #lane-names [title])", (all) =>
        all
          .filter((node) => node.checkVisibility())
          .filter(
            (node) => node.getBoundingClientRect().right > 800 || node.scrollWidth > node.clientWidth + 1,
          )
          .filter((node) => node.clientWidth > 0 && !node.matches(".plot, .histogram"))
          .map((node) => node.outerHTML.slice(0, 80)),
      );
      assert.deepEqual(cutOff, [], await tab.innerText());
    }
    await page.click("#show-flame");
    await flame.search("");
    assert.ok(await page.isVisible("#legend"));
  });
}

await checkInBoth("at 1,280 pixels the toolbar is one row, with every filter a click away", "game.html", async (flame, page) => {
  await flame.search("decode");
  const centres = await page.$$eval("nav :is(button, select, input)", (all) =>
    all.filter((node) => node.checkVisibility()).map((node) => node.getBoundingClientRect()),
  ).then((boxes) => boxes.map(({ top, height, right }) => (assert.ok(right <= 1280), top + height / 2)));
  assert.ok(centres.length >= 11 && Math.max(...centres) - Math.min(...centres) < 3, centres.join());
  assert.ok(await page.isHidden("#filters"));
  await flame.filter("holder", "audio");
  assert.equal(await page.locator("#filters select:visible").count(), 7);
  await page.click("#more");
  assert.deepEqual(await page.$$eval("#filters select:visible", (all) => all.map(({ value }) => value)), ["holder: audio"]);
  assert.match(await flame.text("#summary"), /^30.00ms wall/);
});

await checkInBoth("Back, Forward and reload keep how far a view was scrolled", "scattered.html", async (flame, page) => {
  await flame.press("3");
  await page.$eval("#functions", (area) => area.scrollTo(0, 24 * 5003));
  const { x, y } = await page.locator("#functions >> text=case_5004").boundingBox();
  await page.mouse.click(x + 5, y + 5);
  assert.equal(await flame.pointAt(1, 0.5), "1 (0.0%) case_5004");
  for (const comeBack of [() => flame.step(-1), () => flame.step(1).then(() => flame.step(-1)), () => page.reload()]) {
    await comeBack();
    await page.waitForSelector("#functions >> text=case_5004");
    assert.equal((await flame.rows("#functions"))[0], "0 0.0% 1 0.0% case_4999");
  }
});

await checkInBoth("Back returns to the rows of the graph that were in sight", "deep.html", async (flame, page) => {
  await page.$eval("#graph", (graph) => graph.scrollTo(0, 20 * 2000));
  await flame.press("3");
  await flame.step(-1);
  assert.equal(await flame.pointAt(0, 0.5), "1 (100.0%) f1999");
});

await checkInBoth("a reload keeps the theme", "server.html", async (flame, page) => {
  for (const theme of ["dark", "light"]) {
    await flame.press("t");
    await page.reload();
    assert.equal(await page.getAttribute("html", "data-theme"), theme);
  }
});
