// The frame of the two views of one function: a list to pick it from, and its heading.

const MOST_LISTED = 100;
const CHARACTER_WIDTH = 7.3;

const latestDetail = { listed: latest(), content: latest(), subject: latest() };

/**
 * The functions to pick from, the hottest first. For a source the user's own come before the rest.
 * @param {State} state @param {Chosen} chosen @param {boolean[] | null} matches
 */
function listedFunctions({ view }, chosen, matches) {
  const { type } = chosen;
  const all = latestDetail.listed([view, chosen], () => {
    const sorted = [...functionRows(chosen, null)].sort(
      (a, b) => byMagnitude(a.total[type], b.total[type]) || byMagnitude(a.self[type], b.self[type]),
    );
    if (view !== "source") return sorted;
    return [true, false].flatMap((isOwn) => sorted.filter(({ name }) => ownNames.has(name) === isOwn));
  });
  return matches ? all.filter(({ name }) => matches[name]) : all;
}

/**
 * The functions by their own time and that of the system's code which they call, the hottest first.
 * @param {Chosen} chosen
 */
function hottestNames(chosen) {
  /** @type {Map<number, number>} */
  const sums = new Map();
  for (const sample of chosen.samples) {
    const name = ownFunctionOf(chosen, sample, chosen.offsets[sample + 1]);
    if (name !== undefined) sums.set(name, (sums.get(name) ?? 0) + chosen.values[chosen.type][sample]);
  }
  return [...sums].sort((a, b) => byMagnitude(a[1], b[1])).map(([name]) => name);
}

/**
 * The function that a view opens on: the hottest of the user's own that matches, and for a source has lines.
 * @param {State} state @param {Chosen} chosen @param {boolean[] | null} matches @param {FunctionRow[]} listed
 */
function usualFunction({ view }, chosen, matches, listed) {
  const hottest = hottestNames(chosen);
  const candidates = [...hottest.filter((name) => matches?.[name] ?? true), ...listed.map(({ name }) => name)];
  const isBest = (/** @type {number} */ name) => ownNames.has(name) && (view !== "source" || namesWithLines.has(name));
  return candidates.find(isBest) ?? candidates[0] ?? hottest[0] ?? 0;
}

/** @param {FunctionRow[]} listed @param {number} name that is shown @param {Chosen} chosen @param {Go} go */
function renderPicker(listed, name, { type, whole }, go) {
  const room = Math.floor((byId("picker").clientWidth - 90) / CHARACTER_WIDTH);
  const entries = listed.slice(0, MOST_LISTED).map((row) => {
    const entry = button("", () => go({ selected: row.name }));
    const share = formatShare(row.total[type], whole);
    entry.append(element("span", "faint", share), element("span", "", fitLabel(shortName(row.name), room)));
    entry.title = cutTo(data.names[row.name], LONGEST_SHOWN_NAME);
    entry.ariaPressed = String(row.name === name);
    return entry;
  });
  const rest = listed.length > MOST_LISTED ? `Search finds ${formatCount(listed.length - MOST_LISTED)} more.` : "";
  byId("picker").replaceChildren(...entries, element("p", "faint", listed.length ? rest : "No function matches."));
}

/** @param {string} view @param {number} name @param {Chosen} chosen @param {Go} go */
function renderFunction(view, name, chosen, go) {
  const row = functionRows(chosen, null).find((candidate) => candidate.name === name);
  const sums = row
    ? `total ${formatPart(row.total[chosen.type], chosen)} · self ${formatPart(row.self[chosen.type], chosen)}`
    : "It has no samples in this view.";
  const parts = !row ? [] : view === "source" ? sourceView(chosen, name) : neighboursView(chosen, name, go);
  const heading = element("h2", "", shortName(name));
  heading.title = cutTo(data.names[name], LONGEST_SHOWN_NAME);
  byId("function").replaceChildren(heading, element("p", "sums", sums), ...parts);
}

/** @param {State} state @param {Chosen} chosen @param {boolean[] | null} matches @param {Go} go */
function renderDetail(state, chosen, matches, go) {
  const listed = listedFunctions(state, chosen, matches);
  const name = state.selected >= 0 ? state.selected : usualFunction(state, chosen, matches, listed);
  renderPicker(listed, name, chosen, go);
  latestDetail.content([state.view, name, chosen], () => renderFunction(state.view, name, chosen, go));
  latestDetail.subject([state.view, name], () => {
    byId("function").scrollTop = 0;
    byId("function").querySelector(".hottest")?.scrollIntoView({ block: "nearest" });
  });
}
