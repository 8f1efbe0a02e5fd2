// A menu for each label that tells samples apart, one for the sample type, and the search.

const MOST_LABEL_VALUES = 2000;

class Filters {
  /** @param {() => void} onChange */
  constructor(onChange) {
    this.onChange = onChange;
    this.type = data.defaultType;
    /** @type {Map<string, string>} the value that each filtered label must have */
    this.wanted = new Map();

    const types = data.diff ? ["width: base", "width: new"] : data.types.map(({ type }) => type);
    if (types.length > 1) this.addMenu("sample type", types, this.type, (index) => (this.type = index));
    for (const [key, weights] of labelWeights(this.type)) {
      const everywhere =
        weights.size === 1 && samples.labelSets.every((set) => data.labelSets[set].some(([k]) => k === key));
      if (everywhere) continue;
      const values = [...weights]
        .sort((a, b) => b[1] - a[1])
        .slice(0, MOST_LABEL_VALUES)
        .map(([value]) => value);
      this.addMenu(
        key,
        ["all", ...values].map((value) => `${key}: ${value}`),
        0,
        (index) => {
          if (index === 0) this.wanted.delete(key);
          else this.wanted.set(key, values[index - 1]);
        },
      );
    }
  }

  /** @param {string} name @param {string[]} choices @param {number} initial @param {(index: number) => void} choose */
  addMenu(name, choices, initial, choose) {
    const menu = element("select", "", ...choices.map((text) => element("option", "", cutTo(text, 100))));
    menu.setAttribute("aria-label", name);
    menu.selectedIndex = initial;
    menu.addEventListener("change", () => {
      menu.classList.toggle("active", menu.selectedIndex !== initial);
      choose(menu.selectedIndex);
      this.onChange();
    });
    byId("filters").append(menu);
  }

  choose() {
    const wanted = [...this.wanted];
    const allowed = data.labelSets.map((set) =>
      wanted.every(([key, value]) => set.some(([k, v]) => k === key && v === value)),
    );
    return chooseSamples(this.type, allowed);
  }
}

/** The weight of each value of each label. @param {number} type */
function labelWeights(type) {
  /** @type {number[]} */
  const ofSet = [];
  samples.labelSets.forEach((set, sample) => (ofSet[set] = (ofSet[set] ?? 0) + samples.values[type][sample]));
  /** @type {Map<string, Map<string, number>>} */
  const labels = new Map();
  ofSet.forEach((weight, set) => {
    for (const [key, value] of data.labelSets[set]) {
      const weights = labels.get(key) ?? new Map();
      labels.set(key, weights.set(value, (weights.get(value) ?? 0) + weight));
    }
  });
  return labels;
}

/**
 * Which names match. C++ names are full of brackets and stars, so text is taken literally unless it is between
 * slashes. Throws if that is not a regular expression.
 * @param {string} query
 */
function matchNames(query) {
  const source = /^\/(.+)\/$/.exec(query)?.[1];
  const pattern = source ? new RegExp(source) : new RegExp(query.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"), "i");
  const shown = data.names.map((_, name) => pattern.test(shortName(name)));
  // Hidden template arguments come second, or "alloc" would match every method of every container.
  return shown.includes(true) ? shown : data.names.map((name) => pattern.test(name));
}
