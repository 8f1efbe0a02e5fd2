// What the chosen samples waited for, as `nexus top` lists it.

const MOST_WAIT_ROWS = 100;
const [lockBySet, holderBySet, wakerBySet, targetBySet] = ["lock", "holder", "waker", "target"].map(labelBySet);

/**
 * @typedef {object} WaitTotal
 * @property {number} row of `WaitsData.rows`
 * @property {number} waited
 * @property {number[]} samples
 * @property {boolean} deadlocked
 * @property {number} ownerless
 * @property {Map<number, {text: string, waited: number}>} causes
 */

/** The longest first. @param {WaitsData} waits @param {Chosen} chosen */
function waitTotals({ cases, bySample }, chosen) {
  /** @type {Map<number, WaitTotal>} */
  const totals = new Map();
  for (const sample of chosen.samples) {
    const value = chosen.values[chosen.type][sample];
    if (bySample[sample] < 0 || value === 0) continue;
    const { row, cause, text, deadlock, ownerless } = cases[bySample[sample]];
    /** @type {WaitTotal} */
    const total = totals.get(row) ?? { row, waited: 0, samples: [], deadlocked: false, ownerless: 0, causes: new Map() };
    totals.set(row, total);
    total.waited += value;
    total.samples.push(sample);
    total.deadlocked ||= deadlock;
    if (ownerless) total.ownerless += Math.abs(value);
    if (text) total.causes.set(cause, { text, waited: (total.causes.get(cause)?.waited ?? 0) + value });
  }
  return [...totals.values()].sort((a, b) => byMagnitude(a.waited, b.waited) || a.row - b.row);
}

/** Empty if little time was waited for such locks. @param {WaitTotal[]} totals @param {Chosen} chosen */
function remarkOnOwnerlessLocks(totals, { whole }) {
  const waited = totals.reduce((sum, { ownerless }) => sum + ownerless, 0);
  if (waited <= whole / 50) return "";
  return (
    `${formatShare(waited, whole)} is waits for libc++'s timed or shared mutexes, whose holder locks=on cannot show; ` +
    "waits=on shows the thread that unlocks them"
  );
}

/**
 * A row with the sum of some waits.
 * @param {Node | string} kind @param {Node | string} name @param {WaitTotal[]} totals @param {Chosen} chosen
 */
function waitRow(kind, name, totals, chosen) {
  const waited = totals.reduce((sum, total) => sum + total.waited, 0);
  return element(
    "tr",
    "",
    element("td", "kind", kind),
    element("td", "name", name),
    element("td", "", formatValue(waited, data.types[chosen.type].unit)),
    element("td", "", formatShare(waited, chosen.whole)),
    element("td", "name cause"),
  );
}

/**
 * A click leaves the row's samples, and another all of them.
 * @param {WaitsData} waits @param {WaitTotal} total @param {Chosen} chosen @param {Pick<Page, "state" | "go">} page
 */
function linkedWaitRow({ rows }, total, chosen, page) {
  const [kind, name, wholeName] = rows[total.row];
  const value = waitLabelOf(rows[total.row]);
  const isChosen = new Map(page.state.labels).get(WAIT_KEY) === value;
  const link = element("button", "", name || kind);
  link.ariaPressed = String(isChosen);
  link.title = cutTo(wholeName, LONGEST_SHOWN_NAME);
  const row = waitRow(name ? kind : link, name && link, [total], chosen);
  row.className = "link";
  row.onclick = () => page.go({ labels: withLabel(page.state.labels, WAIT_KEY, isChosen ? undefined : value), zoom: "" });
  const [[, cause] = []] = [...total.causes].sort((a, b) => byMagnitude(a[1].waited, b[1].waited) || a[0] - b[0]);
  const whole = wholeOf(total.samples, chosen.values[chosen.type]);
  if (cause) row.cells[4].append(`${cutTo(cause.text, 400)} (${formatShare(cause.waited, whole)})`);
  if (total.deadlocked) row.cells[4].append(" ", element("span", "worse", "deadlock"));
  return row;
}

/** @param {Chosen} chosen @param {Pick<Page, "state" | "go">} page */
function renderWaits(chosen, page) {
  const { waits } = data;
  if (data.diff || !waits) return;
  const totals = waitTotals(waits, chosen);
  const rest = totals.slice(MOST_WAIT_ROWS);
  const headings = ["Waited for", "Waited", "Share", "Most of it"].map((text, column) =>
    element("th", column % 3 === 0 ? "name" : "", text),
  );
  headings[0].colSpan = 2;
  const made = table(headings, []);
  made.tBodies[0].append(...totals.slice(0, MOST_WAIT_ROWS).map((total) => linkedWaitRow(waits, total, chosen, page)));
  if (rest.length > 0) made.tBodies[0].append(waitRow("…", `${formatCount(rest.length)} more`, rest, chosen));
  if (totals.length > 1) made.createTFoot().append(waitRow("all", "", totals, chosen));
  byId("waits").replaceChildren(made, remarkOnOwnerlessLocks(totals, chosen));
  byId("waits").hidden = totals.length === 0;
}
