// Joins the parts: which view is shown, of which samples, and what the keys do.

const VIEWS = ["flame", "callers", "functions", "latency"];
const GRAPH_HINT =
  "Click to zoom · arrows move · Enter zooms · Backspace goes up · Esc resets · / searches · i inverts";

class Page {
  constructor() {
    this.view = "flame";
    /** The name whose callers are shown, or -1. */
    this.focus = -1;
    this.search = /** @type {HTMLInputElement} */ (byId("search"));
    this.filters = new Filters(() => this.applyFilters());
    this.chosen = this.filters.choose();
    this.flame = new Flame(new Tree(this.chosen, false, -1), () => this.renderStatus());
    this.functions = new FunctionTable((name) => this.show("callers", name));

    byId("title").textContent = byId("title").title = data.title;
    renderCalls((calls) => {
      renderLatency(calls);
      this.show("latency");
    });
    const timed = rankedCalls.find(hasHistogram);
    if (timed) renderLatency(timed);
    byId("show-latency").hidden = !timed;

    for (const view of VIEWS) byId(`show-${view}`).addEventListener("click", () => this.show(view));
    byId("reset").addEventListener("click", () => this.show(this.view));
    byId("theme").addEventListener("click", () => this.toggleTheme());
    this.search.addEventListener("input", () => this.applySearch());
    addEventListener("keydown", (event) => this.press(event) && event.preventDefault());
    const prefersDark = matchMedia("(prefers-color-scheme: dark)");
    prefersDark.addEventListener("change", () => this.setTheme(prefersDark.matches));
    this.setTheme(prefersDark.matches);
    this.renderSummary();
    this.show("flame");
  }

  showsGraph() {
    return this.view === "flame" || this.view === "callers";
  }

  /** @param {string} view */
  show(view, focus = -1) {
    if (byId(`show-${view}`).hidden) return;
    this.view = view;
    this.focus = focus;
    for (const other of VIEWS) byId(`show-${other}`).setAttribute("aria-pressed", String(other === view));
    this.renderView(false);
    if (this.showsGraph()) byId("graph").focus();
  }

  /** @param {boolean} keepZoom */
  renderView(keepZoom) {
    const empty = this.showsGraph() && this.chosen.sums[this.chosen.type] === 0;
    byId("empty").textContent = this.filters.wanted.size
      ? "No samples pass these filters."
      : "There are no samples to draw.";
    byId("empty").hidden = !empty;
    byId("graph").hidden = byId("legend").hidden = !this.showsGraph() || empty;
    byId("functions").hidden = this.view !== "functions";
    byId("latency").hidden = this.view !== "latency";
    hideTooltip();
    if (this.showsGraph())
      this.flame.show(new Tree(this.chosen, this.view === "callers", this.focus), keepZoom);
    if (this.view === "functions") this.functions.render(this.chosen, this.flame.matches);
    this.renderStatus();
  }

  applyFilters() {
    this.chosen = this.filters.choose();
    this.renderSummary();
    this.renderView(true);
    this.applySearch();
  }

  applySearch() {
    const query = this.search.value.trim();
    try {
      const matches = query ? matchNames(query) : null;
      byId("matched").textContent =
        matches && `Matched ${formatPart(matchedValue(this.chosen, matches), this.chosen)}`;
      this.flame.matches = matches;
    } catch {
      byId("matched").textContent = "Not a regular expression";
      this.flame.matches = null;
    }
    if (this.showsGraph()) this.flame.draw();
    if (this.view === "functions") this.functions.render(this.chosen, this.flame.matches);
  }

  renderSummary() {
    const { sums, type, negative } = this.chosen;
    const total = (/** @type {number} */ index) => formatValue(sums[index], data.types[index].unit);
    const { type: typeName } = data.types[type];
    if (data.diff) {
      byId("summary").replaceChildren(`${total(BASE)} → ${total(NEW)} ${typeName} · `, changeElement(sums));
      return;
    }
    const counts = data.types.findIndex((candidate) => candidate.type === "samples");
    const parts = [
      `${total(type)} ${cutTo(typeName, 40)}`,
      counts >= 0 && counts !== type && `${total(counts)} samples`,
      data.rateHz && `${formatCount(data.rateHz)} Hz`,
      data.lost && `${formatCount(data.lost)} lost`,
      negative && `${formatCount(negative)} negative left out`,
      data.timeNs && `${new Date(data.timeNs / 1e6).toISOString().slice(0, 16).replace("T", " ")} UTC`,
    ];
    byId("summary").textContent = parts.filter(Boolean).join(" · ");
  }

  renderStatus() {
    const { current, zoomed } = this.flame;
    const narrowed = zoomed.depth > 0 || this.focus >= 0;
    const box = current ?? (narrowed ? zoomed : null);
    const hints = {
      functions: "Click a heading to sort, or a function to see its callers",
      latency: "All calls count here, whatever the filters",
    };
    const ofGraph = box ? `${formatPart(box.value, this.chosen)} ${labelOf(box)}` : GRAPH_HINT;
    byId("status").textContent =
      this.view === "functions" || this.view === "latency" ? hints[this.view] : ofGraph;
    byId("reset").hidden = !this.showsGraph() || !narrowed;
  }

  /** @param {boolean} dark */
  setTheme(dark) {
    document.documentElement.dataset.theme = dark ? "dark" : "light";
    choosePalette(dark);
    this.flame.draw();
  }

  toggleTheme() {
    this.setTheme(document.documentElement.dataset.theme !== "dark");
  }

  /** Whether the key was used. @param {KeyboardEvent} event */
  press({ key, target, ctrlKey, metaKey, altKey }) {
    const searching = target === this.search;
    if ((ctrlKey || metaKey) && key === "f" && !searching) this.search.select();
    else if (ctrlKey || metaKey || altKey || target instanceof HTMLSelectElement) return false;
    else if (key === "Escape") this.escape(searching);
    else if (searching && key === "Enter") byId("graph").focus();
    else if (searching) return false;
    else if (key === "/") this.search.select();
    else if (key === "t") this.toggleTheme();
    else if (key === "i") this.show(this.view === "callers" ? "flame" : "callers");
    else if (/^[1-4]$/.test(key)) this.show(VIEWS[Number(key) - 1]);
    else return this.showsGraph() && !(target instanceof HTMLButtonElement) && this.flame.press(key);
    return true;
  }

  /** Undoes the zoom, or else the search. @param {boolean} searching */
  escape(searching) {
    if (!searching && !byId("reset").hidden) {
      this.show(this.view);
      return;
    }
    this.search.value = "";
    this.search.blur();
    this.applySearch();
    this.flame.pointAt(null, 0, 0);
  }
}

new Page();
