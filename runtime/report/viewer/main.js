// Joins the parts. Every change goes into the state, the state into the address, and the page shows the state.

const GRAPH_HINT =
  "Click to zoom · arrows move · Enter zooms · Backspace goes up · Esc resets · / searches · i inverts";
/** @type {Record<string, string>} */
const HINTS = {
  functions: `Click a heading to sort, or a function to see its callers${data.diff ? "" : " · a file leads to the source"}`,
  latency: `All calls count here, whatever the filters${data.diff ? "" : " · click a slow call to see what it did"}`,
  source: "Self is what a line itself takes; total adds what the line calls",
  neighbours: "Shares are of this function's total · click a function to go to it",
};

/** Remembers the latest result of `make`. @template T @returns {(keys: unknown[], make: () => T) => T} */
function latest() {
  /** @type {{keys: unknown[], value: T} | undefined} */
  let known;
  return (keys, make) => {
    if (!known || keys.some((key, index) => key !== known?.keys[index])) known = { keys, value: make() };
    return known.value;
  };
}

class Page {
  constructor() {
    /** @type {Go} */
    this.go = (change) => this.change(change, false);
    this.state = stateAt(location.hash);
    this.search = /** @type {HTMLInputElement} */ (byId("search"));
    /** Whether the latest step of the history is a search that is still being typed. */
    this.typing = false;
    /** @type {ReturnType<typeof latest<Chosen>>} */
    this.latestChosen = latest();
    /** @type {ReturnType<typeof latest<Tree>>} */
    this.latestTree = latest();
    /** @type {ReturnType<typeof latest<boolean[] | null>>} */
    this.latestMatches = latest();
    this.filters = new Filters(this.go);
    this.functions = new FunctionTable(this.go);
    this.flame = new Flame(
      this.tree(),
      (box) => this.zoomTo(box),
      () => this.renderStatus(),
    );

    byId("title").textContent = byId("title").title = data.title;
    byId("show-latency").hidden = timedPairs.length === 0;
    byId("show-source").hidden = Boolean(data.diff) || !frameNames.some((_, frame) => lineOf(frame));
    renderCalls(this.go);
    renderLocks(this.go);
    this.listen();
    this.render();
    if (this.showsGraph()) byId("graph").focus();
  }

  listen() {
    for (const view of VIEWS) byId(`show-${view}`).addEventListener("click", () => this.showView(view));
    byId("reset").addEventListener("click", () => this.resetZoom());
    byId("theme").addEventListener("click", () => this.toggleTheme());
    this.search.addEventListener("input", () => {
      this.change({ search: this.search.value }, this.typing);
      this.typing = true;
    });
    addEventListener("popstate", () => {
      this.state = stateAt(location.hash);
      this.typing = false;
      this.render();
    });
    new Keys(this);
    const prefersDark = matchMedia("(prefers-color-scheme: dark)");
    prefersDark.addEventListener("change", () => this.setTheme(prefersDark.matches));
    this.setTheme(prefersDark.matches);
  }

  /** @param {Partial<State>} change @param {boolean} amends whether it replaces the latest step of the history */
  change(change, amends) {
    const before = addressOf(this.state);
    this.state = { ...this.state, ...change };
    this.typing = false;
    const address = addressOf(this.state);
    try {
      if (address !== before) history[amends ? "replaceState" : "pushState"](null, "", address);
    } catch {
      // A page in a sandboxed frame has no address of its own, and works without one.
    }
    this.render();
  }

  showsGraph() {
    return this.state.view === "flame" || this.state.view === "callers";
  }

  /**
   * The views of one function start with the box that the keys have picked, or the zoomed one.
   * @param {string} view
   */
  showView(view) {
    if (byId(`show-${view}`).hidden) return;
    const { name } = this.flame.current ?? this.flame.zoomed;
    const picks = this.showsGraph() && name >= 0 && (view === "source" || view === "neighbours");
    this.go(picks ? { view, selected: name } : { view });
    if (this.showsGraph()) byId("graph").focus();
    if (view === "functions") byId("functions").focus();
  }

  /** @param {Box} box */
  zoomTo(box) {
    this.go({ [this.state.view === "callers" ? "callersZoom" : "zoom"]: zoomPathOf(box) });
  }

  resetZoom() {
    this.flame.follow(null);
    this.go(this.state.view === "callers" ? { callersZoom: "", focus: -1 } : { zoom: "" });
  }

  leaveSearch() {
    this.typing = false;
    this.search.blur();
    byId("graph").focus();
  }

