// The profile that the page carries, unpacked into flat arrays.

/**
 * @typedef {{labels?: Record<string, string>, size?: number}} Inputs of one call
 * @typedef {{start_ns: number, duration_ns: number, tid: number, thread: string} & Inputs} SlowCall
 *
 * @typedef {object} CallGroup
 * @property {number} calls
 * @property {number} [kept]
 * @property {number} [allocs]
 * @property {number} [alloc_bytes]
 * @property {number} [work]
 * @property {number} [total_ns]
 * @property {number} [min_ns]
 * @property {number} [p50_ns]
 * @property {number} [p90_ns]
 * @property {number} [p99_ns]
 * @property {number} [max_ns]
 *
 * @typedef {object} CallDetails
 * @property {string} function
 * @property {SlowCall[]} [slowest]
 * @property {[number, number][]} [histogram] durations with their counts
 * @property {Record<string, (CallGroup & {value: string})[]>} [by] by the key of a label
 * @property {(CallGroup & {size: number})[]} [sizes] the smallest first
 * @property {number} [growth] the exponent of the median time in the size
 *
 * @typedef {CallGroup & CallDetails} Calls all of one function
 *
 * @typedef {object} SourceFile
 * @property {number} file
 * @property {string} note why its text is missing or may be wrong; empty if it is neither
 * @property {[number, string][]} lines by number
 * @property {[number, number, number][]} functions the name, first line and last line of each
 *
 * @typedef {object} DiffData
 * @property {number} varianceUnit
 * @property {number} movedWork report/diff.h describes both
 * @property {Calls[]} baseCalls
 * @property {number} baseRuns
 * @property {number} newRuns
 * @property {number} criticalU the largest Mann-Whitney U that is not noise
 *
 * @typedef {object} TimedCall one of the slowest calls of a function
 * @property {string} function
 * @property {number} rank among that function's calls; 1 is the slowest
 * @property {number} from
 * @property {number} to
 * @property {number} tid
 * @property {string} thread
 * @property {Inputs["labels"]} [labels]
 * @property {number} [size]
 *
 * @typedef {object} TimesData all times are nanoseconds from the profile's start
 * @property {number} from
 * @property {number} to
 * @property {number[]} types those whose values the spans divide
 * @property {number} count of all spans
 * @property {number} unit of the numbers of the spans, in nanoseconds
 * @property {string} spans for each sample: its profile::ThreadState, how many spans it has, and for each the three
 *     numbers that profile/pprof.proto describes. A number is digits of base64 with five bits each, the lowest first;
 *     32 says that more follow.
 * @property {TimedCall[]} calls the slowest first
 *
 * @typedef {object} WaitsData report/waits.h decides what each sample waited for
 * @property {[string, string, string][]} rows the kind, the shown name and the whole name of each
 * @property {{row: number, cause: number, text: string, deadlock: boolean, ownerless: boolean}[]} cases the text is
 *     that of the cause, or empty
 * @property {number[]} bySample its case, or -1
 * @property {[number, number, number][]} wakeUps the time, the wait's last sample, and the waker's tid or 0
 *
 * @typedef {object} PageData
 * @property {string} title
 * @property {number} timeNs since the epoch, or 0
 * @property {number} [rateHz]
 * @property {number} [lost]
 * @property {{type: string, unit: string}[]} types in a comparison: base, new, variance, then each repeated run
 * @property {number} defaultType
 * @property {string[]} names
 * @property {string[]} shortNames empty where the name is short already
 * @property {string[]} files
 * @property {string[]} ownLabels the keys that are Nexus's and not the program's
 * @property {[string, string][][]} labelSets
 * @property {number[]} frames four numbers each: name, file, line, and the sum of its flags
 * @property {number[]} samples each: how many frames it shares with the one before, how many more it has, those,
 *     its label set, and a value per type
 * @property {string[]} flaws a sentence or nothing for each type that can be shown
 * @property {SourceFile[]} [sources] absent if the page was made without them
 * @property {Calls[]} calls
 * @property {TimesData} [times] absent if the samples have none
 * @property {WaitsData} [waits] absent if no sample waited
 * @property {DiffData} [diff]
 */

/** @param {string} id */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @type {PageData} */
const data = JSON.parse(byId("data").textContent ?? "");
const [BASE, NEW, VARIANCE, FIRST_RUN] = [0, 1, 2, 3];
const [INLINED, SYSTEM, MARKER] = [1, 2, 4];
const hasRepeatedRuns = Boolean(data.diff) && data.types.length > FIRST_RUN;

/** @param {number} type */
function isMemory(type) {
  return /^(alloc|inuse|peak)_(objects|space)$/.test(data.types[type].type);
}

