// Calls and percentiles at the top of the page, and one function's histogram and slowest calls.

const MOST_CALL_ROWS = 500;
const rankedCalls = [...data.calls].sort(
  (a, b) => (b.total_ns ?? 0) - (a.total_ns ?? 0) || b.calls - a.calls,
);

/** @param {Calls} calls */
function hasHistogram(calls) {
  return Boolean(calls.histogram?.length);
}

/** Durations lie on a logarithmic axis, from 0 to 1. @param {Calls} calls */
function axisOf(calls) {
  const low = Math.max(1, calls.min_ns ?? 1) / 1.1;
  const span = Math.log((Math.max(low, calls.max_ns ?? 1) * 1.1) / low);
  return {
    positionOf: (/** @type {number} */ ns) => Math.min(1, Math.log(Math.max(ns, low) / low) / span),
    durationAt: (/** @type {number} */ position) => Math.round(low * Math.exp(position * span)),
  };
}

/** @param {Calls} calls @param {number} count of bars */
function histogramBars(calls, count) {
  const axis = axisOf(calls);
  const bins = Array.from({ length: count }, () => 0);
  for (const [ns, times] of calls.histogram ?? [])
    bins[Math.min(count - 1, Math.floor(axis.positionOf(ns) * count))] += times;
  const highest = Math.max(...bins);
  const bars = bins.map((times, bin) => {
    const bar = element("div", "");
    // The rare slow call is the one that is looked for.
    bar.style.height = times ? `max(3px, ${(100 * times) / highest}%)` : "0";
    const [from, to] = [bin, bin + 1].map((edge) => formatDuration(axis.durationAt(edge / count)));
    bar.title = `${formatCount(times)} between ${from} and ${to}`;
    return bar;
  });
  return element("div", "bars", ...bars);
}

/** The roundest durations of which a few lie in the range. @param {number} low @param {number} high */
function roundDurations(low, high) {
  const decades = Array.from({ length: 20 }, (_, power) => 10 ** power);
  const candidates = [[1], [1, 2, 5], [1, 1.5, 2, 3, 4, 5, 6, 7, 8, 9]].map((steps) =>
    decades.flatMap((decade) => steps.map((step) => step * decade)).filter((ns) => ns >= low && ns <= high),
  );
  return candidates.find((durations) => durations.length >= 3) ?? [low, high];
}

/** @param {Calls} calls */
function histogramPlot(calls) {
  const axis = axisOf(calls);
  /** @param {string} className @param {string} text @param {number} position */
  const mark = (className, text, position) => {
    const made = element("span", className, text);
    made.style.left = `${100 * position}%`;
    return made;
  };
  const ticks = roundDurations(axis.durationAt(0), axis.durationAt(1)).map((ns) =>
    mark("tick", formatDuration(ns).replace(".00", ""), axis.positionOf(ns)),
  );
  const ranks = Object.entries({ p50: calls.p50_ns ?? 0, p99: calls.p99_ns ?? 0 }).map(([name, ns], row) => {
    const position = axis.positionOf(ns);
    const made = mark(position > 0.8 ? "rank flipped" : "rank", `${name} ${formatDuration(ns)}`, position);
    made.style.top = `${20 * row}px`;
    return made;
  });
  return element("div", "plot", histogramBars(calls, 60), ...ticks, ...ranks);
}

/** @param {SlowCall[]} slowest */
function slowestTable(slowest) {
  const rows = slowest.map(({ duration_ns, start_ns, thread, tid }) => {
    const clock = new Date(start_ns / 1e6).toISOString().slice(11, 23);
    return [
      element("td", "", formatDuration(duration_ns)),
      element("td", "", `${((start_ns - data.timeNs) / 1e9).toFixed(3)}s`),
      ...(data.timeNs ? [element("td", "faint", clock)] : []),
      element("td", "name", thread ? `${cutTo(thread, 40)} (${tid})` : `${tid}`),
    ];
  });
  const headings = ["Duration", "Start", ...(data.timeNs ? ["UTC"] : [])].map((text) =>
    element("th", "", text),
  );
  return table([...headings, element("th", "name", "Thread")], rows);
}

/** @param {Calls} calls */
function renderLatency(calls) {
  const histogram = element(
    "section",
    "",
    element("h2", "", `Calls of ${cutTo(calls.function, 200)} by duration`),
    histogramPlot(calls),
  );
  const slowest = element(
    "section",
    "",
    element("h2", "", "Slowest calls"),
    slowestTable(calls.slowest ?? []),
  );
  histogram.id = "histogram";
  slowest.id = "slowest";
  slowest.hidden = !calls.slowest?.length;
  byId("latency").replaceChildren(histogram, slowest);
}

/** @param {(calls: Calls) => void} showLatency */
function renderCalls(showLatency) {
  /** @type {[string, "calls" | "kept" | `${"total" | "min" | "p50" | "p90" | "p99" | "max"}_ns`][]} */
  const measures = [
    ["Calls", "calls"],
    ["Kept", "kept"],
    ["Time", "total_ns"],
    ["Min", "min_ns"],
    ["p50", "p50_ns"],
    ["p90", "p90_ns"],
    ["p99", "p99_ns"],
    ["Max", "max_ns"],
  ];
  const columns = measures.filter(([, key]) => rankedCalls.some((calls) => calls[key] !== undefined));
  const baseCalls = new Map(data.diff?.baseCalls.map((calls) => [calls.function, calls]));
  const rows = rankedCalls.slice(0, MOST_CALL_ROWS).map((calls) => {
    const name = cutTo(calls.function, 200);
    const numbers = columns.map(([, key]) => {
      const [value, base] = [calls[key], baseCalls.get(calls.function)?.[key]];
      const change = value === undefined || base === undefined ? "" : ` ${formatChange(base, value)}`;
      return element(
        "td",
        "",
        (key.endsWith("_ns") ? formatDuration : formatCount)(value),
        element("span", "faint", change),
      );
    });
    if (!hasHistogram(calls)) return [element("td", "name", name), ...numbers];
    const bars = histogramBars(calls, 24);
    bars.addEventListener("click", () => showLatency(calls));
    return [
      element(
        "td",
        "name",
        button(name, () => showLatency(calls)),
      ),
      ...numbers,
      element("td", "", bars),
    ];
  });
  const headings = [
    element("th", "name", "Function"),
    ...columns.map(([text]) => element("th", "", text)),
    element("th", ""),
  ];
  byId("calls").replaceChildren(table(headings, rows));
  byId("calls").hidden = rows.length === 0;
}
