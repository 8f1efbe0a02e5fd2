// The locks by the time that the chosen samples waited for them, as `nexus top` lists them.

const MOST_LOCK_ROWS = 100;
const deadlockName = data.names.indexOf("[deadlock]");
const [lockBySet, holderBySet] = [labelBySet("lock"), labelBySet("holder")];

/**
 * Of the first holder's frames, the innermost of the user's own, or else the innermost.
 * @param {Stacks} from @param {number} sample
 */
function functionOfHolder(from, sample) {
  let found = -1;
  for (const frame of from.stacks.subarray(holdersStart(from, sample) + 1, from.offsets[sample + 1])) {
    if (frameNames[frame] === heldByName) break;
    if (!hasFlag(frame, MARKER) && (found < 0 || !hasFlag(frame, SYSTEM) || hasFlag(found, SYSTEM))) found = frame;
  }
  return found < 0 ? "" : ` in ${shortName(frameNames[found])}`;
}

/** The longest first. @param {Chosen} chosen */
function lockTotals(chosen) {
  /** @type {Map<string, {name: string, waited: number, waits: number[], deadlocked: boolean, holders: Map<string, number>}>} */
  const locks = new Map();
  for (const sample of chosen.samples) {
    const [name, thread] = [lockBySet[samples.labelSets[sample]], holderBySet[samples.labelSets[sample]]];
    const value = chosen.values[chosen.type][sample];
    if (name === undefined || value === 0) continue;
    const lock = locks.get(name) ?? {
      name,
      waited: 0,
      waits: /** @type {number[]} */ ([]),
      deadlocked: false,
      holders: new Map(),
    };
    locks.set(name, lock);
    lock.waited += value;
    lock.waits.push(sample);
    lock.deadlocked ||= frameNames[stackOf(chosen, sample).at(-1) ?? -1] === deadlockName;
    if (thread === undefined) continue;
    const holder = thread + functionOfHolder(chosen, sample);
    lock.holders.set(holder, (lock.holders.get(holder) ?? 0) + value);
  }
  return [...locks.values()].sort(
    ({ name: a, waited: x }, { name: b, waited: y }) => byMagnitude(x, y) || (a < b ? -1 : 1),
  );
}

/** libc++ builds these on condition variables. locks.cpp has the same list. */
const OWNERLESS_LOCK = /^std::__1::((recursive_|shared_)?timed_mutex|shared_mutex|__shared_mutex_base)::/;
const isOwnerless = data.names.map((name) => OWNERLESS_LOCK.test(name));

/** Empty if little time was waited for locks that cannot tell their holder. @param {Chosen} chosen */
function remarkOnOwnerlessLocks({ samples: some, values, type, whole }) {
  if (!isOwnerless.includes(true)) return "";
  let waited = 0;
  for (const sample of some) {
    if (
      blockedSets[samples.labelSets[sample]] &&
      stackOf(samples, sample).some((frame) => isOwnerless[frameNames[frame]])
    )
      waited += Math.abs(values[type][sample]);
  }
  if (waited <= whole / 50) return "";
  return `${formatShare(waited, whole)} is waits for libc++'s timed or shared mutexes, whose holder locks=on cannot show`;
}

/** @param {Chosen} chosen @param {(name: string) => void} showWaits */
function renderLocks(chosen, showWaits) {
  if (data.diff) return;
  const rows = lockTotals(chosen)
    .slice(0, MOST_LOCK_ROWS)
    .map(({ name, waited, waits, deadlocked, holders }) => {
      const [holder, held] = [...holders].sort((a, b) => byMagnitude(a[1], b[1]) || (a[0] < b[0] ? -1 : 1))[0] ?? [];
      const share = formatShare(held, wholeOf(waits, chosen.values[chosen.type]));
      return [
        element(
          "td",
          "name",
          button(cutTo(name, 200), () => showWaits(name)),
        ),
        element("td", "", formatValue(waited, data.types[chosen.type].unit)),
        element("td", "", formatShare(waited, chosen.whole)),
        element("td", "name holder", holder ? `${cutTo(holder, 300)} (${share})` : ""),
        element("td", "worse", deadlocked ? "deadlock" : ""),
      ];
    });
  const headings = ["Lock", "Waited", "Share", "Held longest by", ""].map((text, column) =>
    element("th", column % 3 === 0 ? "name" : "", text),
  );
  const remark = remarkOnOwnerlessLocks(chosen);
  byId("locks").replaceChildren(rows.length > 0 ? table(headings, rows) : "", remark);
  byId("locks").hidden = rows.length === 0 && remark === "";
}
