// Draws the lanes of the selected range one below another, and narrows the range by mouse and keyboard.

const BAR_ROW = 18;
const STATE_ROW = 8;
const LANE_HEADING = 26;
/** The height of a lane that is not yet laid out. */
const GUESSED_LANE = 160;

class Timeline {
  /** @param {Page} page */
  constructor(page) {
    this.page = page;
    this.area = byId("timeline");
    this.canvas = /** @type {HTMLCanvasElement} */ (byId("bars"));
    this.period = wholeRun;
    /** @type {Stacks} */
    this.stacks = samples;
    /** @type {{top: number, bars: Bar[]}[]} */
    this.rows = [];
    this.height = 0;
    /** @type {Map<string, number>} by its title, the height of each laid-out lane's row of states */
    this.laneTops = new Map();
    this.latestArrows = latest();
    /** @type {Lane[]} those that have not come into sight yet */
    this.waiting = [];
    /** @type {Set<string>} the titles of the lanes that show only their states */
    this.folded = new Set();
    /** @type {Bar | null} under the mouse, or picked with the arrow keys */
    this.current = null;
    this.latestLanes = latest();
    this.width = 0;
    /** What `sizeNow` gave when the view was last rendered. */
    this.size = "";

    const drag = new Drag(byId("lanes"), {
      shown: () => this.period,
      range: () => null,
      move: (range) => shadeOutside(this.area, this.period, range),
      end: (range, event) => this.narrowTo(range ?? this.barAt(event)),
    });
    byId("lanes").addEventListener("mousemove", (event) =>
      this.pointAt(drag.held?.range ? null : this.barAt(event), event),
    );
    byId("lanes").addEventListener("mouseleave", () => this.pointAt(null));
    this.area.addEventListener("scroll", () => this.draw());
    // Showing the view resizes it too, and has drawn it already.
    new ResizeObserver(() => this.area.hidden || this.size === this.sizeNow() || this.render()).observe(this.area);
  }

  sizeNow() {
    return `${this.area.clientWidth} ${this.area.clientHeight}`;
  }

  /** The open call's thread comes first, then those that worked for it, and then those that ran the most. */
  findLanes() {
    const { labels, call } = this.page.state;
    const ownSets = call ? setsWith(ownLabelsOf(call)) : [];
    const isOfCall = (/** @type {Lane} */ { sets }) =>
      call && sets.some((set) => tidBySet[set] === String(call.tid)) ? 2 : Number(sets.some((set) => ownSets[set]));
    const busy = (/** @type {Lane} */ { times }) => times[RUNNING] + times[WAITING];
    return lanesIn(this.period, labels).sort((a, b) => isOfCall(b) - isOfCall(a) || busy(b) - busy(a));
  }

  render() {
    const { range, labels, call } = this.page.state;
    const width = (this.width = byId("lanes").clientWidth);
    this.size = this.sizeNow();
    this.period = range ?? this.page.axis.shown();
    this.stacks = this.page.laneStacks();
    this.latestLanes(
      [this.period.from, this.period.to, JSON.stringify(labels), call, this.stacks, width, [...this.folded].join()],
      () => {
        this.pointAt(null);
        this.waiting = this.findLanes();
        this.rows = [];
        this.height = 0;
        this.laneTops = new Map();
        byId("lane-names").replaceChildren();
        byId("lane-remark").textContent = this.remark(this.waiting.length);
        byId("lane-ruler").replaceChildren(...rulerTicks(this.period, width));
      },
    );
    shadeOutside(this.area, this.period, null);
    sizeCanvas(this.canvas, width, Math.max(0, this.area.clientHeight - byId("lane-ruler").offsetHeight));
    this.draw();
  }

