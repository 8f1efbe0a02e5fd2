// The slowest calls on the time axis, and the one that is open.

const MOST_MARKS = 40;

/** The slowest first, as `--during` counts them. */
const slowCalls = data.times?.calls ?? [];

const callsByFunction = new Map(data.calls.map((calls) => [calls.function, calls]));

/** Whether it reached slower_than, if there is one. @param {TimedCall} call */
function wasKept(call) {
  return call.rank <= (callsByFunction.get(call.function)?.kept ?? call.rank);
}

/** The one call of main is the whole run, and says nothing of when. @param {TimedCall} call */
function isWholeRun(call) {
  return callsByFunction.get(call.function)?.calls === 1 && lengthOf(call) > 0.9 * lengthOf(wholeRun);
}

const markedCalls = slowCalls.filter((call) => wasKept(call) && !isWholeRun(call));

/** @param {number} rank 1 is the slowest */
function formatRank(rank) {
  return rank === 1 ? "slowest" : `${rank}${{ 2: "nd", 3: "rd" }[rank] ?? "th"} slowest`;
}

/** @param {{thread: string, tid: number}} call */
function formatThread({ thread, tid }) {
  return thread ? `${cutTo(thread, 40)} (${tid})` : `${tid}`;
}

/** A call's labels, and then its size. @param {Inputs} call @returns {Labels} */
function inputsOf({ labels = {}, size }) {
  return size === undefined ? Object.entries(labels) : [...Object.entries(labels), ["size", formatCount(size)]];
}

/** The label filters that leave one call's samples. @param {string} name of its function @param {number} rank */
function labelsOfCall(name, rank) {
  /** @type {Labels} */
  const labels = [["call", String(rank)]];
  const functions = new Set([...data.calls, ...slowCalls].map((calls) => calls.function));
  if (functions.size > 1) labels.unshift(["function", name]);
  return labels;
}

/** Without slower_than no label names the call, and its samples are those of its thread. @param {TimedCall} call */
function ownLabelsOf(call) {
  /** @type {Labels[]} */
  const candidates = [labelsOfCall(call.function, call.rank), [["tid", String(call.tid)]]];
  return candidates.find((labels) => setsWith(labels).includes(true)) ?? candidates[1];
}

/**
 * The change that shows what a call did, beside the other threads.
 * @param {TimedCall} call @param {State} state @returns {Partial<State>}
 */
function opening(call, { type, shown }) {
  return {
    view: "timeline",
    type: hasTimes(type) ? type : (timeType ?? type),
    range: { from: Math.max(0, call.from), to: Math.max(1, call.to, call.from + 1) },
    shown: shown && overlapOf(shown, call) ? shown : null,
    call,
    besideOthers: false,
    labels: [],
    zoom: "",
    callersZoom: "",
    selected: -1,
  };
}

/** @param {TimedCall} call */
function describeCall(call) {
  /** @type {Facts} */
  const facts = [
    ["took", `${formatDuration(lengthOf(call))}, the ${formatRank(call.rank)}`],
    ["start", `${(call.from / 1e9).toFixed(3)}s`],
    ["thread", formatThread(call)],
    ...inputsOf(call),
  ];
  return tooltipParts([cutTo(call.function, 200)], facts);
}

/**
 * A button for each of the slowest calls in sight.
 * @param {Period} shown @param {TimedCall | null} open @param {(call: TimedCall) => void} show
 */
function callMarks(shown, open, show) {
  const inSight = markedCalls.filter((call) => call.to >= shown.from && call.from <= shown.to);
  const marked = inSight.filter((call, index) => index < MOST_MARKS || call === open);
  return marked.map((call, index) => {
    const mark = button(String(slowCalls.indexOf(call) + 1), () => show(call));
    const [from, to] = [Math.max(call.from, shown.from), Math.min(call.to, shown.to)];
    mark.style.left = `${(100 * ((from + to) / 2 - shown.from)) / lengthOf(shown)}%`;
    mark.style.width = `${(100 * (to - from)) / lengthOf(shown)}%`;
    // A slower call lies on top, unless it holds this one and would hide it.
    const holders = marked.filter((other) => other !== call && other.from <= call.from && other.to >= call.to);
    mark.style.zIndex = String(MOST_MARKS * (holders.length + 1) - index);
    mark.ariaLabel = `${cutTo(call.function, 200)}, ${formatDuration(lengthOf(call))}`;
    mark.ariaPressed = String(call === open);
    mark.tabIndex = -1;
    addTooltip(mark, () => describeCall(call));
    return mark;
  });
}