/** @param {number} type */
function isWork(type) {
  return data.types[type].type === "work";
}

/**
 * The type that counts the samples behind another, or -1. Samples of time say nothing of memory or work.
 * @param {number} type
 */
function countTypeOf(type) {
  const counts = data.types.findIndex((candidate) => candidate.type === "samples");
  return counts === type || isMemory(type) || isWork(type) ? -1 : counts;
}

/** Sample s has the frames stacks[offsets[s]] up to stacks[offsets[s + 1]], the root first. */
function unpackSamples() {
  const packed = data.samples;
  const trailer = 1 + data.types.length;
  let count = 0;
  let frameCount = 0;
  for (let at = 0; at < packed.length; at += 2 + packed[at + 1] + trailer) {
    count++;
    frameCount += packed[at] + packed[at + 1];
  }
  const stacks = new Int32Array(frameCount);
  const offsets = new Int32Array(count + 1);
  const labelSets = new Int32Array(count);
  const values = data.types.map(() => new Float64Array(count));
  for (let sample = 0, at = 0, end = 0; sample < count; sample++) {
    const shared = packed[at++];
    for (let i = 0; i < shared; i++) stacks[end++] = stacks[offsets[sample - 1] + i];
    for (let own = packed[at++]; own > 0; own--) stacks[end++] = packed[at++];
    offsets[sample + 1] = end;
    labelSets[sample] = packed[at++];
    for (const column of values) column[sample] = packed[at++];
  }
  data.samples = [];
  // Boxes must add up to their parent, which the means of repeated runs do and their medians do not.
  for (const [side, runs] of data.diff ? [data.diff.baseRuns, data.diff.newRuns].entries() : [])
    values[side] = values[side].map((sum) => sum / runs);
  return { count, stacks, offsets, labelSets, values };
}

const samples = unpackSamples();

/** The key of a label that only the page has. It names a sample's row in the table of waits. */
const WAIT_KEY = "waited for";

/** @param {WaitsData["rows"][0]} row */
function waitLabelOf([kind, , name]) {
  return name ? `${kind} ${name}` : kind;
}

/** Gives each wait that label, so that every view can filter by a row. @param {WaitsData} waits */
function labelWaits({ rows, cases, bySample }) {
  /** @type {Map<number, number>} by the old set and the row */
  const sets = new Map();
  bySample.forEach((found, sample) => {
    if (found < 0) return;
    const [old, { row }] = [samples.labelSets[sample], cases[found]];
    const key = old * rows.length + row;
    const set = sets.get(key) ?? data.labelSets.push([...data.labelSets[old], [WAIT_KEY, waitLabelOf(rows[row])]]) - 1;
    sets.set(key, (samples.labelSets[sample] = set));
  });
}

if (data.waits) labelWaits(data.waits);

const frameNames = Int32Array.from({ length: data.frames.length / 4 }, (_, frame) => data.frames[4 * frame]);
const frameFlags = frameNames.map((_, frame) => data.frames[4 * frame + 3]);

/** Orders values, the largest magnitude first. @param {number} a @param {number} b */
function byMagnitude(a, b) {
  return Math.abs(b) - Math.abs(a);
}

/** @param {number} frame @param {number} flags */
function hasFlag(frame, flags) {
  return (frameFlags[frame] & flags) !== 0;
}

const systemNames = new Set(frameNames.filter((_, frame) => hasFlag(frame, SYSTEM)));
const ownNames = new Set(frameNames.filter((_, frame) => !hasFlag(frame, SYSTEM | MARKER)));

/** Compilers reach their own headers by way of "..". @param {string} path */
function tidyPath(path) {
  /** @type {string[]} */
  const parts = [];
  for (const part of path.split("/")) {
    if (part === ".." && /[^.]/.test(parts.at(-1) ?? "")) parts.pop();
    else parts.push(part);
  }
  return parts.join("/");
}

const files = data.files.map(tidyPath);

/** @param {number} frame */
function fileIndexOf(frame) {
  return data.frames[4 * frame + 1];
}

/** @param {number} frame */
function fileOf(frame) {
  return files[fileIndexOf(frame)];
}

/** 0 if it is not known. @param {number} frame */
function lineOf(frame) {
  return data.frames[4 * frame + 2];
}

/** "file:line", or as much of it as is known. @param {number} frame */
function placeOf(frame) {
  const line = lineOf(frame);
  return fileOf(frame) + (fileOf(frame) && line ? `:${line}` : "");
}

/** @param {number} name */
function shortName(name) {
  return data.shortNames[name] || data.names[name];
}