  /** The system's functions that the search matches, or that the view is about. */
  askedAbout() {
    const { view, focus, selected } = this.state;
    const subject = view === "callers" ? focus : view === "source" || view === "neighbours" ? selected : -1;
    const matches = this.matches();
    return [...systemNames].filter((name) => name === subject || matches?.[name]);
  }

  chosen() {
    const { type, mine, labels } = this.state;
    const askedAbout = mine ? this.askedAbout() : [];
    const keys = [type, mine, JSON.stringify(labels), askedAbout.join()];
    return this.latestChosen(keys, () => chooseSamples(this.state, askedAbout));
  }

  tree() {
    const inverted = this.state.view === "callers";
    const focus = inverted ? this.state.focus : -1;
    const chosen = this.chosen();
    return this.latestTree([chosen, inverted, focus], () => new Tree(chosen, inverted, focus));
  }

  /** Null without a search, or if that is no regular expression. */
  matches() {
    const query = this.state.search.trim();
    return this.latestMatches([query], () => {
      try {
        return query ? matchNames(query) : null;
      } catch {
        return null;
      }
    });
  }

  render() {
    const { state } = this;
    if (byId(`show-${state.view}`).hidden) state.view = VIEWS[0];
    for (const view of VIEWS) byId(`show-${view}`).ariaPressed = String(view === state.view);
    if (this.search.value !== state.search) this.search.value = state.search;
    this.filters.render(state);
    renderSummary(this.chosen());
    renderLegend(this.chosen());
    hideTooltip();

    const whyEmpty = this.whyEmpty();
    byId("empty").textContent = whyEmpty;
    const area = this.showsGraph()
      ? "graph"
      : state.view === "source" || state.view === "neighbours"
        ? "detail"
        : state.view;
    for (const id of ["graph", "functions", "latency", "detail", "empty"])
      byId(id).hidden = id !== (whyEmpty ? "empty" : area);
    byId("legend").hidden = byId("graph").hidden;
    if (this.showsGraph()) this.renderGraph();
    else if (!whyEmpty) this.renderOtherView();
    this.renderMatches();
    this.renderStatus();
  }

  /** Empty if the view has something to show. */
  whyEmpty() {
    const { state } = this;
    const chosen = this.chosen();
    if (state.view === "latency") return "";
    const inTable = state.view === "functions";
    if (inTable ? functionRows(chosen, null).length === 0 : chosen.whole === 0)
      return whyNoSamples(state, chosen);
    if (inTable && functionRows(chosen, this.matches()).length === 0)
      return "No function matches the search.";
    if (state.view === "callers" && this.tree().root.weight === 0)
      return `${shortName(state.focus)} has no samples in this view.`;
    return "";
  }

  renderGraph() {
    const tree = this.tree();
    const matches = this.matches();
    const isNewSearch = matches !== this.flame.matches;
    this.flame.show(tree, boxAtPath(tree, tree.inverted ? this.state.callersZoom : this.state.zoom), matches);
    if (isNewSearch) this.flame.scrollToMatch();
  }

  renderOtherView() {
    const { state } = this;
    if (state.view === "functions") this.functions.render(state, this.chosen(), this.matches());
    else if (state.view !== "latency") renderDetail(state, this.chosen(), this.matches(), this.go);
    else renderLatency(timedPairs.find(({ name }) => name === state.latency) ?? timedPairs[0], this.go);
  }

  renderMatches() {
    const matches = this.matches();
    const { samples: chosen, type } = this.chosen();
    const inView = this.showsGraph() ? samplesOf(this.flame.zoomed) : chosen;
    const mistake = this.state.search.trim() ? "Not a regular expression" : "";
    byId("matched").textContent = matches ? describeMatches(inView, type, matches) : mistake;
  }

  renderStatus() {
    const { current, zoomed, tree } = this.flame;
    const narrowed = zoomed.depth > 0 || tree.focus >= 0;
    const box = current ?? (narrowed ? zoomed : null);
    const ofGraph = box ? `${formatPart(box.value, tree.chosen)} ${labelOf(box)}` : GRAPH_HINT;
    byId("status").textContent = HINTS[this.state.view] ?? ofGraph;
    byId("reset").hidden = !this.showsGraph() || !narrowed;
  }

  /** @param {boolean} dark */
  setTheme(dark) {
    document.documentElement.dataset.theme = dark ? "dark" : "light";
    choosePalette(dark);
    renderLegend(this.chosen());
    this.flame.draw();
  }

  toggleTheme() {
    this.setTheme(document.documentElement.dataset.theme !== "dark");
  }
}

new Page();
