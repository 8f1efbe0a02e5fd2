// One function's calls by the values of their labels, and their time against their size.

const FIRST_VALUES = 50;

/** @param {Calls | undefined} calls */
function hasInputs(calls) {
  return Object.keys(calls?.by ?? {}).length > 0 || sizePoints(calls).length > 0;
}

const pairsWithInputs = callPairs.filter(({ calls, base }) => hasInputs(calls) || hasInputs(base));

/** The values of a key on both sides of a comparison. @param {CallsPair} pair @param {string} key */
function pairValues({ calls, base }, key) {
  const [groups, baseGroups] = [groupsOf(calls, key), groupsOf(base, key)];
  const values = [...new Set([...groups.keys(), ...baseGroups.keys()])];
  return values.map((name) => ({ name, calls: groups.get(name), base: baseGroups.get(name) }));
}

/**
 * The change that leaves the samples of a function's calls with one value.
 * @param {State} state @param {string} name @param {Labels[0]} label @returns {Partial<State>}
 */
function choosingValue({ labels }, name, [key, value]) {
  const isShared = pairsWithInputs.some((pair) => pair.name !== name && pairValues(pair, key).length > 0);
  // The label `function` names only the innermost call.
  const isOuter = labelBySet(`${key} in ${name}`).some((outer) => outer !== undefined);
  const ofFunction = isShared ? withLabel(labels, "function", isOuter ? undefined : name) : labels;
  return { view: "flame", labels: withLabel(ofFunction, key, value), call: null, zoom: "" };
}

/** @param {CallsPair} pair @param {string} key @param {State} state @param {Go} go */
function valuesTable(pair, key, state, go) {
  const values = pairValues(pair, key);
  const columns = MEASURES.filter(
    ([, measure]) => measure !== "min_ns" && values.some(({ calls, base }) => (calls ?? base)?.[measure] !== undefined),
  );
  const [sortedBy, order] = columns.find(([heading]) => heading === state.valuesSort) ?? columns[0];
  values.sort((a, b) => (b.calls?.[order] ?? -1) - (a.calls?.[order] ?? -1));
  const sortBy = (/** @type {string} */ heading) => {
    go({ valuesSort: heading });
    const tables = [...byId("inputs").querySelectorAll("thead")];
    const own = tables.find((head) => head.querySelector("th")?.textContent === cutTo(key, 100));
    /** @type {HTMLElement | undefined} */ (own?.querySelector("[aria-sort] button"))?.focus();
  };
  const headings = columns.map(([heading]) => {
    const cell = element(
      "th",
      "",
      button(heading, () => sortBy(heading)),
    );
    if (heading === sortedBy) cell.setAttribute("aria-sort", "descending");
    return cell;
  });
  const total = pair.calls?.total_ns;
  const cellsOf = (/** @type {typeof values[0]} */ row) => {
    const choose = button(row.name || "(empty)", () => go(choosingValue(state, pair.name, [key, row.name])));
    choose.ariaPressed = String(new Map(state.labels).get(key) === row.name);
    const share = total ? [shareCell(row.calls?.total_ns ?? 0, total)] : [];
    return [
      element("td", row.name ? "name" : "name faint", choose),
      ...columns.map(([, measure]) => measureCell(row, measure)),
      ...share,
    ];
  };
  const all = [element("th", "name", cutTo(key, 100)), ...headings, ...(total ? [element("th", "", "Time %")] : [])];
  return element("section", "values", ...longTable(all, values, cellsOf, FIRST_VALUES));
}

/** @param {State} state @param {Go} go @param {ShowCall} showCall */
function renderInputs(state, go, showCall) {
  const pair = pairsWithInputs.find(({ name }) => name === state.latency) ?? pairsWithInputs[0];
  const names = pairsWithInputs.map(({ name }) => name);
  const menu = menuOf("function with inputs", names, (index) => go({ latency: names[index] }));
  menu.selectedIndex = names.indexOf(pair.name);
  const keys = new Set([pair.calls, pair.base].flatMap((side) => Object.keys(side?.by ?? {})));
  const tables = [...keys].map((key) => valuesTable(pair, key, state, go));
  const heading = element("h2", "", "Calls of ", names.length > 1 ? menu : cutTo(pair.name, 200), " by input");
  byId("inputs").replaceChildren(heading, element("div", "side", ...tables, ...sizePlot(pair, showCall)));
}
