// Calls by their labels and their size. lit/cli/Inputs/inputs.cpp has the numbers.
import assert from "node:assert/strict";
import { check, checkInBoth } from "./check.js";
import { tableOf, top } from "./top.js";

const MARKUP = "</script><img src=x onerror=window.injected=1>";
const BYTES = `a\\x00b\\x0a\\xff"'`;

await checkInBoth("the table by value has the numbers of top, and sorts", "inputs.html", async (flame, page) => {
  await flame.press("8");
  assert.equal(await flame.text(".values thead"), "request.path Calls Time p50 p90 p99 Max Time %");
  const cells = () =>
    page.$$eval(".values tbody tr", (rows) => rows.map((row) => [...row.cells].map((cell) => cell.textContent)));
  const ofTop = tableOf(top("inputs.pb", "--by", "request.path"), /request\.path/);
  assert.deepEqual(
    (await cells()).map(([value, calls, time, p50, p90, p99, max]) => [calls, time, p50, p90, p99, max, value]),
    ofTop.map(([calls, time, , p50, p90, p99, max, , , value]) => [calls, time, p50, p90, p99, max, value]),
  );
  await page.click(".values th >> text=Calls");
  const counts = (await cells()).map(([value, calls]) => `${calls} ${value}`);
  assert.deepEqual(counts, ["32 /list", "16 /report", `1 ${MARKUP}`, "1 __proto__", `1 ${BYTES}`]);
});

await checkInBoth(
  "a click on a value leaves its samples, and it stays text",
  "inputs.html#view=inputs",
  async (flame, page) => {
    await page.click(".values td >> text=onerror");
    await page.reload();
    const total = /^Total: (\S+)/.exec(top("inputs.pb", "--label", `request.path=${MARKUP}`))[1];
    assert.equal(await flame.pointAt(0, 0.5), `${total} (100.0%) all`);
    assert.match(await flame.pointAt(3, 0.99), / wait_for_disk$/);
    await flame.press("8");
    await page.click(".values td >> text=xff");
    assert.equal(await page.getByLabel("request.path").inputValue(), `request.path: ${BYTES}`);
    assert.deepEqual(await page.evaluate(() => [window.injected, document.querySelector("img")]), [undefined, null]);
  },
);

await check("a label of the program narrows the calls, as in top", "inputs.html", async (flame) => {
  const callsOfTop = (...words) =>
    tableOf(top("inputs.pb", ...words), /p99/).map((cells) => [cells.pop(), ...cells].join(" "));
  await flame.filter("state", "blocked");
  assert.deepEqual(await flame.rows("#calls"), callsOfTop());
  await flame.filter("request.path", MARKUP);
  assert.deepEqual(await flame.rows("#calls"), callsOfTop("--label", `request.path=${MARKUP}`));
  assert.match((await flame.rows("#calls"))[0], /^handle 1 /);
});

await check("a value has the calls within its own", "nested.html#view=inputs&latency=outer", async (flame, page) => {
  await page.click(".values td >> text=whole");
  assert.equal((await flame.text("#summary")).split(" ")[0], /^Total: (\S+)/.exec(top("nested.pb"))[1]);
  assert.match((await flame.rows("#calls")).join(), /^outer [^,]*$/);
});

await checkInBoth(
  "a slow call has its labels and its size beside it",
  "inputs.html#view=latency",
  async (flame, page) => {
    assert.match(await flame.text("#slowest thead"), /Thread request.path size$/);
    assert.ok((await flame.rows("#slowest")).some((row) => row.endsWith(`${MARKUP} 128`)));
    await page.click("#slowest >> text=onerror");
    assert.ok((await flame.text("#call-name")).endsWith(`call of handle · request.path: ${MARKUP} · size: 128`));
    assert.deepEqual(await page.evaluate(() => [window.injected, document.querySelector("img")]), [undefined, null]);
  },
);

await checkInBoth(
  "time is plotted against size, with the growth that top gives",
  "inputs.html#view=inputs",
  async (flame, page) => {
    const growth = /grows as size\^[\d.]+\d/.exec(top("inputs.pb"))[0];
    assert.equal(await flame.text(".sizes h3"), `Time by size: ${growth}`);
    const dots = await page.$$eval(".size circle", (all) =>
      all.map((dot) => ["cx", "cy"].map((name) => parseFloat(dot.getAttribute(name)))),
    );
    assert.equal(dots.length, 6);
    assert.ok(
      dots.slice(1).every(([x, y], index) => x > dots[index][0] && y < dots[index][1]),
      dots.join(" "),
    );
    await page.locator(".size circle").nth(2).hover({ force: true });
    assert.match(await flame.text("#tooltip"), /^size about 256 Calls 8 /);
    await page.locator(".sizes .slow").last().click();
    assert.match(await flame.text("#call-name"), /^The slowest call of handle/);
  },
);
