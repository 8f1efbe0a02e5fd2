// The page's script makes sums that `nexus top` makes in C++. These checks hold the two together.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { check, checkInBoth } from "./check.js";
import { tableOf, top } from "./top.js";

function optionsFor(address) {
  return [...new URLSearchParams(address)].flatMap(([key, value]) => {
    if (key.startsWith("label.")) return ["--label", `${key.slice("label.".length)}=${value}`];
    return key === "mine" ? ["--mine"] : [`--${key}`, value];
  });
}

const CASES = [
  ["game", "from=0.123456789s&to=0.5431s", checkInBoth],
  ["game", "from=0.333333s&type=samples"],
  ["game", "from=0.51s&to=0.812s&mine=1&label.state=blocked"],
  ["frames", "from=0.2s&to=1.7s&mine=1"],
  ["shop", "mine=1"],
  ["locks", "label.state=blocked"],
  ["waits", "mine=1"],
  ["waits", "from=0.1234s&to=0.8765s&label.thread=main"],
];

for (const [name, address, checkWith = check] of CASES) {
  await checkWith(
    `${name}.pb has the sums of top with ${address}`,
    `${name}.html#view=functions&${address}`,
    async (flame, page) => {
      await page.setViewportSize({ width: 1280, height: 1600 });
      const words = [`${name}.pb`, ...optionsFor(address)];
      const text = top(...words);
      assert.equal((await flame.text("#summary")).split(" ")[0], /^Total: (\S+)/.exec(text)[1]);

      const functions = tableOf(text, /self%/).map((cells) => cells.slice(0, 5).join(" "));
      await page.waitForSelector(`#functions tbody tr >> nth=${functions.length - 1}`);
      const cellsOf = (rows) =>
        rows.map((row) =>
          [...row.cells]
            .slice(0, 5)
            .map((cell) => cell.innerText)
            .join(" "),
        );
      assert.deepEqual((await page.$$eval("#functions tbody tr", cellsOf)).sort(), functions.sort());

      // The page has what was waited for before the two numbers.
      const waits = tableOf(text, /most of it/).map(([waited, share, kind, ...rest]) => {
        const name = /^(sleep|cpu|stopped|unknown|all)$/.test(kind) ? [] : rest.splice(0, 1);
        return [kind, ...name, waited, share, ...rest].join(" ");
      });
      assert.deepEqual(await flame.texts("#waits :is(tbody, tfoot) tr:visible"), waits);

      if ((await page.isHidden("#axis")) || /label|type/.test(address)) return;
      await page.click("#show-threads");
      const times = await flame.texts("#track-times div");
      const names = await flame.texts("#track-names button :first-child");
      const byThread = top(...words, "--threads");
      const threads = tableOf(byThread, /hottest function/).map((cells) => cells.slice(1, 5).join(" "));
      const suspended = /^(\S+) in suspended coroutines/m.exec(byThread);
      if (suspended) threads.push(`0 0 ${suspended[1]} [suspended]`);
      const tracks = times.map((row, track) => `${row} ${names[track]}`).filter((row) => !row.startsWith("0 0 0"));
      assert.deepEqual(tracks.sort(), threads.sort());
    },
  );
}

await check("the page counts the samples that top counts", "half-rate.html", async (flame) => {
  assert.match(top("--type", "cpu", "work-new.pb"), /^Total: 300.00ms cpu, 150 samples/);
  assert.match(await flame.text("#summary"), /^300.00ms cpu · 150 samples/);
});

await check("a growth of work does not pass for one of time", "half-rate.html#view=inputs", async (flame) => {
  assert.match(top("work-new.pb"), /grows as size\^2.0 in work/);
  assert.equal(await flame.text(".sizes h3"), "Time by size: grows as size^2.0 in work");
});

for (const file of ["work.html", "work-twice.html"]) {
  await check(`${file} has the noise of diff`, `${file}#view=functions`, async (flame) => {
    const words = ["diff", "--json", "--type", "work", "work-base.pb", "work-new.pb"];
    const { functions } = JSON.parse(execFileSync("nexus", words, { encoding: "utf8" }));
    const rows = await flame.rows("#functions");
    for (const [name, isNoise] of Object.entries({ changed: false, moved: true })) {
      assert.equal(functions.find((row) => row.name === name).noise, isNoise);
      assert.equal(rows.find((row) => row.endsWith(name)).includes("≈"), isNoise);
    }
  });
}
