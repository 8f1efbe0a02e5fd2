// One function's callers and callees, with shares of that function's time, as `nexus top --callers` gives them.

const SELF = -1;
const MOST_NEIGHBOURS = 200;

/**
 * A neighbour counts once per sample, and a call of the function by itself is none.
 * @param {Chosen} chosen @param {number} name
 */
function sumNeighbours(chosen, name) {
  /** @type {Map<number, number[]>[]} the sums by type of each caller, and of each callee or SELF */
  const [callers, callees] = [new Map(), new Map()];
  const some = [];
  for (const sample of chosen.samples) {
    const stack = stackOf(sample);
    if (!stack.some((frame) => frameNames[frame] === name)) continue;
    some.push(sample);
    const names = stack.map((frame) => frameNames[frame]);
    const above = names.filter((other, at) => other !== name && names[at + 1] === name);
    const below = names.filter((other, at) => other !== name && names[at - 1] === name);
    /** @param {Map<number, number[]>} side @param {Iterable<number>} others */
    const add = (side, others) => {
      for (const other of new Set(others))
        side.set(
          other,
          samples.values.map((values, type) => values[sample] + (side.get(other)?.[type] ?? 0)),
        );
    };
    add(callers, above);
    add(callees, names.at(-1) === name ? [...below, SELF] : below);
  }
  return { callers, callees, whole: wholeOf(some, chosen.type) };
}

/** @param {Chosen} chosen @param {number} name @param {Go} go */
function neighboursView(chosen, name, go) {
  const { callers, callees, whole } = sumNeighbours(chosen, name);
  const { type } = chosen;
  /** @param {string} id @param {string} title @param {Map<number, number[]>} side */
  const section = (id, title, side) => {
    const ordered = [...side]
      .filter(([, sums]) => shownTypes(chosen).some((shown) => sums[shown] !== 0))
      .sort((a, b) => byMagnitude(a[1][type], b[1][type]));
    const rows = ordered
      .slice(0, MOST_NEIGHBOURS)
      .map(([other, sums]) => [
        element("td", "", formatValue(sums[type], data.types[type].unit)),
        shareCell(sums[type], whole),
        ...(data.diff ? [element("td", "", changeElement(sums))] : []),
        other === SELF
          ? element("td", "name faint", "(self)")
          : nameCell(other, () => go({ selected: other })),
      ]);
    const headings = [typeNames[type], "Share", ...(data.diff ? ["Change"] : [])].map((text) =>
      element("th", "", cutTo(text, 14)),
    );
    const rest = ordered.length - rows.length;
    const made = element(
      "section",
      "neighbours",
      element("h3", "", title),
      rows.length ? table([...headings, element("th", "name", "Function")], rows) : "",
      element("p", "faint", rest ? `… and ${formatCount(rest)} more` : ""),
      element("p", "faint", rows.length ? "" : side.size ? "None that changed." : "None: the stacks begin with this function."),
    );
    made.id = id;
    return made;
  };
  return [section("callers-of", "Callers", callers), section("callees-of", "Callees", callees)];
}
