// Joins the parts. Every change goes into the state, the state into the address, and the page shows the state.

const GRAPH_HINT =
  "Click to zoom · arrows move · Enter zooms · Backspace goes up · Esc resets · / searches · i inverts";
const AXIS_HINT =
  "← → move the range · with Shift, its end · Enter zooms · ↓ shows the threads · n, p go through the slow calls · Esc clears";
/** @type {Record<string, string>} */
const HINTS = {
  functions: `Click a heading to sort, or a function to see its callers${data.diff ? "" : " · a file leads to the source"}`,
  latency: `All calls count here, whatever the filters and the range${data.diff ? "" : " · click a slow call to see what it did"}`,
  source: "Self is what a line itself takes; total adds what the line calls",
  neighbours: "Shares are of this function's total · click a function to go to it",
  inputs: "All calls count here, whatever the filters and the range · click a value to see its samples",
  timeline: "Click or drag to narrow the range · arrows move · Enter narrows · Backspace widens",
};
/** @type {Record<string, string>} the element that holds each view, where it is not named after it */
const AREAS = { flame: "graph", callers: "graph", source: "detail", neighbours: "detail" };

class Page extends Shown {
  constructor() {
    super(stateAt(location.hash));
    /** @type {Go} */
    this.go = (change) => this.amend("", change);
    this.search = /** @type {HTMLInputElement} */ (byId("search"));
    /** The typing or dragging that made the latest step of the history, if it is still going on. */
    this.gesture = "";
    this.latestTop = latest();
    this.latestCalls = latest();
    this.latestInputs = latest();
    this.theme = new Theme(() => this.render());
    this.filters = new Filters(this.go);
    this.functions = new FunctionTable(this.go);
    this.flame = new Flame(
      this.tree(),
      (box) => this.zoomTo(box),
      () => this.renderStatus(),
    );
    this.axis = new TimeAxis(this);
    this.timeline = new Timeline(this);
    this.steps = new Steps(() => {
      this.state = stateAt(location.hash);
      this.gesture = "";
      this.render();
    });

    byId("title").textContent = byId("title").title = data.title;
    byId("show-latency").hidden = timedPairs.length === 0;
    byId("show-inputs").hidden = pairsWithInputs.length === 0;
    byId("show-source").hidden = Boolean(data.diff) || namesWithLines.size === 0;
    this.listen();
    this.render();
    this.steps.restoreScrolling();
    this.focusView();
  }

  listen() {
    for (const view of VIEWS) byId(`show-${view}`).addEventListener("click", () => this.showView(view));
    byId("reset").addEventListener("click", () => this.resetZoom());
    this.search.addEventListener("input", () => {
      const selected = this.area() === "detail" && this.search.value ? -1 : this.state.selected;
      this.amend("search", { search: this.search.value, selected });
    });
    for (const event of ["focus", "blur"]) byId("plot").addEventListener(event, () => this.renderStatus());
    new Keys(this);
  }

  /** The changes of one gesture are one step of the history. @param {string} gesture @param {Partial<State>} change */
  amend(gesture, change) {
    this.state = { ...this.state, ...change };
    const isStep = this.steps.go(addressOf(this.state), gesture !== "" && gesture === this.gesture);
    if (isStep || !gesture) this.gesture = gesture;
    this.render();
  }

  /** Ends a gesture. */
  settle() {
    this.gesture = "";
    this.steps.save();
  }

  area() {
    return AREAS[this.state.view] ?? this.state.view;
  }

  showsGraph() {
    return this.area() === "graph";
  }

  focusView() {
    byId(this.area()).focus({ preventScroll: true });
  }

  /** @param {string} view */
  showView(view) {
    if (byId(`show-${view}`).hidden) return;
    const picks = AREAS[view] === "detail" && this.area() !== "detail";
    this.go(picks ? { view, selected: this.subjectFor(view) } : { view });
    this.focusView();
  }

  /**
   * The views of one function start with what is pointed at or zoomed. Where the page has no source for that, it is
   * the nearest function that calls it. -1 leaves the choice to the view.
   * @param {string} view
   */
  subjectFor(view) {
    const { current, zoomed, tree } = this.flame;
    const bar = this.state.view === "timeline" ? this.timeline.current : null;
    const ofBar =
      bar && bar.name >= 0
        ? stackOf(this.timeline.stacks, bar.lane.pieces[bar.first].sample).slice(0, bar.depth + 1)
        : [];
    const path = this.showsGraph()
      ? pathTo(current ?? zoomed).map(({ name }) => name)
      : [...ofBar].map((frame) => frameNames[frame]);
    const names = (this.showsGraph() && tree.focus >= 0 ? [tree.focus, ...path] : path)
      .filter((name) => name >= 0)
      .reverse();
    if (view !== "source") return names[0] ?? -1;
    return names.find((name) => ownNames.has(name)) ?? names.find((name) => namesWithLines.has(name)) ?? -1;
  }

  /** @param {TimedCall} call */
  openCall(call) {
    this.go(opening(call, this.state));
    this.timeline.area.scrollTop = 0;
    this.focusView();
  }