  /** Lays out the lanes down to a height. @param {number} bottom */
  reach(bottom) {
    const pixel = lengthOf(this.period) / Math.max(this.canvas.clientWidth, 1);
    for (let lane; this.height < bottom && (lane = this.waiting.shift());) {
      const rows = rowsOfLane(lane, this.stacks, pixel);
      const heading = this.heading(lane.title, describeLane(lane, this.stacks, this.period));
      heading.style.top = `${this.height}px`;
      byId("lane-names").append(heading);
      this.height += LANE_HEADING;
      this.laneTops.set(lane.title, this.height + STATE_ROW / 2);
      for (const bars of this.folded.has(lane.title) ? rows.slice(0, 1) : rows) {
        this.rows.push({ top: this.height, bars });
        this.height += heightOf(bars[0]);
      }
    }
    byId("lane-remark").style.top = `${this.height}px`;
    byId("lanes").style.height = `${this.height + this.waiting.length * GUESSED_LANE + 2 * LANE_HEADING}px`;
    this.latestArrows([this.laneTops, this.laneTops.size], () => this.renderWakeUps());
  }

  renderWakeUps() {
    const heightsOf = (/** @type {WakeUp} */ wakeUp) =>
      [`${cutTo(wakerOf(wakeUp), 100)} (${wakeUp.wakerTid})`, laneTitleOf(wakeUp.sample)].map((title) =>
        this.laneTops.get(title),
      );
    byId("lane-arrows").replaceChildren(
      ...wakeUpArrows(this.period, this.canvas.clientWidth, this.page.state.labels, heightsOf),
    );
  }

  /** Why threads are missing. @param {number} count of lanes */
  remark(count) {
    const { call, labels } = this.page.state;
    if (call && !wasKept(call)) return "This call was below slower_than, so its samples were not kept.";
    if (count === 0)
      return labels.length > 0 ? "No samples in this range pass the filters." : "There are no samples in this range.";
    const lacksOthers = call && count === 1 && scopeBySet.includes("inside") && !scopeBySet.includes("other");
    return lacksOthers ? "To see what the other threads did meanwhile, record with threads=all." : "";
  }

  /** @param {string} title @param {string} summary */
  heading(title, summary) {
    const fold = button(title, () => {
      if (!this.folded.delete(title)) this.folded.add(title);
      this.render();
      [...this.area.querySelectorAll("button")].find(({ textContent }) => textContent === title)?.focus();
    });
    fold.ariaExpanded = String(!this.folded.has(title));
    const text = element("span", "faint", summary);
    text.title = summary;
    return element("div", "", fold, text);
  }

  /** @param {Period} period */
  extentOf({ from, to }) {
    const scale = this.width / lengthOf(this.period);
    const [left, right] = [from, to].map((time) => Math.round((time - this.period.from) * scale));
    return { left, width: Math.max(1, right - left - Number(right - left > 3)) };
  }

  /** @param {Bar} bar */
  labelOf({ name, depth }) {
    if (name === MERGED) return depth < 0 ? "changing states" : "brief calls";
    return depth < 0 ? STATE_NAMES[name] : shortName(name);
  }

  /**
   * The bar's colours from top to bottom, each with its share of the height.
   * @param {Bar} bar @returns {[string, number][]}
   */
  coloursOf({ name, depth, lane, first, last }) {
    if (depth < 0 && name !== MERGED) return [[palette.states[name], 1]];
    const times = [0, 0, 0];
    for (let at = first; at < last && (name === MERGED || times[RUNNING] === 0); at++)
      times[sampleStates[lane.pieces[at].sample]] += lane.pieces[at].weight;
    const total = times[RUNNING] + times[WAITING] + times[BLOCKED];
    if (depth < 0) return [BLOCKED, WAITING, RUNNING].map((state) => [palette.states[state], times[state] / total]);
    const { sample } = lane.pieces[first];
    if (this.stacks.offsets[sample] + depth >= holdersStart(this.stacks, sample) && name !== waitingName)
      return [[palette.holder, 1]];
    if (times[RUNNING] === 0 && times[BLOCKED] > 0 && name !== waitingName) return [[palette.blocked, 1]];
    return [[name === MERGED ? palette.merged : shadeOf(name), 1]];
  }

  draw() {
    if (this.area.hidden) return;
    this.reach(this.area.scrollTop + this.area.clientHeight);
    const context = clearedContext(this.canvas);
    const characterWidth = context.measureText("m").width;
    const matches = this.page.matches();
    for (const { top, bars } of this.rows) {
      const y = top - this.area.scrollTop;
      if (y + BAR_ROW < 0 || y > this.canvas.clientHeight + LANE_HEADING) continue;
      for (const bar of bars) this.drawBar(context, bar, y, characterWidth, matches);
      if (bars[0]?.depth < 0) this.drawBrackets(context, bars[0].lane, y);
    }
  }

