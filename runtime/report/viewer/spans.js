// When the samples were taken. All times are nanoseconds from the profile's start, as for `nexus top --from`.

/** @typedef {{from: number, to: number}} Period it includes its start and excludes its end */

const [RUNNING, WAITING, BLOCKED, SUSPENDED] = [0, 1, 2, 3];
const STATE_NAMES = ["running", "waiting for a CPU", "blocked"];

/** @type {Period} */
const wholeRun = { from: Math.max(0, data.times?.from ?? 0), to: 0 };
wholeRun.to = Math.max(data.times?.to ?? 0, wholeRun.from + 1);

/** Reads the numbers of `TimesData.spans` one by one. @param {string} text */
function numberReader(text) {
  const digits = new Uint8Array(128);
  [..."ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"].forEach((digit, value) => {
    digits[digit.charCodeAt(0)] = value;
  });
  let at = 0;
  return () => {
    let number = 0;
    for (let scale = 1, digit = 32; digit >= 32; scale *= 32) {
      digit = digits[text.charCodeAt(at++)] ?? 0;
      number += (digit % 32) * scale;
    }
    return number;
  };
}

/**
 * A span is a part of a sample, spread evenly over a period. Sample s has those from offsets[s] up to offsets[s + 1].
 */
function unpackSpans() {
  const { from = 0, count = 0, unit = 1, spans: text = "" } = data.times ?? {};
  const next = numberReader(text);
  const [starts, ends, weights] = [0, 1, 2].map(() => new Float64Array(count));
  const owners = new Int32Array(count);
  const offsets = new Int32Array(samples.count + 1);
  const states = new Uint8Array(samples.count);
  for (let sample = 0, span = 0; sample < samples.count && count > 0; sample++) {
    states[sample] = next();
    offsets[sample + 1] = span + next();
    for (let start = from; span < offsets[sample + 1]; span++) {
      starts[span] = start += next() * unit;
      ends[span] = start + next() * unit;
      weights[span] = next() * unit || ends[span] - start;
      owners[span] = sample;
    }
  }
  return { count, starts, ends, weights, owners, offsets, states };
}

const spans = unpackSpans();

/** Samples of memory have no times. @param {number} type */
function hasTimes(type) {
  return data.times?.types.includes(type) ?? false;
}

/**
 * value * part / whole, rounded as profile/time_range.cpp does.
 * @param {number} value @param {number} part @param {number} whole @returns {number}
 */
function scaled(value, part, whole) {
  if (part === whole) return value;
  if (value < 0) return 0 - scaled(-value, part, whole);
  if (value === whole) return part;
  if (value * part < 2 ** 51) return Math.floor((value * part + Math.floor(whole / 2)) / whole);
  return Number((BigInt(value) * BigInt(part) + BigInt(whole) / 2n) / BigInt(whole));
}

/** @param {number} span @param {number} time in whole nanoseconds */
function weightBefore(span, time) {
  if (time <= spans.starts[span]) return 0;
  if (time >= spans.ends[span]) return spans.weights[span];
  return scaled(spans.weights[span], time - spans.starts[span], spans.ends[span] - spans.starts[span]);
}

/** A span whose weight is further than this from its duration was merged from several. */
const SHARP_NS = 2e6;

/**
 * The part of each sample's values that lies in the range, and the share of it that is an estimate, since it comes
 * from merged spans that lie within their own length of its edges.
 * @param {Period | null} range
 */
function valuesIn(range) {
  if (!range || !data.times) return { values: samples.values, blur: 0 };
  const values = samples.values.map((all, type) => (hasTimes(type) ? new Float64Array(all.length) : all));
  let [inside, blurred] = [0, 0];
  for (let sample = 0; sample < samples.count; sample++) {
    let beforeStart = 0;
    let beforeEnd = 0;
    let whole = 0;
    for (let span = spans.offsets[sample]; span < spans.offsets[sample + 1]; span++) {
      const first = range.from > 0 ? weightBefore(span, range.from) : 0;
      const last = weightBefore(span, range.to);
      const weight = spans.weights[span];
      beforeStart += first;
      beforeEnd += last;
      whole += weight;
      const length = spans.ends[span] - spans.starts[span];
      const isNearCut =
        (range.from > wholeRun.from && spans.starts[span] - range.from < length) ||
        (range.to < wholeRun.to && range.to - spans.ends[span] < length);
      if (isNearCut && Math.abs(length - weight) > SHARP_NS) blurred += last - first;
    }
    if (beforeEnd === beforeStart) continue;
    inside += beforeEnd - beforeStart;
    for (const type of data.times.types) {
      const value = samples.values[type][sample];
      values[type][sample] = scaled(value, beforeEnd, whole) - scaled(value, beforeStart, whole);
    }
  }
  return { values, blur: blurred && blurred / inside };
}

const waitingName = data.names.indexOf("[waiting for a CPU]");
const sampleStates = spans.states.map((state) => (state === SUSPENDED ? BLOCKED : state));

/** The states that the profile can tell apart. */
const knownStates = labelBySet("state").some(Boolean) ? [RUNNING, WAITING, BLOCKED] : [RUNNING];

/** @param {Period} period */
function lengthOf({ from, to }) {
  return to - from;
}

/** What two periods share, if anything. @param {Period} a @param {Period} b @returns {Period | null} */
function overlapOf(a, b) {
  const [from, to] = [Math.max(a.from, b.from), Math.min(a.to, b.to)];
  return from < to ? { from, to } : null;
}

/** Exactly, as `--from` takes it: "1.25s". @param {number} ns */
function formatTime(ns) {
  const digits = String(Math.round(ns)).padStart(10, "0");
  return `${digits.slice(0, -9)}${`.${digits.slice(-9)}`.replace(/\.?0*$/, "")}s`;
}

/** A number without a unit is seconds. Null if the text is no time. @param {string} text */
function parseTime(text) {
  const sizes = { ns: 1, us: 1e3, ms: 1e6, s: 1e9, "": 1e9, m: 60e9, h: 3600e9 };
  const [, number, unit] = /^\s*(\d{1,12}\.?\d*|\.\d+)\s*(ns|us|ms|s|m|h|)\s*$/.exec(text) ?? [];
  return number ? Math.min(1e18, Math.round(Number(number) * sizes[/** @type {keyof sizes} */ (unit)])) : null;
}

/** An end that is missing is that of the run. Null if they leave no time. @param {string} from @param {string} to */
function parsePeriod(from, to) {
  const [start, end] = [parseTime(from), parseTime(to)];
  if (start === null && end === null) return null;
  const period = { from: start ?? wholeRun.from, to: end ?? wholeRun.to };
  return data.times && lengthOf(period) > 0 ? period : null;
}
