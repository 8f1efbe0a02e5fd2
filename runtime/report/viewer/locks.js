// The locks by the time waited for them, at the top of the page.

const MOST_LOCK_ROWS = 100;
const heldByName = data.names.indexOf("[held by]");
const deadlockName = data.names.indexOf("[deadlock]");

/** Where in the stacks the sample's first holder starts; past its end if it has none. @param {number} sample */
function holdersStart(sample) {
  const end = samples.offsets[sample + 1];
  let at = heldByName < 0 ? end : samples.offsets[sample];
  while (at < end && frameNames[samples.stacks[at]] !== heldByName) at++;
  return at;
}

/** Of the first holder's frames, the innermost of the user's own, or else the innermost. @param {number} sample */
function functionOfHolder(sample) {
  const frames = samples.stacks.subarray(holdersStart(sample) + 1, samples.offsets[sample + 1]);
  let found = -1;
  for (const frame of frames) {
    if (frameNames[frame] === heldByName) break;
    if (!hasFlag(frame, MARKER) && (found < 0 || !hasFlag(frame, SYSTEM) || hasFlag(found, SYSTEM))) found = frame;
  }
  return found < 0 ? "" : ` in ${shortName(frameNames[found])}`;
}

/** The longest first. They cover all samples, whatever the filters. */
function lockTotals() {
  const labels = data.labelSets.map((set) => new Map(set));
  /** @type {Map<string, {name: string, waited: number, waits: number[], deadlocked: boolean, holders: Map<string, number>}>} */
  const locks = new Map();
  samples.labelSets.forEach((set, sample) => {
    const [name, thread] = [labels[set].get("lock"), labels[set].get("holder")];
    const value = samples.values[data.defaultType][sample];
    if (name === undefined || value === 0) return;
    const lock = locks.get(name) ?? { name, waited: 0, waits: /** @type {number[]} */ ([]), deadlocked: false, holders: new Map() };
    locks.set(name, lock);
    lock.waited += value;
    lock.waits.push(sample);
    lock.deadlocked ||= frameNames[samples.stacks[samples.offsets[sample + 1] - 1]] === deadlockName;
    if (thread === undefined) return;
    const holder = thread + functionOfHolder(sample);
    lock.holders.set(holder, (lock.holders.get(holder) ?? 0) + value);
  });
  return [...locks.values()].sort((a, b) => byMagnitude(a.waited, b.waited));
}

/** libc++ builds these on condition variables. locks.cpp has the same list. */
const OWNERLESS_LOCK = /^std::__1::((recursive_|shared_)?timed_mutex|shared_mutex|__shared_mutex_base)::/;

/** Empty if little time was waited for locks that cannot tell their holder. @param {number} whole */
function remarkOnOwnerlessLocks(whole) {
  const isOwnerless = data.names.map((name) => OWNERLESS_LOCK.test(name));
  if (data.diff || !isOwnerless.includes(true)) return "";
  const isBlocked = data.labelSets.map((set) => new Map(set).get("state") === "blocked");
  let waited = 0;
  samples.labelSets.forEach((set, sample) => {
    const frames = samples.stacks.subarray(samples.offsets[sample], samples.offsets[sample + 1]);
    if (isBlocked[set] && frames.some((frame) => isOwnerless[frameNames[frame]]))
      waited += Math.abs(samples.values[data.defaultType][sample]);
  });
  if (waited <= whole / 50) return "";
  return `${formatShare(waited, whole)} is waits for libc++'s timed or shared mutexes, whose holder locks=on cannot show`;
}

/** @param {Go} go */
function renderLocks(go) {
  const locks = data.diff ? [] : lockTotals().slice(0, MOST_LOCK_ROWS);
  const whole = wholeOf(samples.labelSets.keys(), data.defaultType);
  const rows = locks.map(({ name, waited, waits, deadlocked, holders }) => {
    const [holder, held] = [...holders].sort((a, b) => byMagnitude(a[1], b[1]))[0] ?? [];
    const share = formatShare(held, wholeOf(waits, data.defaultType));
    const showWaits = () => go({ labels: [["lock", name]], zoom: "" });
    return [
      element("td", "name", button(cutTo(name, 200), showWaits)),
      element("td", "", formatValue(waited, data.types[data.defaultType].unit)),
      element("td", "", formatShare(waited, whole)),
      element("td", "name", holder ? `${cutTo(holder, 200)} (${share})` : ""),
      element("td", "worse", deadlocked ? "deadlock" : ""),
    ];
  });
  const headings = ["Lock", "Waited", "Share", "Held longest by", ""].map((text, column) =>
    element("th", column % 3 === 0 ? "name" : "", text),
  );
  const remark = remarkOnOwnerlessLocks(whole);
  byId("locks").replaceChildren(rows.length > 0 ? table(headings, rows) : "", remark);
  byId("locks").hidden = rows.length === 0 && remark === "";
}
