// The time axis above every view: the activity, the tracks of the threads, the slow calls and the selected range.

const STRIP_HEIGHT = 32;
const TRACK_HEIGHT = 20;
/** A key moves the range by about this share of the axis. */
const KEY_STEP = 1 / 60;

class TimeAxis {
  /** @param {Page} page */
  constructor(page) {
    this.page = page;
    this.area = byId("axis");
    this.fields = ["from", "to"].map((id) => /** @type {HTMLInputElement} */ (byId(id)));
    this.alone = /** @type {HTMLInputElement} */ (byId("alone"));
    this.latest = {
      all: latest(),
      lit: latest(),
      drawing: latest(),
      ruler: latest(),
      marks: latest(),
      times: latest(),
      arrows: latest(),
    };
    this.names = tracks.map((track) => this.trackButton(track));
    byId("track-names").append(...this.names);
    byId("marks-name").hidden = byId("marks").hidden = markedCalls.length === 0;
    byId("show-threads").textContent = threadCount === 1 ? "1 thread" : `${formatCount(threadCount)} threads`;
    this.area.style.setProperty("--states", String(knownStates.length));
    this.listen();
  }

  listen() {
    const { page } = this;
    for (const plot of [byId("plot"), byId("track-plot")]) {
      new Drag(plot, {
        shown: () => this.shown(),
        range: () => page.state.range,
        move: (range) => page.amend("drag", { range, call: null }),
        end: (range, event) => (range ? page.settle() : this.click(plot, event)),
      });
      plot.addEventListener("dblclick", ({ target }) => target instanceof HTMLButtonElement || this.zoomIn());
    }
    byId("track-plot").addEventListener("click", () => byId("plot").focus({ preventScroll: true }));
    for (const field of this.fields)
      field.addEventListener("change", () =>
        page.go({ range: parsePeriod(this.fields[0].value, this.fields[1].value), call: null }),
      );
    byId("show-threads").addEventListener("click", () => page.go({ threads: !page.state.threads }));
    byId("zoom-in").addEventListener("click", () => this.zoomIn());
    byId("zoom-out").addEventListener("click", () => page.go({ shown: null }));
    byId("whole-run").addEventListener("click", () => this.clear());
    this.alone.addEventListener("change", () => page.go({ besideOthers: !this.alone.checked }));
    new ResizeObserver(() => this.draw()).observe(byId("plot"));
  }

  /** A click on its name leaves the thread's samples, and another all of them. @param {Track} track */
  trackButton({ name, title, threads }) {
    const made = button("", () => {
      const { labels } = this.page.state;
      this.page.go({ labels: withLabel(labels, "thread", made.ariaPressed === "true" ? undefined : name), call: null });
    });
    const count = threads.size;
    made.append(
      element("span", "", cutTo(title, 100)),
      element("span", "faint", count > 1 ? `×${formatCount(count)}` : ""),
    );
    made.title = cutTo(title, 100);
    made.disabled = name === undefined;
    return made;
  }

  /** The period that the axis spans. */
  shown() {
    return this.page.state.shown ?? wholeRun;
  }

  /** A click beside the range drops it. @param {HTMLElement} plot @param {PointerEvent} event */
  click(plot, { clientX }) {
    const { range } = this.page.state;
    const { left, width } = plot.getBoundingClientRect();
    const [time, slack] = [clientX - left, GRIP].map((x) => (x / width) * lengthOf(this.shown()));
    const at = this.shown().from + time;
    if (range && (at < range.from - slack || at > range.to + slack)) this.page.go({ range: null, call: null });
  }

  clear() {
    this.page.go({ range: null, shown: null, call: null });
  }

  /** The axis keeps a margin, so that the range's edges can be moved outwards. */
  zoomIn() {
    const { range } = this.page.state;
    if (!range) return;
    const margin = Math.round(lengthOf(range) / 10);
    this.page.go({ shown: overlapOf(wholeRun, { from: range.from - margin, to: range.to + margin }) });
  }

  /** Whether the key means something here. @param {string} key @param {boolean} shift */
  press(key, shift) {
    const { page } = this;
    const direction = { ArrowLeft: -1, ArrowRight: 1 }[key];
    if (direction) page.amend("keys", { range: this.stepped(direction, shift), call: null });
    else if (key === "ArrowDown" || key === "ArrowUp") page.go({ threads: key === "ArrowDown" });
    else if (key === "Enter") this.zoomIn();
    else if (key === "Backspace") page.go({ shown: null });
    else return false;
    return true;
  }

  /**
   * The range after a key has moved it, or its end alone.
   * @param {number} direction @param {boolean} resizes @returns {Period}
   */
  stepped(direction, resizes) {
    const shown = this.shown();
    const step = roundStep(lengthOf(shown) * KEY_STEP);
    const range = this.page.state.range && overlapOf(this.page.state.range, shown);
    if (!range) {
      const from = Math.ceil(shown.from / step) * step;
      return { from, to: Math.min(shown.to, from + 5 * step) };
    }
    const length = lengthOf(range);
    if (resizes) {
      const change = direction > 0 ? Math.min(step, length) : -Math.min(step, Math.floor(length / 2));
      return { from: range.from, to: Math.min(shown.to, range.to + change) };
    }
    const from = Math.min(shown.to - length, Math.max(shown.from, range.from + direction * Math.min(step, length)));
    return { from, to: from + length };
  }

