// Numbers as text, spelled as `nexus top` spells them, and text as elements. Nothing here parses markup.

const LONGEST_SHOWN_NAME = 1200;
const MORE_ROWS = 1000;

/** @type {[string, string, number][][]} name, symbol and size of each unit */
const UNIT_FAMILIES = [
  [
    ["nanoseconds", "ns", 1],
    ["microseconds", "us", 1e3],
    ["milliseconds", "ms", 1e6],
    ["seconds", "s", 1e9],
  ],
  [
    ["bytes", "B", 1],
    ["kilobytes", "KiB", 2 ** 10],
    ["megabytes", "MiB", 2 ** 20],
    ["gigabytes", "GiB", 2 ** 30],
  ],
];

/** Like printf, and unlike toFixed, it rounds an exact half to even. @param {number} value @param {number} decimals */
function fixed(value, decimals) {
  const isHalf = Math.abs(value * 2 ** (decimals + 1)) % 2 === 1;
  return (isHalf ? (2 * Math.round((value * 10 ** decimals) / 2)) / 10 ** decimals : value).toFixed(decimals);
}

/** @param {number} value @param {string} unit */
function formatValue(value, unit) {
  for (const family of UNIT_FAMILIES) {
    const given = family.find(([name]) => name === unit);
    if (!given || value === 0) continue;
    const amount = value * given[2];
    const [, symbol, size] = family.filter((known) => known[2] <= Math.abs(amount)).pop() ?? family[0];
    return fixed(amount / size, size === 1 ? 0 : 2) + symbol;
  }
  if (unit === "millionths") return (value / 1e6).toLocaleString("en-US", { maximumFractionDigits: 6 });
  return value.toLocaleString("en-US", { maximumFractionDigits: 1 });
}

/** @param {number | undefined} ns */
function formatDuration(ns) {
  return ns === undefined ? "–" : formatValue(ns, "nanoseconds");
}

/** @param {number | undefined} count */
function formatCount(count) {
  return count === undefined ? "–" : formatValue(count, "count");
}

/** @param {number} part @param {number} whole */
function formatShare(part, whole) {
  return `${fixed(whole === 0 ? 0 : (100 * part) / whole, 1)}%`;
}

/** "1.25s (12.5%)" @param {number} value @param {Chosen} chosen */
function formatPart(value, chosen) {
  return `${formatValue(value, data.types[chosen.type].unit)} (${formatShare(value, chosen.whole)})`;
}

/** @param {number} base @param {number} changed */
function formatChange(base, changed) {
  if (base === 0 && changed !== 0) return "new";
  return (changed > base ? "+" : "") + formatShare(changed - base, Math.abs(base));
}

/** @param {string} text @param {number} length */
function cutTo(text, length) {
  if (text.length <= length) return text;
  return text.slice(0, length - 1).replace(/[\ud800-\udbff]$/, "") + "…";
}

/**
 * It mixes the bytes of UTF-8 into 32 bits.
 * @param {string} text @param {number} hash @param {(hash: number, byte: number) => number} mix
 */
function hashOf(text, hash, mix) {
  // A call of the encoder costs more than hashing a name.
  const bytes = /^[ -~]*$/.test(text) ? null : new TextEncoder().encode(text);
  for (let at = 0; at < (bytes ?? text).length; at++) hash = mix(hash, bytes ? bytes[at] : text.charCodeAt(at)) >>> 0;
  return hash;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {string} className @param {(Node | string)[]} children
 */
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

/** @param {string} text @param {() => void} onClick */
function button(text, onClick) {
  const made = element("button", "", text);
  made.addEventListener("click", onClick);
  return made;
}

/** A cell with a bar behind it. @param {number} part @param {number} whole */
function shareCell(part, whole) {
  const share = formatShare(part, whole);
  const cell = element("td", "share", share);
  cell.style.setProperty("--share", formatShare(Math.abs(part), whole));
  return cell;
}

/**
 * A cell that names a function, and has its whole name as a tooltip.
 * @param {number} name @param {() => void} onClick
 */
function nameCell(name, onClick) {
  const cell = element("td", "name", button(shortName(name), onClick));
  cell.title = cutTo(data.names[name], LONGEST_SHOWN_NAME);
  return cell;
}

/** @param {HTMLElement[]} headings @param {HTMLElement[][]} rows */
function table(headings, rows) {
  const body = element("tbody", "");
  for (const cells of rows) body.append(element("tr", "", ...cells));
  return element("table", "", element("thead", "", element("tr", "", ...headings)), body);
}

/**
 * A table with the first few rows, and a button that adds more.
 * @template Row @param {HTMLElement[]} headings @param {Row[]} rows @param {(row: Row) => HTMLElement[]} cellsOf
 * @param {number} first
 */
function longTable(headings, rows, cellsOf, first) {
  const made = table(headings, []);
  const [body] = made.tBodies;
  const more = button("", () => show(body.rows.length + MORE_ROWS));
  const show = (/** @type {number} */ count) => {
    body.append(...rows.slice(body.rows.length, count).map((row) => element("tr", "", ...cellsOf(row))));
    more.textContent = `… and ${formatCount(rows.length - count)} more`;
    more.hidden = rows.length <= count;
  };
  more.className = "link";
  show(first);
  return [made, more];
}

/** The change of a comparison, coloured unless it is noise. @param {number[]} sums by type */
function changeElement(sums) {
  const text = formatChange(sums[BASE], sums[NEW]);
  if (sums[BASE] === sums[NEW]) return element("span", "faint", text);
  if (isWithinNoise(sums)) return element("span", "faint", `${text} ≈`);
  return element("span", sums[NEW] > sums[BASE] ? "worse" : "better", text);
}