  /**
   * @param {CanvasRenderingContext2D} context @param {Bar} bar @param {number} y @param {number} characterWidth
   * @param {boolean[] | null} matches
   */
  drawBar(context, bar, y, characterWidth, matches) {
    const { left, width } = this.extentOf(bar);
    const isMatch = bar.depth >= 0 && matches?.[bar.name];
    const isFaded = matches && bar.depth >= 0 && !isMatch;
    context.globalAlpha = isFaded ? 0.45 : 1;
    let top = y;
    for (const [colour, share] of isMatch ? /** @type {const} */ ([[palette.match, 1]]) : this.coloursOf(bar)) {
      context.fillStyle = colour;
      context.fillRect(left, top, width, share * (heightOf(bar) - 1));
      top += share * (heightOf(bar) - 1);
    }
    if (bar.depth < 0) return;
    if (bar.name === MERGED && width > 4) stripe(context, left, y, width, BAR_ROW - 1);
    const room = Math.floor((width - 8) / characterWidth);
    if (room < 3) return;
    context.globalAlpha = isFaded ? 0.7 : 1;
    context.fillStyle = palette.text;
    context.fillText(fitLabel(this.labelOf(bar), room), left + 5, y + 12.5, width - 7);
  }

  /** @param {CanvasRenderingContext2D} context @param {Lane} lane @param {number} y of its first row */
  drawBrackets(context, { slices }, y) {
    context.globalAlpha = 0.5;
    context.fillStyle = palette.text;
    for (const { left, width } of slices.map((slice) => this.extentOf(slice))) {
      if (width < 12) continue;
      context.fillRect(left, y - 4, width - 1, 1);
      for (const x of [left, left + width - 2]) context.fillRect(x, y - 3, 1, 3);
    }
  }

  /** @param {MouseEvent} event */
  barAt({ clientX, clientY }) {
    const corner = byId("lanes").getBoundingClientRect();
    const [x, y] = [clientX - corner.left, clientY - corner.top];
    const time = this.period.from + (x / corner.width) * lengthOf(this.period);
    const row = this.rows.find(({ top, bars }) => y >= top && y < top + heightOf(bars[0]));
    const bar = row && nearestBar(row.bars, time);
    return bar && distanceTo(bar, time) <= lengthOf(this.period) / corner.width ? bar : null;
  }

  /** @param {Bar} bar */
  describe(bar) {
    const pieces = piecesOf(bar, this.stacks);
    const { stacks, offsets } = this.stacks;
    const sumBy = (/** @type {(sample: number) => string | undefined} */ keyOf) => weightsBy(pieces, keyOf).slice(0, 3);
    const frameOf = (/** @type {number} */ sample) => stacks[offsets[sample] + bar.depth];
    /** @type {Facts} */
    const facts = [["from", `${(bar.from / 1e9).toFixed(4)}s to ${(bar.to / 1e9).toFixed(4)}s`]];
    for (const [state, ns] of sumBy((sample) => STATE_NAMES[sampleStates[sample]]))
      facts.push([state, formatDuration(ns)]);
    const [term, keyOf] =
      bar.name === MERGED
        ? ["longest", (/** @type {number} */ frame) => shortName(frameNames[frame])]
        : ["at", placeOf];
    for (const [index, [text, ns]] of bar.depth < 0 ? [] : sumBy((sample) => keyOf(frameOf(sample))).entries())
      facts.push([
        index === 0 ? term : "",
        element("span", "", cutTo(text, 300), element("span", "faint", ` ${formatDuration(ns)}`)),
      ]);
    const awaited = { lock: lockBySet, "held by": holderBySet, "woken by": wakerBySet, target: targetBySet };
    for (const [title, bySet] of Object.entries(awaited))
      for (const [text] of sumBy((sample) => bySet[samples.labelSets[sample]])) facts.push([title, cutTo(text, 300)]);
    return tooltipParts([this.labelOf(bar)], facts, bar.depth < 0 ? -1 : bar.name);
  }

