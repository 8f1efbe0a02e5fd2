// The profile that the page carries, unpacked into flat arrays.

/**
 * @typedef {{start_ns: number, duration_ns: number, tid: number, thread: string}} SlowCall
 *
 * @typedef {object} Calls
 * @property {string} function
 * @property {number} calls
 * @property {number} [kept]
 * @property {number} [allocs]
 * @property {number} [alloc_bytes]
 * @property {number} [total_ns]
 * @property {number} [min_ns]
 * @property {number} [p50_ns]
 * @property {number} [p90_ns]
 * @property {number} [p99_ns]
 * @property {number} [max_ns]
 * @property {SlowCall[]} [slowest]
 * @property {[number, number][]} [histogram] durations with their counts
 *
 * @typedef {object} SourceFile
 * @property {number} file
 * @property {string} note why its text is missing or may be wrong; empty if it is neither
 * @property {[number, string][]} lines by number
 * @property {[number, number, number][]} functions the name, first line and last line of each
 *
 * @typedef {object} DiffData
 * @property {number} varianceUnit
 * @property {Calls[]} baseCalls
 * @property {number} baseRuns
 * @property {number} newRuns
 * @property {number} criticalU the largest Mann-Whitney U that is not noise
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
 * @property {[string, string][][]} labelSets
 * @property {number[]} frames four numbers each: name, file, line, and the sum of its flags
 * @property {number[]} samples each: how many frames it shares with the one before, how many more it has, those,
 *     its label set, and a value per type
 * @property {string[]} flaws a sentence or nothing for each type that can be shown
 * @property {SourceFile[]} [sources] absent if the page was made without them
 * @property {Calls[]} calls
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

/** The type that counts the samples behind another, or -1. Samples of time say nothing of memory. @param {number} type */
function countTypeOf(type) {
  const counts = data.types.findIndex((candidate) => candidate.type === "samples");
  return counts === type || isMemory(type) ? -1 : counts;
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
const frameNames = Int32Array.from({ length: data.frames.length / 4 }, (_, frame) => data.frames[4 * frame]);
const blockedSets = data.labelSets.map((set) =>
  set.some(([key, value]) => key === "state" && value === "blocked"),
);

const baseSets = data.labelSets.map((set) =>
  set.some(([key, value]) => key === "pprof::base" && value === "true"),
);

/**
 * What the shares of some samples are parts of. As in pprof, that is the base's total if any samples are marked so,
 * and else the magnitude of all.
 * @param {Iterable<number>} some @param {number} type
 */
function wholeOf(some, type) {
  let [all, base] = [0, 0];
  for (const sample of some) {
    const magnitude = Math.abs(samples.values[type][sample]);
    all += magnitude;
    if (baseSets[samples.labelSets[sample]]) base += magnitude;
  }
  return base || all;
}

/** Orders values, the largest magnitude first. @param {number} a @param {number} b */
function byMagnitude(a, b) {
  return Math.abs(b) - Math.abs(a);
}

/** @param {number} frame @param {number} flags */
function hasFlag(frame, flags) {
  return (data.frames[4 * frame + 3] & flags) !== 0;
}

const systemNames = new Set(frameNames.filter((_, frame) => hasFlag(frame, SYSTEM)));
const ownNames = new Set(frameNames.filter((_, frame) => !hasFlag(frame, SYSTEM | MARKER)));

const wholeStacks = { stacks: samples.stacks, offsets: samples.offsets };

/**
 * As with `nexus top --mine`, a stack that has code of the user's own loses the system's frames.
 * @param {Set<number>} askedAbout the names that stay all the same
 */
function ownStacks(askedAbout) {
  const isFolded = Array.from(frameNames, (name, frame) => hasFlag(frame, SYSTEM) && !askedAbout.has(name));
  const stacks = new Int32Array(wholeStacks.stacks.length);
  const offsets = new Int32Array(samples.count + 1);
  for (let sample = 0, end = 0; sample < samples.count; sample++) {
    const stack = wholeStacks.stacks.subarray(wholeStacks.offsets[sample], wholeStacks.offsets[sample + 1]);
    const hasOwn = stack.some((frame) => !hasFlag(frame, SYSTEM | MARKER));
    for (const frame of stack) if (!hasOwn || !isFolded[frame]) stacks[end++] = frame;
    offsets[sample + 1] = end;
  }
  return { stacks, offsets };
}

/** The frames of a sample, the root first. @param {number} sample */
function stackOf(sample) {
  return samples.stacks.subarray(samples.offsets[sample], samples.offsets[sample + 1]);
}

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

/** Whether chance alone gives such a change one time in twenty or more. @param {number[]} sums by type */
function isWithinNoise(sums) {
  if (data.diff && hasRepeatedRuns) {
    const firstNew = FIRST_RUN + data.diff.baseRuns;
    let u = 0;
    for (let base = FIRST_RUN; base < firstNew; base++)
      for (let run = firstNew; run < sums.length; run++) u += (Math.sign(sums[base] - sums[run]) + 1) / 2;
    return Math.min(u, data.diff.baseRuns * data.diff.newRuns - u) > data.diff.criticalU;
  }
  const unit = data.diff?.varianceUnit ?? 0;
  return Math.abs(sums[NEW] - sums[BASE]) <= 1.96 * Math.sqrt(sums[VARIANCE] * unit);
}

/**
 * @typedef {object} Chosen the samples that pass the filters
 * @property {Int32Array} samples
 * @property {number} type
 * @property {number[]} sums by type
 * @property {number} positive the sum of the values above zero
 * @property {number} negative the magnitude of those below, which a difference of two profiles has
 * @property {number} whole what shares are parts of
 */

/**
 * @param {Pick<State, "type" | "labels" | "mine">} state
 * @param {number[]} askedAbout the names of the system's that `mine` does not fold away
 * @returns {Chosen}
 */
function chooseSamples({ type, labels, mine }, askedAbout) {
  Object.assign(samples, mine ? ownStacks(new Set(askedAbout)) : wholeStacks);
  const allowedSets = data.labelSets.map((set) =>
    labels.every(([key, value]) => set.some(([k, v]) => k === key && v === value)),
  );
  const chosen = new Int32Array(samples.count);
  const sums = data.types.map(() => 0);
  let count = 0;
  let [positive, negative] = [0, 0];
  for (let sample = 0; sample < samples.count; sample++) {
    if (!allowedSets[samples.labelSets[sample]]) continue;
    positive += Math.max(0, samples.values[type][sample]);
    negative += Math.max(0, -samples.values[type][sample]);
    chosen[count++] = sample;
    for (let i = 0; i < sums.length; i++) sums[i] += samples.values[i][sample];
  }
  const passed = chosen.subarray(0, count);
  return { samples: passed, type, sums, positive, negative, whole: wholeOf(passed, type) };
}

/** Whether boxes show by their colour what does not cancel out. A comparison has colours of its own. @param {Chosen} chosen */
function isDifference({ negative }) {
  return negative > 0 && !data.diff;
}
