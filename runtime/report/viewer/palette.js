// The colours of the boxes, and the legend that explains them.

const PALETTES = {
  light: {
    own: ["#f9a875", "#fbb574", "#f79d7c", "#fcc070", "#f8ad88", "#faa465"],
    library: ["#eedc9a", "#e9d48c", "#f2e0a6", "#e6d79d"],
    plain: "#dedad3",
    merged: "#e4d5c3",
    blocked: "#8dbdf0",
    blockedPart: "#3f88d8",
    waiting: "#f29aa9",
    track: "#f3f1ec",
    states: ["#ee8434", "#d65c7a", "#b4d1f2"],
    holder: "#8fd3ad",
    match: "#dc9bf2",
    worse: ["#f8d3ca", "#f5b2a3", "#f0907d", "#ea705c"],
    better: ["#cfe1f5", "#b0cff1", "#8dbaec", "#6ba5e6"],
    text: "#241c14",
  },
  dark: {
    own: ["#a4552c", "#a85f28", "#a04c33", "#9f6624", "#9a5636", "#ab5824"],
    library: ["#6f6333", "#68602f", "#756737", "#655d36"],
    plain: "#3b3e46",
    merged: "#54493f",
    blocked: "#2f65a3",
    blockedPart: "#6fb0fa",
    waiting: "#9c3550",
    track: "#1f2126",
    states: ["#e58a45", "#b83f5e", "#2b4c75"],
    holder: "#2c7553",
    match: "#8f45b0",
    worse: ["#5e3c3b", "#7d413b", "#9c4338", "#b94433"],
    better: ["#35465d", "#33527a", "#2f5e99", "#2a69b8"],
    text: "#fbf7f2",
  },
};

const hasInlined = frameNames.some((_, frame) => hasFlag(frame, INLINED));

let palette = PALETTES.light;
/** @type {(string | null)[]} */
let nameColours = [];

/** @param {boolean} dark */
function choosePalette(dark) {
  palette = dark ? PALETTES.dark : PALETTES.light;
  nameColours = data.names.map(() => null);
}

/** The same function has the same shade wherever it is. @param {number} name */
function colourOfName(name) {
  const text = data.names[name];
  if (name === waitingName) return palette.waiting;
  if (text.startsWith("[") || text === "<unknown>") return palette.plain;
  const hash = hashOf(shortName(name), 0, (sum, byte) => sum * 31 + byte);
  const shades = systemNames.has(name) ? palette.library : palette.own;
  return shades[hash % shades.length];
}

/** @param {number} name */
function shadeOf(name) {
  return (nameColours[name] ??= colourOfName(name));
}

/** @param {number[]} sums by type */
function colourOfChange(sums) {
  if (isWithinNoise(sums)) return palette.plain;
  const size = Math.abs(sums[NEW] - sums[BASE]) / Math.max(Math.abs(sums[NEW]), Math.abs(sums[BASE]));
  const shades = sums[NEW] > sums[BASE] ? palette.worse : palette.better;
  return shades[[0.1, 0.25, 0.5].filter((step) => size >= step).length];
}

/** @param {Box} box */
function colourOf(box) {
  if (data.diff) return colourOfChange(box.sums);
  if (box.name >= 0 && box.name === waitingName) return palette.waiting;
  if (box.isHolder) return palette.holder;
  if (box.blocked === box.value) return palette.blocked;
  if (box.members) return palette.merged;
  return box.name === ROOT ? palette.plain : shadeOf(box.name);
}

/**
 * The colours of a box from left to right, each with its share of the width. In a difference, the part that cancels
 * out is plain.
 * @param {Box} box @param {Chosen} chosen @returns {[string, number][]}
 */
function coloursOf(box, chosen) {
  if (!isDifference(chosen)) return [[colourOf(box), 1]];
  const share = Math.abs(box.value) / box.weight;
  return [
    [(box.value > 0 ? palette.worse : palette.better)[2], share],
    [palette.plain, 1 - share],
  ];
}

/** @param {string} text @param {string} background */
function legendEntry(text, background) {
  const swatch = element("i", "swatch");
  swatch.style.background = background;
  return element("span", "", swatch, text);
}

/** @param {Sums} chosen */
function renderLegend(chosen) {
  const unchanged = data.diff?.varianceUnit || data.diff?.movedWork || hasRepeatedRuns ? "within noise (≈)" : "unchanged";
  const showsChange = data.diff || isDifference(chosen);
  const entries = showsChange
    ? [
        legendEntry("more", palette.worse[2]),
        legendEntry("less", palette.better[2]),
        legendEntry(unchanged, palette.plain),
      ]
    : [legendEntry("own code", palette.own[0]), legendEntry("system", palette.library[0])];
  if (!showsChange && blockedSets.includes(true)) entries.push(legendEntry("blocked", palette.blocked));
  if (!showsChange && waitingName >= 0) entries.push(legendEntry("waiting for a CPU", palette.waiting));
  const others = [heldByName >= 0 && "lock's holder", wokenByName >= 0 && "waker"].filter(Boolean);
  if (!showsChange && hasHolders) entries.push(legendEntry(others.join(" or "), palette.holder));
  if (hasInlined) {
    entries.push(legendEntry("inlined", `linear-gradient(135deg, ${palette.text} 28%, ${palette.plain} 28%)`));
  }
  const stripes = `repeating-linear-gradient(135deg, ${palette.text}55 0 1px, ${palette.merged} 1px 4px)`;
  entries.push(legendEntry("merged", stripes));
  byId("legend").replaceChildren(...entries);
}
