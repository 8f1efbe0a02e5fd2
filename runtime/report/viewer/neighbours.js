// One function's callers and callees, with shares of that function's time, as `nexus top --callers` gives them.

/** It stands for self time among the callees, as one more name. */
const SELF = data.names.length;
const FIRST_NEIGHBOURS = 30;

/** The callers or the callees of a function. Each counts once per sample. */
class Neighbours {
  /** @param {Chosen} chosen */
  constructor({ values }) {
    this.values = values;
    /** By type and name. */
    this.sums = values.map(() => new Float64Array(SELF + 1));
    this.countedIn = new Int32Array(SELF + 1).fill(-1);
    /** @type {number[]} */
    this.names = [];
  }

  /** @param {number} name @param {number} sample */
  add(name, sample) {
    if (this.countedIn[name] === sample) return;
    if (this.countedIn[name] < 0) this.names.push(name);
    this.countedIn[name] = sample;
    for (let type = 0; type < this.sums.length; type++) this.sums[type][name] += this.values[type][sample];
  }
}

/** A call of the function by itself makes no neighbour. @param {Chosen} chosen @param {number} name */
function sumNeighbours(chosen, name) {
  const { stacks, offsets } = chosen;
  const [callers, callees] = [new Neighbours(chosen), new Neighbours(chosen)];
  const some = chosen.samples.filter((sample) => {
    let isInStack = false;
    for (let at = offsets[sample], end = offsets[sample + 1]; at < end; at++) {
      if (frameNames[stacks[at]] !== name) continue;
      isInStack = true;
      const caller = at > offsets[sample] ? frameNames[stacks[at - 1]] : name;
      const callee = at + 1 < end ? frameNames[stacks[at + 1]] : SELF;
      if (caller !== name) callers.add(caller, sample);
      if (callee !== name) callees.add(callee, sample);
    }
    return isInStack;
  });
  return { callers, callees, whole: wholeOf(some, chosen.values[chosen.type]) };
}

/** @param {Chosen} chosen @param {Neighbours} side @param {number} whole @param {Go} go @returns {Node[]} */
function neighboursTable(chosen, { names, sums }, whole, go) {
  const { type } = chosen;
  const shown = shownTypes(chosen);
  const ordered = names
    .filter((name) => shown.some((one) => sums[one][name] !== 0))
    .sort((a, b) => byMagnitude(sums[type][a], sums[type][b]));
  if (ordered.length === 0)
    return [element("p", "faint", names.length ? "None that changed." : "None: the stacks begin with this function.")];
  const cellsOf = (/** @type {number} */ name) => [
    element("td", "", formatValue(sums[type][name], data.types[type].unit)),
    shareCell(sums[type][name], whole),
    ...(data.diff ? [element("td", "", changeElement(sums.map((ofType) => ofType[name])))] : []),
    name === SELF ? element("td", "name faint", "(self)") : nameCell(name, () => go({ selected: name })),
  ];
  const headings = [typeNames[type], "Share", ...(data.diff ? ["Change"] : [])].map((text) =>
    element("th", "", cutTo(text, 14)),
  );
  return longTable([...headings, element("th", "name", "Function")], ordered, cellsOf, FIRST_NEIGHBOURS);
}

/** @param {Chosen} chosen @param {number} name @param {Go} go */
function neighboursView(chosen, name, go) {
  const { callers, callees, whole } = sumNeighbours(chosen, name);
  /** @param {string} id @param {string} title @param {Neighbours} side */
  const section = (id, title, side) => {
    const made = element(
      "section",
      "neighbours",
      element("h3", "", title),
      ...neighboursTable(chosen, side, whole, go),
    );
    made.id = id;
    return made;
  };
  return [section("callers-of", "Callers", callers), section("callees-of", "Callees", callees)];
}
