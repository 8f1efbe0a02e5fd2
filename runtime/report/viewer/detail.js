// The frame of the two views of one function: a list to pick it from, and its heading.

const MOST_LISTED = 200;
const CHARACTER_WIDTH = 7.3;

/**
 * The functions to pick from, the hottest first. For a source those are the user's own, if there are any.
 * @param {State} state @param {Chosen} chosen @param {boolean[] | null} matches
 */
function listedFunctions({ view }, chosen, matches) {
  const isLate = (/** @type {FunctionRow} */ { name }) => Number(view === "source" && !ownNames.has(name));
  const { type } = chosen;
  return functionRows(chosen, matches).sort(
    (a, b) =>
      isLate(a) - isLate(b) ||
      byMagnitude(a.total[type], b.total[type]) ||
      byMagnitude(a.self[type], b.self[type]),
  );
}

/**
 * The user's function with the most time of its own, counting the system's code that it calls.
 * @param {Chosen} chosen
 */
function hottestOwnName(chosen) {
  const sums = new Float64Array(data.names.length);
  for (const sample of chosen.samples) {
    const stack = stackOf(sample);
    let at = stack.length - 1;
    while (at > 0 && hasFlag(stack[at], SYSTEM | MARKER)) at--;
    if (at >= 0) sums[frameNames[stack[at]]] += samples.values[chosen.type][sample];
  }
  return sums.reduce((best, sum, name) => (Math.abs(sum) > Math.abs(sums[best]) ? name : best), 0);
}

/** @param {State} state @param {Chosen} chosen @param {boolean[] | null} matches @param {Go} go */
function renderDetail(state, chosen, matches, go) {
  const { type } = chosen;
  const name = state.selected >= 0 ? state.selected : hottestOwnName(chosen);
  const listed = listedFunctions(state, chosen, matches);
  const room = Math.floor((byId("picker").clientWidth - 90) / CHARACTER_WIDTH);
  const entries = listed.slice(0, MOST_LISTED).map((row) => {
    const entry = button("", () => go({ selected: row.name }));
    const share = formatShare(row.total[type], chosen.whole);
    entry.append(element("span", "faint", share), element("span", "", fitLabel(shortName(row.name), room)));
    entry.title = cutTo(data.names[row.name], LONGEST_SHOWN_NAME);
    entry.ariaPressed = String(row.name === name);
    return entry;
  });
  const rest =
    listed.length > MOST_LISTED ? `Search finds ${formatCount(listed.length - MOST_LISTED)} more.` : "";
  byId("picker").replaceChildren(
    ...entries,
    element("p", "faint", listed.length ? rest : "No function matches."),
  );

  const row = functionRows(chosen, null).find((candidate) => candidate.name === name);
  const sums = row
    ? `total ${formatPart(row.total[type], chosen)} · self ${formatPart(row.self[type], chosen)}`
    : "It has no samples in this view.";
  const parts = !row
    ? []
    : state.view === "source"
      ? sourceView(chosen, name)
      : neighboursView(chosen, name, go);
  const heading = element("h2", "", shortName(name));
  heading.title = cutTo(data.names[name], LONGEST_SHOWN_NAME);
  byId("function").replaceChildren(heading, element("p", "sums", sums), ...parts);
  byId("function").scrollTop = 0;
  byId("function").querySelector(".hottest")?.scrollIntoView({ block: "nearest" });
}