  /** Empty unless a bar is pointed at. */
  status() {
    const bar = this.current;
    return bar
      ? `${formatDuration(weightOf(piecesOf(bar, this.stacks)))} ${this.labelOf(bar)} on ${bar.lane.title}`
      : "";
  }

  /** @param {Bar | null} bar @param {MouseEvent} [mouse] without it, the tooltip goes to the bar */
  pointAt(bar, mouse) {
    const isNew = bar !== this.current;
    this.current = bar;
    const outline = byId("bar-outline");
    outline.hidden = !bar;
    if (isNew) this.page.renderStatus();
    if (!bar) return hideTooltip();
    const { left, width } = this.extentOf(bar);
    const top = this.rows[this.rowOf(bar)].top;
    Object.assign(outline.style, {
      left: `${left}px`,
      top: `${top}px`,
      width: `${Math.max(2, width)}px`,
      height: `${heightOf(bar) - 1}px`,
    });
    if (!mouse)
      this.area.scrollTop = Math.min(
        top - LANE_HEADING,
        Math.max(this.area.scrollTop, top + BAR_ROW - this.canvas.clientHeight),
      );
    const corner = outline.getBoundingClientRect();
    showTooltip(
      bar,
      () => this.describe(bar),
      mouse?.clientX ?? corner.left,
      mouse?.clientY ?? corner.top + BAR_ROW / 2,
    );
  }

  /** @param {Bar} bar */
  rowOf({ lane, depth }) {
    return this.rows.findIndex(({ bars }) => bars[0]?.lane === lane && bars[0].depth === depth);
  }

  /** The call stays open while the range meets it. @param {Period | null} period */
  narrowTo(period) {
    if (!period) return;
    const range = { from: Math.floor(period.from), to: Math.max(Math.ceil(period.to), Math.floor(period.from) + 1) };
    const { call } = this.page.state;
    this.page.go({ range, call: call && overlapOf(call, range) && call });
  }

  /** Whether the key means something here. @param {string} key */
  press(key) {
    const bar = this.current;
    if (key === "Enter") this.narrowTo(bar);
    else if (key === "Backspace") {
      const margin = lengthOf(this.period) / 2;
      this.narrowTo(overlapOf(wholeRun, { from: this.period.from - margin, to: this.period.to + margin }));
    } else if (key.startsWith("Arrow"))
      this.pointAt((bar ? this.neighbourOf(bar, key) : longestBar(this.rows[0]?.bars ?? [])) ?? bar);
    else return false;
    return true;
  }

  /** Up and down go on into the next lane, at the same time. @param {Bar} bar @param {string} key */
  neighbourOf(bar, key) {
    const row = this.rowOf(bar);
    const { bars } = this.rows[row];
    if (key === "ArrowLeft" || key === "ArrowRight") return bars[bars.indexOf(bar) + (key === "ArrowLeft" ? -1 : 1)];
    this.reach(this.height + 1);
    const beyond = key === "ArrowUp" ? this.rows.slice(0, row).reverse() : this.rows.slice(row + 1);
    for (const { bars: others } of beyond) {
      const found = longestBar(others, bar);
      if (found) return found;
    }
    return undefined;
  }
}

/** @param {Bar} bar */
function heightOf({ depth }) {
  return depth < 0 ? STATE_ROW : BAR_ROW;
}

/** @param {Period} period @param {number} time */
function distanceTo({ from, to }, time) {
  return Math.max(0, from - time, time - to);
}

/** @param {Bar[]} bars @param {number} time */
function nearestBar(bars, time) {
  return bars.reduce((best, bar) => (distanceTo(bar, time) < distanceTo(best, time) ? bar : best), bars[0]);
}

/** The bar with the most time in a period, if any has some. @param {Bar[]} bars @param {Period} period */
function longestBar(bars, period = wholeRun) {
  const within = (/** @type {Bar} */ bar) => Math.min(bar.to, period.to) - Math.max(bar.from, period.from);
  return bars.filter((bar) => within(bar) > 0).sort((a, b) => within(b) - within(a))[0];
}
