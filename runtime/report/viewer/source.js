// One function's source, with self and total beside each line.

/** @typedef {Map<number, {self: number, total: number}>} LineSums by line */

const namesWithLines = new Set(frameNames.filter((_, frame) => lineOf(frame)));
const sourceFiles = new Map(data.sources?.map((source) => [source.file, source]));

/** By file. A line counts once per sample. @param {Chosen} chosen @param {number} name */
function lineSums(chosen, name) {
  /** @type {Map<number, Map<number, {self: number, total: number, sample: number}>>} */
  const byFile = new Map();
  for (const sample of chosen.samples) {
    const value = chosen.values[chosen.type][sample];
    const end = chosen.offsets[sample + 1];
    // Recursion comes back to the same line again and again.
    let previous = -1;
    for (let at = chosen.offsets[sample]; at < end && value !== 0; at++) {
      const frame = chosen.stacks[at];
      if (frameNames[frame] !== name || (frame === previous && at < end - 1)) continue;
      previous = frame;
      const lines = byFile.get(fileIndexOf(frame)) ?? new Map();
      const sums = lines.get(lineOf(frame)) ?? { self: 0, total: 0, sample: -1 };
      if (sums.sample !== sample) sums.total += value;
      if (at === end - 1) sums.self += value;
      sums.sample = sample;
      byFile.set(fileIndexOf(frame), lines.set(lineOf(frame), sums));
    }
  }
  return byFile;
}

/** Why the text is missing or may be wrong. @param {number} name @param {number} file */
function sourceNote(name, file) {
  if (!ownNames.has(name) && !systemNames.has(name))
    return "This is not code, but a name for time that has no function.";
  if (!files[file] && !ownNames.has(name)) return "This is the system's code, and the profile has no lines for it.";
  if (!files[file] && namesWithLines.has(name)) return "The profile has no line for this part of the function.";
  if (!files[file]) return "The profile has no file and line for this code. Build it with -g.";
  if (!data.sources) return "This page was made without source text.";
  const source = sourceFiles.get(file);
  if (!source) return "A page holds the source of your own code only, where the profile has its lines.";
  return source.note && `This file ${source.note}.`;
}

/** The function's lines, as far as the page holds them. @param {number} name @param {number} file */
function sourceLines(name, file) {
  const source = sourceFiles.get(file);
  const [, first = 0, last = -1] = source?.functions.find(([candidate]) => candidate === name) ?? [];
  return new Map(source?.lines.filter(([number]) => number >= first && number <= last));
}

/** @param {Chosen} chosen @param {number} name @param {number} file @param {LineSums} sums */
function sourceListing(chosen, name, file, sums) {
  const texts = sourceLines(name, file);
  const hottest = [...sums.values()].reduce((most, { total }) => Math.max(most, Math.abs(total)), 0);
  const valueCell = (/** @type {number} */ value) =>
    element("td", "", value ? formatValue(value, data.types[chosen.type].unit) : "");
  const numbers = [...new Set([...texts.keys(), ...sums.keys()])].sort((a, b) => a - b);
  const rows = numbers.map((number) => {
    const { self = 0, total = 0 } = sums.get(number) ?? {};
    const code = element("td", total && Math.abs(total) === hottest ? "code hottest" : "code", texts.get(number) ?? "");
    code.style.setProperty("--heat", `${total ? 12 + (48 * Math.abs(total)) / hottest : 0}%`);
    const share = element("td", "faint", total ? formatShare(total, chosen.whole) : "");
    return [valueCell(self), valueCell(total), share, element("td", "faint", number ? `${number}` : "?"), code];
  });
  const headings = ["Self", "Total", "Total %", "Line"].map((text) => element("th", "", text));
  const note = sourceNote(name, file);
  return element(
    "section",
    "listing",
    element("p", "faint", files[file]),
    ...(note ? [element("p", "note", note)] : []),
    table([...headings, element("th", "code")], rows),
  );
}

/** @param {Chosen} chosen @param {number} name */
function sourceView(chosen, name) {
  const weight = (/** @type {LineSums} */ sums) =>
    [...sums.values()].reduce((sum, { total }) => sum + Math.abs(total), 0);
  return [...lineSums(chosen, name)]
    .sort((a, b) => weight(b[1]) - weight(a[1]))
    .map(([file, sums]) => sourceListing(chosen, name, file, sums));
}
