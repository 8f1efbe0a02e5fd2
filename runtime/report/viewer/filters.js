// A menu for each label that tells samples apart, one for the sample type, and the switches for the system's frames.
// The labels' menus have a row of their own, where only those in use show until the row is opened.

const MOST_LABEL_VALUES = 2000;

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

/** @param {string} name @param {string[]} choices @param {(index: number) => void} choose */
function menuOf(name, choices, choose) {
  const menu = element("select", "", ...choices.map((text) => element("option", "", cutTo(text, 100))));
  menu.ariaLabel = name;
  // A browser would otherwise put back an old choice of its own, which the address may not have.
  menu.autocomplete = "off";
  menu.addEventListener("change", () => choose(menu.selectedIndex));
  return menu;
}

/** @param {HTMLSelectElement} menu @param {number} index @param {number} usual */
function selectIn(menu, index, usual) {
  menu.selectedIndex = index;
  menu.classList.toggle("active", index !== usual);
}

class Filters {
  /** @param {Go} go */
  constructor(go) {
    this.go = go;
    /** @type {State["labels"]} */
    this.labels = [];
    /** @type {Map<string, {menu: HTMLSelectElement, values: string[]}>} by key */
    this.menus = new Map();
    this.mine = /** @type {HTMLInputElement} */ (byId("mine"));
    this.mine.addEventListener("change", () => go({ mine: this.mine.checked }));
    byId("switch").hidden = systemNames.size === 0 || ownNames.size === 0;
    this.allFrames = /** @type {HTMLInputElement} */ (byId("all-frames"));
    this.allFrames.addEventListener("change", () => go({ allFrames: this.allFrames.checked }));
    byId("clear").addEventListener("click", () => go({ labels: [] }));
    byId("more").addEventListener("click", () => this.toggle());

    const types = typeNames.map((name) => (data.diff ? `width: ${name}` : name));
    this.types = types.length > 1 ? menuOf("sample type", types, (type) => go({ type })) : null;
    if (this.types) byId("switch").before(this.types);
    for (const [key, weights] of labelWeights(data.defaultType)) {
      const everywhere =
        weights.size === 1 && samples.labelSets.every((set) => data.labelSets[set].some(([k]) => k === key));
      if (everywhere) continue;
      const ordered = [...weights].sort((a, b) =>
        key === "call" ? Number(a[0]) - Number(b[0]) : byMagnitude(a[1], b[1]),
      );
      this.addLabelMenu(
        key,
        ordered.slice(0, MOST_LABEL_VALUES).map(([value]) => value),
      );
    }
    byId("all-frames-switch").hidden = startUpNames.size === 0 && (!data.times || byId("switch").hidden);
    byId("more").hidden = this.menus.size === 0 && byId("all-frames-switch").hidden;
  }

  /** Whether the row is open now. */
  toggle() {
    const isOpen = byId("filters").classList.toggle("open");
    byId("more").ariaExpanded = String(isOpen);
    return isOpen;
  }

  /** @param {string} key @param {string[]} values */
  addLabelMenu(key, values) {
    const choose = (/** @type {number} */ index) => this.go({ labels: withLabel(this.labels, key, values[index - 1]) });
    const choices = ["all", ...values].map((value) => `${key}: ${value}`);
    const entry = { menu: menuOf(key, choices, choose), values };
    byId("all-frames-switch").before(entry.menu);
    this.menus.set(key, entry);
    return entry;
  }

  /** Every filter that applies shows in a menu, even one that only the address has. @param {State} state */
  render({ labels, type, mine, allFrames }) {
    this.labels = labels;
    for (const [key, value] of labels) {
      const { menu, values } = this.menus.get(key) ?? this.addLabelMenu(key, []);
      if (values.includes(value)) continue;
      values.push(value);
      menu.append(element("option", "", cutTo(`${key}: ${value}`, 100)));
    }
    const wanted = new Map(labels);
    for (const [key, { menu, values }] of this.menus)
      selectIn(menu, values.findIndex((value) => value === wanted.get(key)) + 1, 0);
    if (this.types) selectIn(this.types, type, data.defaultType);
    this.mine.checked = mine;
    this.allFrames.checked = allFrames;
    byId("clear").hidden = labels.length === 0;
    byId("filters").classList.toggle("used", labels.length > 0);
  }
}
