// Calls and percentiles, at the top of the page.

/**
 * @typedef {{name: string, calls?: Calls, base?: Calls}} CallsPair only a comparison has a base
 * @typedef {"calls" | "kept" | "work" | "allocs" | "alloc_bytes" | `${"total" | "min" | "p50" | "p90" | "p99" | "max"}_ns`} Measure
 */

const MOST_CALL_ROWS = 500;
/** @type {[string, Measure][]} */
const MEASURES = [
  ["Calls", "calls"],
  ["Kept", "kept"],
  ["Time", "total_ns"],
  ["Min", "min_ns"],
  ["p50", "p50_ns"],
  ["p90", "p90_ns"],
  ["p99", "p99_ns"],
  ["Max", "max_ns"],
  ["Allocs/call", "allocs"],
  ["Bytes/call", "alloc_bytes"],
  ["Work", "work"],
];

/** The functions of both sides, those with the most time first. */
function pairCalls() {
  /** @type {Map<string, CallsPair>} */
  const pairs = new Map(data.calls.map((calls) => [calls.function, { name: calls.function, calls }]));
  for (const base of data.diff?.baseCalls ?? [])
    pairs.set(base.function, { ...pairs.get(base.function), name: base.function, base });
  return [...pairs.values()].sort(
    ({ calls: a }, { calls: b }) => (b?.total_ns ?? 0) - (a?.total_ns ?? 0) || (b?.calls ?? 0) - (a?.calls ?? 0),
  );
}

const callPairs = pairCalls();
const timedPairs = callPairs.filter(({ calls, base }) => hasHistogram(calls) || hasHistogram(base));

/**
 * What adds up over repeated runs is given for one run, and allocations for one call.
 * @param {CallGroup | undefined} calls @param {Measure} key
 */
function measureOfRun(calls, key, runs = 1) {
  const value = calls?.[key];
  if (calls && value !== undefined && key.startsWith("alloc")) return value / Math.max(calls.calls, 1);
  return value !== undefined && ["calls", "kept", "work", "total_ns"].includes(key) ? value / runs : value;
}

/** @param {number | undefined} value @param {Measure} key */
function formatMeasure(value, key) {
  if (value !== undefined && key === "alloc_bytes") return formatValue(value, "bytes");
  // A rare allocation must not pass for none.
  if (value !== undefined && key === "allocs" && value < 100) return String(Number(value.toPrecision(3)));
  return (key.endsWith("_ns") ? formatDuration : formatCount)(value);
}

/** @param {{calls?: CallGroup, base?: CallGroup}} pair @param {Measure} key */
function measureCell(pair, key) {
  const value = measureOfRun(pair.calls, key, data.diff?.newRuns);
  const base = measureOfRun(pair.base, key, data.diff?.baseRuns);
  const change = value === undefined || base === undefined ? "" : ` ${formatChange(base, value)}`;
  return element("td", "", formatMeasure(value, key), element("span", "faint", change));
}

/** A function's calls by their value of a label. @param {Calls | undefined} calls @param {string} key */
function groupsOf(calls, key) {
  return new Map(new Map(Object.entries(calls?.by ?? {})).get(key)?.map((group) => [group.value, group]));
}

/**
 * The calls that have these labels of the program, as report/filter_calls.h has it.
 * @param {Calls | undefined} calls @param {Labels} labels @returns {CallGroup | undefined}
 */
function callsWith(calls, labels) {
  const groups = labels.map(([key, value]) => groupsOf(calls, key).get(value));
  const fewer = groups.filter((group) => group?.calls !== calls?.calls);
  if (fewer.length === 0) return calls;
  return fewer.length === 1 ? fewer[0] : undefined;
}

/** @param {Labels} labels of the program @param {Go} go */
function renderCalls(labels, go) {
  const shown = callPairs
    .map((pair) => ({ pair, calls: callsWith(pair.calls, labels), base: callsWith(pair.base, labels) }))
    .filter(({ calls, base }) => calls ?? base);
  const columns = MEASURES.filter(([, key]) => shown.some(({ calls }) => calls?.[key] !== undefined));
  const timed = new Set(timedPairs);
  const rows = shown.slice(0, MOST_CALL_ROWS).map(({ pair, ...sides }) => {
    const name = cutTo(pair.name, 200);
    const showLatency = () => go({ view: "latency", latency: pair.name });
    const cells = [
      element("td", "name", timed.has(pair) ? button(name, showLatency) : name),
      ...columns.map(([, key]) => measureCell(sides, key)),
    ];
    cells[0].title = cutTo(pair.name, LONGEST_SHOWN_NAME);
    if (!pair.calls || sides.calls !== pair.calls || !hasHistogram(pair.calls)) return cells;
    const bars = histogramBars(pair.calls, axisOf([pair.calls]), 24);
    bars.addEventListener("click", showLatency);
    return [...cells, element("td", "", bars)];
  });
  const headings = columns.map(([text]) => element("th", "", text));
  byId("calls").replaceChildren(table([element("th", "name", "Function"), ...headings, element("th", "")], rows));
  byId("calls").hidden = rows.length === 0;
}