  /** Without times, a call is its samples alone. @param {Calls} calls @param {number} rank */
  showSlowCall(calls, rank) {
    const call = slowCalls.find((other) => other.function === calls.function && other.rank === rank);
    if (call) this.openCall(call);
    else this.go({ view: "flame", labels: labelsOfCall(calls.function, rank), zoom: "", selected: -1 });
  }

  /** @param {Box} box */
  zoomTo(box) {
    this.go({ [this.state.view === "callers" ? "callersZoom" : "zoom"]: zoomPathOf(box) });
  }

  resetZoom() {
    this.flame.follow(null);
    this.go(this.state.view === "callers" ? { callersZoom: "", focus: -1 } : { zoom: "" });
  }

  leaveField() {
    this.settle();
    if (document.activeElement instanceof HTMLElement) document.activeElement.blur();
    this.focusView();
  }

  render() {
    const { state } = this;
    byId("show-timeline").hidden = !hasTimes(state.type);
    if (byId(`show-${state.view}`).hidden) state.view = VIEWS[0];
    for (const view of VIEWS) byId(`show-${view}`).ariaPressed = String(view === state.view);
    if (this.search.value !== state.search) this.search.value = state.search;
    hideTooltip();
    this.filters.render(state);
    this.renderTop();
    renderLegend(this.sums());

    const whyEmpty = this.whyEmpty();
    byId("empty").textContent = whyEmpty;
    for (const area of VIEWS.map((view) => AREAS[view] ?? view))
      byId(area).hidden = whyEmpty !== "" || area !== this.area();
    byId("empty").hidden = !whyEmpty;
    this.axis.render();
    if (this.showsGraph()) this.renderGraph();
    else if (!whyEmpty) this.renderOtherView();
    this.renderMatches();
    this.renderStatus();
  }

  renderTop() {
    const labels = this.state.labels.filter(([key]) => !data.ownLabels.includes(key));
    this.latestCalls([JSON.stringify(labels)], () => renderCalls(labels, this.go));
    const chosen = this.chosen();
    this.latestTop([chosen], () => {
      renderSummary(chosen);
      renderMemory(chosen, this.go);
      renderWaits(chosen, this);
    });
  }

  /** Empty if the view has something to show. */
  whyEmpty() {
    const { state } = this;
    const chosen = this.chosen();
    if (["latency", "timeline", "inputs"].includes(state.view)) return "";
    const inTable = state.view === "functions";
    if (inTable ? functionRows(chosen, null).length === 0 : chosen.whole === 0) return whyNoSamples(state, chosen);
    if (inTable && functionRows(chosen, this.matches()).length === 0) return "No function matches the search.";
    if (state.view === "callers" && this.tree().root.weight === 0)
      return `${shortName(state.focus)} has no samples in this view.`;
    return "";
  }

  renderGraph() {
    const tree = this.tree();
    const matches = this.matches();
    const isNewSearch = matches !== this.flame.matches;
    const path = tree.inverted ? this.state.callersZoom : this.state.zoom;
    this.flame.show(
      tree,
      this.latest.zoomed([tree, path], () => boxAtPath(tree, path)),
      matches,
    );
    if (isNewSearch) this.flame.scrollToMatch();
  }

  renderOtherView() {
    const { state } = this;
    const showCall = this.showSlowCall.bind(this);
    if (state.view === "functions") this.functions.render(state, this.chosen(), this.matches());
    else if (state.view === "timeline") this.timeline.render();
    else if (state.view === "inputs")
      this.latestInputs([state.latency, state.valuesSort, state.labels], () => renderInputs(state, this.go, showCall));
    else if (state.view === "latency")
      renderLatency(timedPairs.find(({ name }) => name === state.latency) ?? timedPairs[0], showCall);
    else renderDetail(state, this.chosen(), this.matches(), this.go);
  }

  /** While there is a search, its share takes the place of the legend. */
  renderMatches() {
    const hasMatch = this.hasMatch();
    const inView = this.showsGraph() ? samplesOf(this.flame.zoomed) : this.sums().samples;
    const mistake = this.state.search.trim() ? "Not a regular expression" : "";
    const text = hasMatch ? describeMatches(inView, this.sums(), hasMatch) : mistake;
    byId("matched").replaceChildren(hasMatch ? legendEntry(text, palette.match) : text);
    byId("legend").hidden = text !== "" || (byId("graph").hidden && byId("timeline").hidden);
  }

  renderStatus() {
    const { current, zoomed, tree } = this.flame;
    const narrowed = zoomed.depth > 0 || tree.focus >= 0;
    const box = current ?? (narrowed ? zoomed : null);
    const ofGraph = this.showsGraph() && box && `${formatPart(box.value, tree.chosen)} ${labelOf(box)}`;
    const ofTimeline = this.state.view === "timeline" && this.timeline.status();
    const ofAxis = document.activeElement === byId("plot") && !(this.showsGraph() && current) && AXIS_HINT;
    byId("status").textContent = ofTimeline || ofAxis || ofGraph || (HINTS[this.state.view] ?? GRAPH_HINT);
    byId("reset").hidden = !this.showsGraph() || !narrowed;
  }
}

new Page();
