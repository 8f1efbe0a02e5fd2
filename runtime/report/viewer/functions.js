// The sortable table of functions. Only the rows in sight exist, so its cost does not follow its length.

const TABLE_ROW = 24;

/**
 * @typedef {{name: number, self: number[], total: number[]}} FunctionRow the sums are by type, and may cancel out
 * @typedef {object} Column
 * @property {string} heading
 * @property {string} [className]
 * @property {(row: FunctionRow) => number} rank the highest comes first
 * @property {(row: FunctionRow) => HTMLElement} cell
 */

/** A recursive function counts once per sample. @param {Chosen} chosen @param {Float64Array} values */
function functionSums(chosen, values) {
  const { stacks, offsets } = chosen;
  const self = new Float64Array(data.names.length);
  const total = new Float64Array(data.names.length);
  const hasSamples = new Uint8Array(data.names.length);
  const countedIn = new Int32Array(data.names.length).fill(-1);
  for (const sample of chosen.samples) {
    if (values[sample] === 0) continue;
    const end = offsets[sample + 1];
    if (end > offsets[sample]) self[frameNames[stacks[end - 1]]] += values[sample];
    for (let at = offsets[sample]; at < end; at++) {
      const name = frameNames[stacks[at]];
      if (countedIn[name] !== sample) total[name] += values[sample];
      countedIn[name] = sample;
      hasSamples[name] = 1;
    }
  }
  return { self, total, hasSamples };
}

/** @type {WeakMap<Chosen, FunctionRow[]>} */
const knownRows = new WeakMap();

/** The functions that have samples and match, by name. @param {Chosen} chosen @param {boolean[] | null} matches */
function functionRows(chosen, matches) {
  const rows = knownRows.get(chosen) ?? sumFunctions(chosen);
  knownRows.set(chosen, rows);
  return matches ? rows.filter(({ name }) => matches[name]) : rows;
}

/** @param {Chosen} chosen */
function shownTypes({ type }) {
  return data.diff ? [BASE, NEW] : [type];
}

/** @param {Chosen} chosen @returns {FunctionRow[]} */
function sumFunctions(chosen) {
  // A comparison judges noise by its further types. Any other profile needs only the one that is shown.
  const sums = chosen.values.map((values, type) =>
    data.diff || type === chosen.type ? functionSums(chosen, values) : null,
  );
  const shown = shownTypes(chosen);
  return namesByRank
    .filter((name) => shown.some((type) => sums[type]?.hasSamples[name]))
    .map((name) => ({
      name,
      self: sums.map((ofType) => ofType?.self[name] ?? 0),
      total: sums.map((ofType) => ofType?.total[name] ?? 0),
    }));
}

/** @param {string} heading @param {"self" | "total"} part @param {number} type @returns {Column} */
function valueColumn(heading, part, type) {
  return {
    heading,
    rank: (row) => Math.abs(row[part][type]),
    cell: (row) => element("td", "", formatValue(row[part][type], data.types[type].unit)),
  };
}

/** @param {string} heading @param {"self" | "total"} part @param {Chosen} chosen @returns {Column} */
function shareColumn(heading, part, { type, whole }) {
  return { ...valueColumn(heading, part, type), cell: (row) => shareCell(row[part][type], whole) };
}

/**
 * The largest change comes first, and changes within noise come after all others.
 * @param {string} heading @param {"self" | "total"} part @returns {Column}
 */
function changeColumn(heading, part) {
  return {
    heading,
    rank: (row) => {
      const size = Math.abs(row[part][NEW] - row[part][BASE]);
      return isWithinNoise(row[part]) ? -1 / (1 + size) : size;
    },
    cell: (row) => element("td", "", changeElement(row[part])),
  };
}

/** @param {Chosen} chosen @returns {Column[]} */
function numberColumns(chosen) {
  if (data.diff) {
    return [
      valueColumn("Base", "total", BASE),
      valueColumn("New", "total", NEW),
      changeColumn("Change", "total"),
      valueColumn("Base self", "self", BASE),
      valueColumn("New self", "self", NEW),
      changeColumn("Change self", "self"),
    ];
  }
  return [
    valueColumn("Self", "self", chosen.type),
    shareColumn("Self %", "self", chosen),
    valueColumn("Total", "total", chosen.type),
    shareColumn("Total %", "total", chosen),
  ];
}

