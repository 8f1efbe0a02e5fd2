// One function's histogram and slowest calls. A comparison has those of both sides, on one axis.

/** @param {Calls | undefined} calls */
function hasHistogram(calls) {
  return Boolean(calls?.histogram?.length);
}

/**
 * Positions on it are from 0 to 1.
 * @param {number} least @param {number} most
 * @param {number} margin a factor at each end
 */
function logAxis(least, most, margin) {
  const low = Math.max(1, least) / margin;
  const span = Math.log((Math.max(low, most) * margin) / low);
  return {
    positionOf: (/** @type {number} */ value) => Math.min(1, Math.log(Math.max(value, low) / low) / span),
    valueAt: (/** @type {number} */ position) => Math.round(low * Math.exp(position * span)),
  };
}

/** @typedef {ReturnType<typeof logAxis>} Axis */

/** The axis of their durations. @param {Calls[]} sides */
function axisOf(sides) {
  return logAxis(
    Math.min(...sides.map((calls) => calls.min_ns ?? 1)),
    Math.max(...sides.map((calls) => calls.max_ns ?? 1)),
    1.1,
  );
}

/** @param {Calls} calls @param {Axis} axis @param {number} count of bars */
function histogramBars(calls, axis, count) {
  const bins = Array.from({ length: count }, () => 0);
  for (const [ns, times] of calls.histogram ?? [])
    bins[Math.min(count - 1, Math.floor(axis.positionOf(ns) * count))] += times;
  const highest = Math.max(...bins);
  const bars = bins.map((times, bin) => {
    const bar = element("div", "");
    // The rare slow call is the one that is looked for.
    bar.style.height = times ? `max(3px, ${(100 * times) / highest}%)` : "0";
    const [from, to] = [bin, bin + 1].map((edge) => formatDuration(axis.valueAt(edge / count)));
    bar.title = `${formatCount(times)} between ${from} and ${to}`;
    return bar;
  });
  return element("div", "bars", ...bars);
}

/** The roundest values of which a few lie in the range. @param {number} low @param {number} high */
function roundValues(low, high) {
  const decades = Array.from({ length: 20 }, (_, power) => 10 ** power);
  const candidates = [[1], [1, 2, 5], [1, 1.5, 2, 3, 4, 5, 6, 7, 8, 9]].map((steps) =>
    decades
      .flatMap((decade) => steps.map((step) => step * decade))
      .filter((value) => value >= low && value <= high && Number.isInteger(value)),
  );
  return candidates.find((values) => values.length >= 3) ?? [...new Set([low, high])];
}

/** @param {Calls} calls @param {Axis} axis */
function histogramPlot(calls, axis) {
  /** @param {string} className @param {string} text @param {number} position */
  const mark = (className, text, position) => {
    const made = element("span", className, text);
    made.style.left = `${100 * position}%`;
    return made;
  };
  const ticks = roundValues(axis.valueAt(0), axis.valueAt(1)).map((ns) =>
    mark("tick", formatDuration(ns).replace(".00", ""), axis.positionOf(ns)),
  );
  const ranks = Object.entries({ p50: calls.p50_ns ?? 0, p99: calls.p99_ns ?? 0 }).map(([name, ns], row) => {
    const position = axis.positionOf(ns);
    const made = mark(position > 0.8 ? "rank flipped" : "rank", `${name} ${formatDuration(ns)}`, position);
    made.style.top = `${20 * row}px`;
    return made;
  });
  return element("div", "plot", histogramBars(calls, axis, 60), ...ticks, ...ranks);
}

/** @typedef {(calls: Calls, rank: number) => void} ShowCall */

/** In a comparison each start counts from that of its own run. @param {Calls} calls @param {ShowCall} showCall */
function slowestTable(calls, showCall) {
  const origin = data.diff ? 0 : data.timeNs;
  const keys = [...new Set(calls.slowest?.flatMap((call) => inputsOf(call).map(([key]) => key)))];
  const rows = (calls.slowest ?? []).map((call, index) => {
    const { duration_ns, start_ns } = call;
    const inputs = new Map(inputsOf(call));
    const show = () => showCall(calls, index + 1);
    const duration = formatDuration(duration_ns);
    const clock = new Date(start_ns / 1e6).toISOString().slice(11, 23);
    const row = element(
      "tr",
      data.diff ? "" : "link",
      element("td", "", data.diff ? duration : element("button", "", duration)),
      element("td", "", `${((start_ns - origin) / 1e9).toFixed(3)}s`),
      ...(origin ? [element("td", "faint", clock)] : []),
      element("td", "name", formatThread(call)),
      ...keys.map((key) => element("td", "name input", inputs.get(key) ?? "")),
    );
    if (!data.diff) row.addEventListener("click", show);
    return row;
  });
  const headings = ["Duration", "Start", ...(origin ? ["UTC"] : [])].map((text) => element("th", "", text));
  const made = table([...headings, ...["Thread", ...keys].map((text) => element("th", "name", text))], []);
  made.tBodies[0].append(...rows);
  return made;
}

/** @param {CallsPair} pair @param {ShowCall} showCall */
function renderLatency({ base, calls }, showCall) {
  const axis = axisOf([base, calls].flatMap((side) => (side && hasHistogram(side) ? [side] : [])));
  /** @param {Calls | undefined} side @param {string} prefix of the ids @param {string} title */
  const sections = (side, prefix, title) => {
    if (!side || !hasHistogram(side)) return [];
    const heading = element("h2", "", `${title} of ${cutTo(side.function, 200)} by duration`);
    const histogram = element("section", "histogram", heading, histogramPlot(side, axis));
    const slowest = element("section", "slowest", element("h2", "", "Slowest calls"), slowestTable(side, showCall));
    histogram.id = `${prefix}histogram`;
    slowest.id = `${prefix}slowest`;
    slowest.hidden = !side.slowest?.length;
    return [element("div", "side", histogram, slowest)];
  };
  byId("latency").replaceChildren(
    ...sections(base, "base-", "Base: calls"),
    ...sections(calls, "", data.diff ? "New: calls" : "Calls"),
  );
}
