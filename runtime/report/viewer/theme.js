// Light or dark: as the system has it, unless the user has turned it. The browser keeps that choice.

const THEME_KEY = "nexus-theme";

class Theme {
  /** @param {() => void} redraw */
  constructor(redraw) {
    this.redraw = redraw;
    this.system = matchMedia("(prefers-color-scheme: dark)");
    this.choice = withStorage((storage) => storage.getItem(THEME_KEY));
    this.system.addEventListener("change", () => this.choose(null));
    byId("theme").addEventListener("click", () => this.toggle());
    this.apply();
  }

  isDark() {
    return this.choice ? this.choice === "dark" : this.system.matches;
  }

  toggle() {
    const dark = !this.isDark();
    this.choose(dark === this.system.matches ? null : dark ? "dark" : "light");
  }

  /** @param {string | null} choice null follows the system */
  choose(choice) {
    this.choice = choice;
    withStorage((storage) => (choice ? storage.setItem(THEME_KEY, choice) : storage.removeItem(THEME_KEY)));
    this.apply();
    this.redraw();
  }

  apply() {
    document.documentElement.dataset.theme = this.isDark() ? "dark" : "light";
    choosePalette(this.isDark());
  }
}

/**
 * A page in a sandboxed frame has no storage, and works without it.
 * @template T @param {(storage: Storage) => T} use
 */
function withStorage(use) {
  try {
    return use(localStorage);
  } catch {
    return null;
  }
}
