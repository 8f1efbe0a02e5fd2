// Profiles with negative values. lit/cli/Inputs/make_differences.py has the numbers.
import assert from "node:assert/strict";
import { check } from "./check.js";

await check("a box is as wide as its magnitudes, and coloured as far as they differ", "even.html", async (flame) => {
  assert.match(await flame.text("#summary"), /\+500.00ms and -500.00ms; shares are of 1.00s, the two together/);
  assert.equal(await flame.text("#legend"), "more less unchanged merged");
  assert.equal(await flame.pointAt(1, 0.5), "0 (0.0%) main");
  assert.equal(await flame.pointAt(2, 0.48), "300.00ms (30.0%) parse");
  assert.equal(await flame.pointAt(2, 0.52), "-300.00ms (-30.0%) render");
  assert.equal(await flame.pointAt(2, 0.82), "0 (0.0%) tidy");
  const colours = await Promise.all([0.28, 0.32, 0.7, 0.9].map((across) => flame.colourAt(2, across)));
  assert.deepEqual(colours, ["warm", "grey", "blue", "grey"]);
  assert.equal(await flame.search("render"), "Matched -300.00ms (-30.0%)");
});

await check("neighbours and lines keep their signs", "even.html", async (flame, page) => {
  await flame.press("6");
  await page.click("#picker >> text=malloc");
  assert.deepEqual(await flame.rows("#callers-of"), ["400.00ms 57.1% parse", "-300.00ms -42.9% render"]);
  await flame.press("5");
  await page.click("#picker >> text=tidy");
  assert.deepEqual(await flame.rows(".listing"), ["100.00ms 100.00ms 10.0% 7", "-100.00ms -100.00ms -10.0% 8"]);
});

await check("shares are of the base where pprof has marked one", "marked.html", async (flame) => {
  assert.match(await flame.text("#summary"), /shares are of 1.00s, the base's total/);
  await flame.press("3");
  assert.deepEqual((await flame.rows("#functions")).slice(0, 2), [
    "-500.00ms -50.0% -500.00ms -50.0% render",
    "100.00ms 10.0% 100.00ms 10.0% parse app.cpp",
  ]);
});
