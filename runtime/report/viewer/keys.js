// What the keys do, wherever the focus is.

class Keys {
  /** @param {Page} page */
  constructor(page) {
    this.page = page;
    /** Whether Tab, and not a click, has put the focus where it is. Only then does a control keep its own keys. */
    this.tabbed = false;
    addEventListener("pointerdown", () => (this.tabbed = false));
    addEventListener("keydown", (event) => this.press(event) && event.preventDefault());
  }

  /** Whether the key was used. @param {KeyboardEvent} event */
  press({ key, target, ctrlKey, metaKey, altKey, shiftKey }) {
    const { page } = this;
    const searching = target === page.search;
    const typing = searching || page.axis.fields.some((field) => field === target);
    const onAxis = target === byId("plot");
    this.tabbed ||= key === "Tab";
    if ((ctrlKey || metaKey) && key === "f" && !searching) page.search.select();
    else if (ctrlKey || metaKey || altKey) return false;
    else if (key === "Escape") this.escape(searching, onAxis, typing);
    else if (typing && key === "Enter") page.leaveField();
    else if (typing) return false;
    else if (this.pressLetter(key)) return true;
    else if (this.tabbed && target instanceof Element && target.matches("button, select, input")) return false;
    else if (onAxis) return page.axis.press(key, shiftKey);
    else if (page.state.view === "timeline") return page.timeline.press(key);
    else return page.showsGraph() && page.flame.press(key);
    return true;
  }

  /** Whether the key was used. @param {string} key */
  pressLetter(key) {
    const { page } = this;
    const { state } = page;
    if (key === "/") page.search.select();
    else if (key === "t") page.theme.toggle();
    else if (key === "m" && !byId("switch").hidden) page.go({ mine: !state.mine });
    else if (key === "s" && !byId("all-frames-switch").hidden) page.go({ allFrames: !state.allFrames });
    else if (key === "f" && !byId("more").hidden) this.openFilters();
    else if (key === "i") page.showView(state.view === "callers" ? "flame" : "callers");
    else if (key === "a" && document.activeElement === byId("plot")) page.leaveField();
    else if (key === "a") byId("plot").focus();
    else if (key === "n" || key === "p") this.openNextCall(key === "n" ? 1 : -1);
    else if (/^[1-9]$/.test(key) && VIEWS[Number(key) - 1]) page.showView(VIEWS[Number(key) - 1]);
    else return false;
    return true;
  }

  /** Opens the row of filters with the focus on its first control, or closes it. */
  openFilters() {
    this.tabbed = this.page.filters.toggle();
    if (this.tabbed) /** @type {HTMLElement} */ (byId("filters").querySelector("select, input")).focus();
    else this.page.focusView();
  }

  /** From no call, the next is the slowest. @param {number} step */
  openNextCall(step) {
    const { call } = this.page.state;
    const next = markedCalls[call ? markedCalls.indexOf(call) + step : 0];
    if (next) this.page.openCall(next);
  }

  /**
   * Undoes the zoom, or else the search, or else the range.
   * @param {boolean} searching @param {boolean} onAxis @param {boolean} typing
   */
  escape(searching, onAxis, typing) {
    const { page } = this;
    if (searching) page.go({ search: "" });
    else if (typing) page.render();
    else if (onAxis) page.axis.clear();
    else if (!byId("reset").hidden) page.resetZoom();
    else if (page.state.search) page.go({ search: "" });
    else page.axis.clear();
    page.leaveField();
    page.flame.follow(null);
  }
}