class FunctionTable {
  /** @param {Go} go */
  constructor(go) {
    this.go = go;
    this.area = byId("functions");
    this.body = element("tbody", "");
    /** @type {FunctionRow[]} */
    this.rows = [];
    /** @type {Column[]} */
    this.columns = [];
    this.latestSorted = latest();
    this.latestDrawn = latest();
    this.files = data.names.map(() => "");
    frameNames.forEach((name, frame) => (this.files[name] ||= fileOf(frame)));
    this.area.addEventListener("scroll", () => this.drawRows());
    new ResizeObserver(() => this.drawRows()).observe(this.area);
  }

  /** The file leads to the function's source. @param {number} name */
  fileCell(name) {
    const file = this.files[name].replace(/^.*\//, "");
    const link = data.diff ? file : button(file, () => this.go({ view: "source", selected: name }));
    const cell = element("td", "place", file && link);
    cell.title = this.files[name];
    return cell;
  }

  /** @param {number} name */
  neighboursCell(name) {
    const link = button("", () => this.go({ view: "neighbours", selected: name }));
    link.title = link.ariaLabel = "Callers and callees";
    return element("td", "neighbours", link);
  }

  /** @param {Column} column @param {State} state */
  heading({ heading, className = "" }, { sort, reversed }) {
    const sortByIt = () => {
      this.go({ sort: heading, reversed: heading === sort && !reversed });
      /** @type {HTMLElement} */ (this.area.querySelector("th[aria-sort] button")).focus();
    };
    const cell = element("th", className, button(heading, sortByIt));
    const isAscending = reversed !== (className === "name");
    if (heading === sort) cell.setAttribute("aria-sort", isAscending ? "ascending" : "descending");
    return cell;
  }

  /** @param {State} state @param {Chosen} chosen @param {boolean[] | null} matches */
  render(state, chosen, matches) {
    /** @type {Column} */
    const names = {
      heading: "Function",
      className: "name",
      rank: ({ name }) => -nameRanks[name],
      cell: ({ name }) =>
        nameCell(name, () => this.go({ view: "callers", focus: name, selected: name, callersZoom: "" })),
    };
    this.columns = [...numberColumns(chosen), names];
    const { rank } = this.columns.find(({ heading }) => heading === state.sort) ?? this.columns[0];
    const sorted = this.latestSorted([chosen, state.sort], () =>
      functionRows(chosen, null)
        .map((row) => ({ row, rank: rank(row), total: Math.abs(row.total[chosen.type]) }))
        .sort((a, b) => b.rank - a.rank || b.total - a.total)
        .map(({ row }) => row),
    );
    this.rows = sorted.filter(({ name }) => matches?.[name] ?? true);
    if (state.reversed) this.rows.reverse();

    const headings = this.columns.map((column) => this.heading(column, state));
    const made = table([...headings, element("th", "place", "File"), element("th", "neighbours")], []);
    this.body = made.tBodies[0];
    this.area.replaceChildren(element("div", "", made));
    this.drawRows();
  }

  /** The table stays where it is while its frame scrolls, and its rows are replaced. */
  drawRows() {
    const frame = /** @type {HTMLElement | null} */ (this.area.firstElementChild);
    if (!frame || this.area.hidden) return;
    const heading = /** @type {HTMLElement} */ (frame.querySelector("thead")).offsetHeight;
    const count = Math.max(1, Math.floor((this.area.clientHeight - heading) / TABLE_ROW));
    frame.style.height = `${this.area.clientHeight + Math.max(0, this.rows.length - count) * TABLE_ROW}px`;
    const first = Math.round(this.area.scrollTop / TABLE_ROW);
    const cellsOf = (/** @type {FunctionRow} */ row) => [
      ...this.columns.map(({ cell }) => cell(row)),
      this.fileCell(row.name),
      this.neighboursCell(row.name),
    ];
    this.latestDrawn([this.rows, first, count], () =>
      this.body.replaceChildren(
        ...this.rows.slice(first, first + count).map((row) => element("tr", "", ...cellsOf(row))),
      ),
    );
  }
}