  render() {
    const { state } = this.page;
    this.area.hidden = !hasTimes(state.type);
    if (this.area.hidden) return;
    byId("threads").hidden = !state.threads;
    byId("show-threads").ariaExpanded = String(state.threads);
    const thread = new Map(state.labels).get("thread");
    this.names.forEach(
      (name, track) => (name.ariaPressed = String(thread !== undefined && tracks[track].name === thread)),
    );
    shadeOutside(this.area, this.shown(), state.range);
    this.renderRange(state);
    this.renderTimes();
    this.latest.marks([this.shown().from, this.shown().to, state.call], () =>
      byId("marks").replaceChildren(...callMarks(this.shown(), state.call, (call) => this.page.openCall(call))),
    );
    this.draw();
  }

  /** @param {State} state */
  renderRange({ range, shown, call, besideOthers, view }) {
    /** @type {const} */ (["from", "to"]).forEach((edge, index) => {
      this.fields[index].value = range ? formatTime(range[edge]) : "";
      this.fields[index].style.width = `${Math.max(10, this.fields[index].value.length + 2)}ch`;
      this.fields[index].placeholder = `${(wholeRun[edge] / 1e9).toFixed(3)}s`;
    });
    const { blur } = this.page.inRange();
    const estimate = blur > 0.02 ? `, ${formatShare(blur, 1)} of it estimated from merged samples` : "";
    byId("length").textContent = range
      ? formatDuration(lengthOf(range)) + estimate
      : "Drag to select a range, or press a";
    byId("zoom-in").hidden = !range;
    byId("zoom-out").hidden = !shown;
    byId("whole-run").hidden = !range;
    byId("open-call").hidden = !call;
    byId("alone-switch").hidden = view === "timeline" || view === "latency";
    this.alone.checked = !besideOthers;
    if (!call) return;
    const parts = [
      `The ${formatRank(call.rank)} call of ${cutTo(call.function, 200)}`,
      ...inputsOf(call).map((input) => input.join(": ")),
    ];
    byId("call-name").textContent = byId("call-name").title = parts.join(" · ");
  }

  /** The time in each state, within the range. */
  renderTimes() {
    const { values } = this.page.inRange();
    this.latest.times([values], () => {
      const times = timesByTrack(values);
      const row = (/** @type {number[]} */ byState) =>
        element(
          "div",
          "",
          ...knownStates.map((state) =>
            element("span", byState[state] ? "" : "faint", formatValue(byState[state], data.types[timeType ?? 0].unit)),
          ),
        );
      byId("all-times").replaceChildren(
        row(STATE_NAMES.map((_, state) => times.reduce((sum, track) => sum + track[state], 0))),
      );
      byId("track-times").replaceChildren(...times.map(row));
    });
  }

  /**
   * What the filters and the search leave, or null if there are none.
   * @param {unknown[]} keys of the axis
   * @param {number} width
   */
  litActivity(keys, width) {
    const { labels } = this.page.state;
    const hasMatch = this.page.hasMatch();
    return this.latest.lit([...keys, JSON.stringify(labels), hasMatch], () => {
      if (labels.length === 0 && !hasMatch) return null;
      const allowed = setsWith(labels);
      return activityOf(
        this.shown(),
        width,
        (sample) => allowed[samples.labelSets[sample]] && hasMatch?.[sample] !== 0,
      );
    });
  }

  /** A track stands for all threads of one name, so a wake-up among those has no arrow. @param {number} width */
  renderWakeUps(width) {
    const { threads, labels } = this.page.state;
    const middles = new Map(tracks.map(({ name }, track) => [name, (track + 0.5) * TRACK_HEIGHT + 1]));
    const heightsOf = (/** @type {WakeUp} */ wakeUp) =>
      [wakerOf(wakeUp), threadNameOf(wakeUp.sample)].map((name) => middles.get(name));
    byId("track-arrows").replaceChildren(...(threads ? wakeUpArrows(this.shown(), width, labels, heightsOf) : []));
  }

  draw() {
    const width = byId("plot").clientWidth;
    if (width === 0) return;
    const shown = this.shown();
    const keys = [shown.from, shown.to, width];
    this.latest.ruler(keys, () => byId("ruler").replaceChildren(...rulerTicks(shown, width)));
    const all = this.latest.all(keys, () => activityOf(shown, width, () => true));
    const lit = this.litActivity(keys, width);
    this.latest.arrows([all, lit, this.page.state.threads], () => this.renderWakeUps(width));
    this.latest.drawing([all, lit, palette, this.page.state.threads], () => {
      const headings = knownStates.map((state) =>
        legendEntry(["Running", "Waiting", "Blocked"][state], palette.states[state]),
      );
      headings.forEach((heading, state) => (heading.title = `The time that threads were ${STATE_NAMES[state]}`));
      byId("states").replaceChildren(element("div", "", ...headings));
      const [strip, canvas] = ["strip", "track-canvas"].map((id) => /** @type {HTMLCanvasElement} */ (byId(id)));
      sizeCanvas(strip, width, STRIP_HEIGHT);
      drawActivity(clearedContext(strip), 0, STRIP_HEIGHT, threadCount, all[tracks.length], lit?.[tracks.length]);
      if (!this.page.state.threads) return;
      sizeCanvas(canvas, width, tracks.length * TRACK_HEIGHT);
      const context = clearedContext(canvas);
      tracks.forEach(({ threads }, track) =>
        drawActivity(context, track * TRACK_HEIGHT + 3, TRACK_HEIGHT - 4, threads.size, all[track], lit?.[track]),
      );
    });
  }
}
