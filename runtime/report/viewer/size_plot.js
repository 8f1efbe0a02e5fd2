// The time of a function's calls against their size. Both axes are logarithmic, so a power is a straight line.

/** A logarithmic axis has no place for size 0. @param {Calls | undefined} calls */
function sizePoints(calls) {
  return (calls?.sizes ?? []).filter(({ size, p50_ns }) => size > 0 && p50_ns !== undefined);
}

/** @param {string} tag @param {Record<string, string>} attributes @param {(Node | string)[]} children */
function svgElement(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

/** As `nexus top` has it. @param {Calls | undefined} calls */
function describeGrowth(calls) {
  if (calls?.growth === undefined) return "";
  return `grows as size^${fixed(calls.growth, 1)}${calls.sizes?.some(({ work }) => work) ? " in work" : ""}`;
}

/** "250", "1.5k" or "2M". @param {number} size */
function formatSize(size) {
  return size.toLocaleString("en-US", { notation: "compact", maximumSignificantDigits: 3 }).replace("K", "k");
}

class SizePlot {
  /** @param {Calls[]} sides */
  constructor(sides) {
    const points = sides.flatMap(sizePoints);
    const sizes = [...points, ...sides.flatMap(({ slowest }) => slowest ?? [])].flatMap(({ size }) =>
      size ? [size] : [],
    );
    this.sizes = logAxis(Math.min(...sizes), Math.max(...sizes), 1.25);
    this.times = logAxis(
      Math.min(...points.map((point) => point.min_ns ?? 1)),
      Math.max(...points.map((point) => point.max_ns ?? 1)),
      1.25,
    );
  }

  /** @param {number} size */
  x(size) {
    return `${100 * this.sizes.positionOf(size)}%`;
  }

  /** @param {number | undefined} ns */
  y(ns) {
    return `${100 - 100 * this.times.positionOf(ns ?? 1)}%`;
  }

  grid() {
    const ticksOf = (/** @type {Axis} */ axis) => {
      const all = roundValues(axis.valueAt(0), axis.valueAt(1));
      return all.filter((_, index) => index % Math.ceil(all.length / 8) === 0);
    };
    const across = ticksOf(this.times).flatMap((ns) => [
      svgElement("line", { x1: "0", x2: "100%", y1: this.y(ns), y2: this.y(ns) }),
      svgElement(
        "text",
        { x: "-6", y: this.y(ns), dy: "4", "text-anchor": "end" },
        formatDuration(ns).replace(".00", ""),
      ),
    ]);
    const down = ticksOf(this.sizes).flatMap((size) => [
      svgElement("line", { x1: this.x(size), x2: this.x(size), y1: "0", y2: "100%" }),
      svgElement("text", { x: this.x(size), y: "100%", dy: "16", "text-anchor": "middle" }, formatSize(size)),
    ]);
    return svgElement("g", { class: "grid" }, ...across, ...down);
  }

  /**
   * A dot for the median of each size, on a line from its fastest call to its slowest.
   * @param {Calls} calls @param {string} className
   */
  medians(calls, className) {
    const dots = sizePoints(calls).map((point) => {
      const x = this.x(point.size);
      const dot = svgElement(
        "g",
        { class: "size" },
        svgElement("line", { x1: x, x2: x, y1: this.y(point.min_ns), y2: this.y(point.max_ns) }),
        svgElement("circle", { cx: x, cy: this.y(point.p50_ns), r: "3" }),
      );
      const facts = () =>
        MEASURES.flatMap(([name, key]) =>
          point[key] === undefined ? [] : /** @type {Facts} */ ([[name, formatMeasure(point[key], key)]]),
        );
      addTooltip(dot, () => tooltipParts([`size about ${formatCount(point.size)}`], facts()));
      return dot;
    });
    return svgElement("g", { class: className }, ...this.trend(calls), ...dots);
  }

  /** The line of the growth, with half of the medians on each side. @param {Calls} calls */
  trend(calls) {
    const { growth } = calls;
    if (growth === undefined) return [];
    const points = sizePoints(calls);
    const factor = points.map(({ size, p50_ns = 1 }) => p50_ns / size ** growth).sort((a, b) => a - b)[
      points.length >> 1
    ];
    const [least, most] = [0, 1].map((edge) => (this.times.valueAt(edge) / factor) ** (1 / growth));
    const [from, to] = [Math.max(least, points[0].size), Math.min(most, points[points.length - 1].size)];
    const [y1, y2] = [from, to].map((size) => this.y(factor * size ** growth));
    return [svgElement("line", { class: "trend", x1: this.x(from), x2: this.x(to), y1, y2 })];
  }

  /** A ring for each of the slowest calls, which opens it. @param {Calls} calls @param {ShowCall} showCall */
  slowest(calls, showCall) {
    return (calls.slowest ?? [])
      .flatMap((call, index) => {
        if (!call.size) return [];
        const ring = svgElement("circle", {
          class: "slow",
          cx: this.x(call.size),
          cy: this.y(call.duration_ns),
          r: "5",
        });
        addTooltip(ring, () =>
          tooltipParts([`${formatDuration(call.duration_ns)}, the ${formatRank(index + 1)}`], inputsOf(call)),
        );
        ring.addEventListener("click", () => showCall(calls, index + 1));
        return [ring];
      })
      .reverse();
  }
}

/** Nothing if the calls have no sizes. @param {CallsPair} pair @param {ShowCall} showCall */
function sizePlot({ base, calls }, showCall) {
  const sides = [base, calls].flatMap((side) => (side && sizePoints(side).length > 0 ? [side] : []));
  if (sides.length === 0) return [];
  const plot = new SizePlot(sides);
  const rings = calls && !data.diff ? plot.slowest(calls, showCall) : [];
  const medians = sides.map((side) => plot.medians(side, side === base ? "base" : "new"));
  const growths = sides.map(
    (side) => describeGrowth(side) && `${data.diff ? (side === base ? "base " : "new ") : ""}${describeGrowth(side)}`,
  );
  const title = ["Time by size", growths.filter(Boolean).join(", ")].filter(Boolean).join(": ");
  const key = `Dots are medians${data.diff ? ", grey for the base" : ""}; lines reach from the fastest call to the slowest${rings.length ? "; rings are the slowest calls" : ""}`;
  const picture = svgElement("svg", { role: "img", "aria-label": title }, plot.grid(), ...medians, ...rings);
  return [element("section", "sizes", element("h3", "", title), picture, element("p", "faint", key))];
}
