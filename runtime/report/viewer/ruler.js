// What the time axis and the timeline share: the ticks along a period, and selecting a part of it by dragging.

const TICK_SPACING = 76;
const GRIP = 5;
const LEAST_DRAG = 3;

/** The least of 1, 2, 5, 10, 20 and so on that is not below `least`. @param {number} least */
function roundStep(least) {
  const decade = 10 ** Math.floor(Math.log10(Math.max(least, 1)));
  return decade * ([1, 2, 5].find((step) => step * decade >= least) ?? 10);
}

/** @param {Period} period @param {number} width */
function rulerTicks(period, width) {
  const step = roundStep((lengthOf(period) * TICK_SPACING) / Math.max(width, 1));
  const decimals = Math.max(0, 9 - Math.floor(Math.log10(step)));
  const ticks = [];
  for (let index = Math.ceil(period.from / step); index * step < period.to && ticks.length < 100; index++) {
    const position = (index * step - period.from) / lengthOf(period);
    const text = `${((index * step) / 1e9).toFixed(decimals)}s`;
    const tick = element("span", "", (1 - position) * width > 7 * text.length + 6 ? text : "");
    tick.style.left = `${100 * position}%`;
    ticks.push(tick);
  }
  return ticks;
}

/**
 * Shades what lies outside `range` in the plots within `area`.
 * @param {HTMLElement} area @param {Period} shown @param {Period | null} range
 */
function shadeOutside(area, shown, range) {
  area.classList.toggle("ranged", range !== null);
  for (const edge of /** @type {const} */ (["from", "to"])) {
    const position = ((range ?? shown)[edge] - shown.from) / lengthOf(shown);
    area.style.setProperty(`--${edge}`, `${100 * Math.min(1, Math.max(0, position))}%`);
  }
}

/**
 * @typedef {object} Draggable
 * @property {() => Period} shown
 * @property {() => Period | null} range whose edges can be gripped
 * @property {(range: Period) => void} move
 * @property {(range: Period | null, event: PointerEvent) => void} end it gets null after a click
 */

class Drag {
  /** @param {HTMLElement} plot @param {Draggable} target */
  constructor(plot, target) {
    this.plot = plot;
    this.target = target;
    /** @type {{x: number, anchor: number, range: Period | null} | null} while the button is down */
    this.held = null;
    plot.addEventListener("pointerdown", (event) => this.start(event));
    plot.addEventListener("pointermove", (event) => this.move(event));
    plot.addEventListener("pointerup", (event) => this.end(event));
    plot.addEventListener("pointercancel", (event) => (this.held?.range ? this.end(event) : (this.held = null)));
  }

  /** As round a time as is within a pixel of the pointer. @param {number} x */
  timeAt(x) {
    const { left, width } = this.plot.getBoundingClientRect();
    const shown = this.target.shown();
    const step = 10 ** Math.max(0, Math.floor(Math.log10((2 * lengthOf(shown)) / width)));
    const time = step * Math.round((shown.from + ((x - left) / width) * lengthOf(shown)) / step);
    return Math.min(shown.to, Math.max(shown.from, time));
  }

  /** If the pointer is on an edge of the range, the other edge. @param {number} x */
  anchorAt(x) {
    const [range, shown] = [this.target.range(), this.target.shown()];
    if (!range) return undefined;
    const { left, width } = this.plot.getBoundingClientRect();
    const [toStart, toEnd] = [range.from, range.to].map((time) =>
      Math.abs(left + ((time - shown.from) / lengthOf(shown)) * width - x),
    );
    return Math.min(toStart, toEnd) > GRIP ? undefined : toStart < toEnd ? range.to : range.from;
  }

  /** @param {PointerEvent} event */
  start({ button, target, clientX, pointerId }) {
    if (button !== 0 || target instanceof HTMLButtonElement) return;
    this.held = { x: clientX, anchor: this.anchorAt(clientX) ?? this.timeAt(clientX), range: null };
    this.plot.setPointerCapture(pointerId);
  }

  /** @param {PointerEvent} event */
  move({ clientX }) {
    const { held } = this;
    this.plot.classList.toggle("grips", held ? held.range !== null : this.anchorAt(clientX) !== undefined);
    if (!held || (!held.range && Math.abs(clientX - held.x) < LEAST_DRAG)) return;
    const time = this.timeAt(clientX);
    if (time === held.anchor) return;
    held.range = { from: Math.min(time, held.anchor), to: Math.max(time, held.anchor) };
    this.target.move(held.range);
  }

  /** @param {PointerEvent} event */
  end(event) {
    const { held } = this;
    this.held = null;
    this.plot.classList.remove("grips");
    if (held) this.target.end(held.range, event);
  }
}
