// The sortable table of functions.

const ROWS_AT_ONCE = 300;

/**
 * @typedef {{name: number, self: number[], total: number[]}} FunctionRow the sums are by type
 * @typedef {object} Column
 * @property {string} heading
 * @property {string} [className]
 * @property {(row: FunctionRow) => number} rank the highest comes first
 * @property {(row: FunctionRow) => HTMLElement} cell
 */

/** A recursive function counts once per sample. @param {Chosen} chosen @param {Float64Array} values */
function functionSums(chosen, values) {
  const { stacks, offsets } = samples;
  const self = new Float64Array(data.names.length);
  const total = new Float64Array(data.names.length);
  const countedIn = new Int32Array(data.names.length).fill(-1);
  for (const sample of chosen.samples) {
    const end = offsets[sample + 1];
    if (end > offsets[sample]) self[frameNames[stacks[end - 1]]] += values[sample];
    for (let at = offsets[sample]; at < end; at++) {
      const name = frameNames[stacks[at]];
      if (countedIn[name] !== sample) total[name] += values[sample];
      countedIn[name] = sample;
    }
  }
  return { self, total };
}

/** @param {Chosen} chosen @returns {FunctionRow[]} */
function functionRows(chosen) {
  const sums = samples.values.map((values) => functionSums(chosen, values));
  return data.names
    .map((_, name) => ({
      name,
      self: sums.map(({ self }) => self[name]),
      total: sums.map(({ total }) => total[name]),
    }))
    .filter(({ total }) => (data.diff ? total[BASE] + total[NEW] : total[chosen.type]) > 0);
}

/** @param {string} heading @param {"self" | "total"} part @param {number} type @returns {Column} */
function valueColumn(heading, part, type) {
  return {
    heading,
    rank: (row) => row[part][type],
    cell: (row) => element("td", "", formatValue(row[part][type], data.types[type].unit)),
  };
}

/** @param {string} heading @param {"self" | "total"} part @param {Chosen} chosen @returns {Column} */
function shareColumn(heading, part, { type, sums }) {
  const cell = (/** @type {FunctionRow} */ row) => {
    const share = formatShare(row[part][type], sums[type]);
    const made = element("td", "share", share);
    made.style.setProperty("--share", share);
    return made;
  };
  return { ...valueColumn(heading, part, type), cell };
}

/** @param {string} heading @param {"self" | "total"} part @returns {Column} */
function changeColumn(heading, part) {
  return {
    heading,
    rank: (row) => Math.abs(row[part][NEW] - row[part][BASE]),
    cell: (row) => element("td", "", changeElement(row[part])),
  };
}

class FunctionTable {
  /** @param {(name: number) => void} showCallers */
  constructor(showCallers) {
    this.showCallers = showCallers;
    this.sortedBy = data.diff ? "Change self" : "Self";
    this.reversed = false;
    /** @type {{chosen: Chosen, rows: FunctionRow[]} | null} */
    this.cache = null;
    this.files = data.names.map(() => "");
    frameNames.forEach((name, frame) => (this.files[name] ||= fileOf(frame)));
  }

  /** @param {Chosen} chosen @returns {Column[]} */
  columns(chosen) {
    const numbers = data.diff
      ? [
          valueColumn("Base", "total", BASE),
          valueColumn("New", "total", NEW),
          changeColumn("Change", "total"),
          valueColumn("Base self", "self", BASE),
          valueColumn("New self", "self", NEW),
          changeColumn("Change self", "self"),
        ]
      : [
          valueColumn("Self", "self", chosen.type),
          shareColumn("Self %", "self", chosen),
          valueColumn("Total", "total", chosen.type),
          shareColumn("Total %", "total", chosen),
        ];
    const nameCell = (/** @type {FunctionRow} */ { name }) => {
      const cell = element(
        "td",
        "name",
        button(shortName(name), () => this.showCallers(name)),
      );
      cell.title = cutTo(data.names[name], LONGEST_SHOWN_NAME);
      return cell;
    };
    return [
      ...numbers,
      { heading: "Function", className: "name", rank: (row) => -nameRanks[row.name], cell: nameCell },
    ];
  }

  /** @param {number} name */
  fileCell(name) {
    const cell = element("td", "place", this.files[name].replace(/^.*\//, ""));
    cell.title = this.files[name];
    return cell;
  }

  /** @param {Column} column @param {() => void} renderAgain */
  heading({ heading, className = "" }, renderAgain) {
    const sort = () => {
      this.reversed = heading === this.sortedBy && !this.reversed;
      this.sortedBy = heading;
      renderAgain();
      /** @type {HTMLElement} */ (document.querySelector("th[aria-sort] button")).focus();
    };
    const cell = element("th", className, button(heading, sort));
    const ascending = this.reversed !== (className === "name");
    if (heading === this.sortedBy) cell.setAttribute("aria-sort", ascending ? "ascending" : "descending");
    return cell;
  }

  /** @param {Chosen} chosen @param {boolean[] | null} matches */
  render(chosen, matches, shown = ROWS_AT_ONCE) {
    if (this.cache?.chosen !== chosen) this.cache = { chosen, rows: functionRows(chosen) };
    const columns = this.columns(chosen);
    const { rank } = columns.find(({ heading }) => heading === this.sortedBy) ?? columns[0];
    const rows = this.cache.rows.filter(({ name }) => matches?.[name] ?? true);
    rows.sort(
      (a, b) =>
        rank(b) - rank(a) ||
        b.total[chosen.type] - a.total[chosen.type] ||
        nameRanks[a.name] - nameRanks[b.name],
    );
    if (this.reversed) rows.reverse();

    const headings = columns.map((column) => this.heading(column, () => this.render(chosen, matches)));
    const cells = rows
      .slice(0, shown)
      .map((row) => [...columns.map(({ cell }) => cell(row)), this.fileCell(row.name)]);
    const more = button(`${formatCount(rows.length - shown)} more…`, () =>
      this.render(chosen, matches, 4 * shown),
    );
    more.id = "more";
    more.hidden = rows.length <= shown;
    byId("functions").replaceChildren(table([...headings, element("th", "place", "File")], cells), more);
  }
}
