// Arrows from a thread that woke another to that thread, on the time axis and in the timeline.

/** @typedef {{time: number, sample: number, wakerTid: number}} WakeUp */

const MOST_ARROWS = 300;
/** Two arrows between the same two places are at least this many pixels apart. */
const ARROW_SPACING = 10;

/** @type {WakeUp[]} that of the longest wait first */
const wakeUps = (data.waits?.wakeUps ?? []).map(([time, sample, wakerTid]) => ({ time, sample, wakerTid }));

/** @param {WakeUp} wakeUp */
function wakerOf({ sample }) {
  return wakerBySet[samples.labelSets[sample]] ?? "";
}

/** @param {WakeUp} wakeUp */
function describeWakeUp(wakeUp) {
  const title = `${cutTo(wakerOf(wakeUp), 100)} woke ${cutTo(threadNameOf(wakeUp.sample), 100)}`;
  return tooltipParts([title], [["at", `${(wakeUp.time / 1e9).toFixed(4)}s`]]);
}

/**
 * Where wake-ups crowd, those of the longest waits get an arrow.
 * @param {Period} period @param {number} width @param {Labels} labels that the wait must have
 * @param {(wakeUp: WakeUp) => (number | undefined)[]} heightsOf the waker's and the waiter's, if they are in sight
 */
function wakeUpArrows(period, width, labels, heightsOf) {
  const allowed = setsWith(labels);
  const taken = new Set();
  const arrows = [];
  for (const wakeUp of wakeUps) {
    if (wakeUp.time <= period.from || wakeUp.time > period.to || !allowed[samples.labelSets[wakeUp.sample]]) continue;
    const [from, to] = heightsOf(wakeUp);
    if (from === undefined || to === undefined || from === to) continue;
    const x = (width * (wakeUp.time - period.from)) / lengthOf(period);
    const slot = (/** @type {number} */ step) => `${from} ${to} ${Math.floor(x / ARROW_SPACING) + step}`;
    if (taken.has(slot(0))) continue;
    for (const step of [-1, 0, 1]) taken.add(slot(step));
    const arrow = element("div", to < from ? "wake-up upwards" : "wake-up");
    Object.assign(arrow.style, { left: `${x}px`, top: `${Math.min(from, to)}px`, height: `${Math.abs(to - from)}px` });
    addTooltip(arrow, () => describeWakeUp(wakeUp));
    if (arrows.push(arrow) === MOST_ARROWS) break;
  }
  return arrows;
}
