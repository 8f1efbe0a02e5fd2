// The browser's history. Each step has a state in its address, and remembers how far each part was scrolled.

/** Browsers refuse a page that rewrites its address many times a second. */
const SAVE_DELAY_MS = 150;
const SCROLLED = [
  "graph",
  "functions",
  "latency",
  "picker",
  "function",
  "timeline",
  "inputs",
  "tracks",
  "calls",
  "waits",
];

class Steps {
  /** @param {() => void} show called when Back or Forward has changed the address */
  constructor(show) {
    this.address = addressOf(stateAt(location.hash));
    this.timer = 0;
    addEventListener("scroll", () => this.saveSoon(), { capture: true, passive: true });
    addEventListener("popstate", () => {
      clearTimeout(this.timer);
      this.address = addressOf(stateAt(location.hash));
      show();
      this.restoreScrolling();
    });
  }

  /**
   * Whether the address is a new one.
   * @param {string} address
   * @param {boolean} amends whether it replaces the latest step
   */
  go(address, amends) {
    if (address === this.address) return false;
    if (!amends) this.save();
    this.address = address;
    if (!amends) this.write("pushState", null);
    this.saveSoon();
    return true;
  }

  saveSoon() {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.save(), SAVE_DELAY_MS);
  }

  save() {
    this.write("replaceState", Object.fromEntries(SCROLLED.map((id) => [id, byId(id).scrollTop])));
  }

  /** @param {"pushState" | "replaceState"} method @param {Record<string, number> | null} scrolling */
  write(method, scrolling) {
    try {
      history[method](scrolling, "", this.address === "#" && !location.hash ? location.href : this.address);
    } catch {
      // A page in a sandboxed frame has no address of its own, and works without one.
    }
  }

  restoreScrolling() {
    for (const id of SCROLLED) if (history.state?.[id] !== undefined) byId(id).scrollTop = history.state[id];
  }
}
