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
  press({ key, target, ctrlKey, metaKey, altKey }) {
    const { page } = this;
    const searching = target === page.search;
    this.tabbed ||= key === "Tab";
    if ((ctrlKey || metaKey) && key === "f" && !searching) page.search.select();
    else if (ctrlKey || metaKey || altKey) return false;
    else if (key === "Escape") this.escape(searching);
    else if (searching && key === "Enter") page.leaveSearch();
    else if (searching) return false;
    else if (key === "/") page.search.select();
    else if (key === "t") page.toggleTheme();
    else if (key === "m" && !byId("switch").hidden) page.go({ mine: !page.state.mine });
    else if (key === "i") page.showView(page.state.view === "callers" ? "flame" : "callers");
    else if (/^[1-6]$/.test(key)) page.showView(VIEWS[Number(key) - 1]);
    else if (this.tabbed && target instanceof Element && target.matches("button, select, input"))
      return false;
    else return page.showsGraph() && page.flame.press(key);
    return true;
  }

  /** Undoes the zoom, or else the search. @param {boolean} searching */
  escape(searching) {
    const { page } = this;
    if (!searching && !byId("reset").hidden) page.resetZoom();
    else page.go({ search: "" });
    page.leaveSearch();
    page.flame.follow(null);
  }
}
