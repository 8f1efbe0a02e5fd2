// The profile that the page carries, unpacked into flat arrays.

/**
 * @typedef {{start_ns: number, duration_ns: number, tid: number, thread: string}} SlowCall
 *
 * @typedef {object} Calls
 * @property {string} function
 * @property {number} calls
 * @property {number} [kept]
 * @property {number} [total_ns]
 * @property {number} [min_ns]
 * @property {number} [p50_ns]
 * @property {number} [p90_ns]
 * @property {number} [p99_ns]
 * @property {number} [max_ns]
 * @property {SlowCall[]} [slowest]
 * @property {[number, number][]} [histogram] durations with their counts
 *
 * @typedef {object} PageData
 * @property {string} title
 * @property {number} timeNs since the epoch, or 0
 * @property {number} [rateHz]
 * @property {number} [lost]
 * @property {{type: string, unit: string}[]} types in a comparison: base, new and variance
 * @property {number} defaultType
 * @property {string[]} names
 * @property {string[]} shortNames empty where the name is short already
 * @property {string[]} files
 * @property {[string, string][][]} labelSets
 * @property {number[]} frames four numbers each: name, file, line, and 1 if inlined plus 2 if of the system
 * @property {number[]} samples each: how many frames it shares with the one before, how many more it has, those,
 *     its label set, and a value per type
 * @property {Calls[]} calls
 * @property {{varianceUnit: number, baseCalls: Calls[]}} [diff]
 */

/** @param {string} id */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @type {PageData} */
const data = JSON.parse(byId("data").textContent ?? "");
const [BASE, NEW, VARIANCE] = [0, 1, 2];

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
  return { count, stacks, offsets, labelSets, values };
}

const samples = unpackSamples();
const frameNames = Int32Array.from({ length: data.frames.length / 4 }, (_, frame) => data.frames[4 * frame]);
const blockedSets = data.labelSets.map((set) =>
  set.some(([key, value]) => key === "state" && value === "blocked"),
);

/** @param {number} frame */
function isInlined(frame) {
  return (data.frames[4 * frame + 3] & 1) !== 0;
}

const systemNames = new Set(frameNames.filter((_, frame) => data.frames[4 * frame + 3] & 2));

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
function fileOf(frame) {
  return files[data.frames[4 * frame + 1]];
}

/** "file:line", or as much of it as is known. @param {number} frame */
function placeOf(frame) {
  const line = data.frames[4 * frame + 2];
  return fileOf(frame) + (fileOf(frame) && line ? `:${line}` : "");
}

/** @param {number} name */
function shortName(name) {
  return data.shortNames[name] || data.names[name];
}

/** Whether chance alone gives such a change one time in twenty or more. @param {number[]} sums by type */
function isWithinNoise(sums) {
  const unit = data.diff?.varianceUnit ?? 0;
  return Math.abs(sums[NEW] - sums[BASE]) <= 1.96 * Math.sqrt(sums[VARIANCE] * unit);
}

/**
 * @typedef {object} Chosen the samples that pass the filters
 * @property {Int32Array} samples
 * @property {number} type
 * @property {number[]} sums by type
 * @property {number} negative how many samples are left out because no box can be that wide
 */

/** @param {number} type @param {boolean[]} allowedSets @returns {Chosen} */
function chooseSamples(type, allowedSets) {
  const chosen = new Int32Array(samples.count);
  const sums = data.types.map(() => 0);
  let count = 0;
  let negative = 0;
  for (let sample = 0; sample < samples.count; sample++) {
    if (!allowedSets[samples.labelSets[sample]]) continue;
    if (samples.values[type][sample] < 0) {
      negative++;
      continue;
    }
    chosen[count++] = sample;
    for (let i = 0; i < sums.length; i++) sums[i] += samples.values[i][sample];
  }
  return { samples: chosen.subarray(0, count), type, sums, negative };
}

/** The value of the samples with a matching frame, each counted once. @param {Chosen} chosen @param {boolean[]} matches */
function matchedValue(chosen, matches) {
  let sum = 0;
  for (const sample of chosen.samples) {
    for (let at = samples.offsets[sample]; at < samples.offsets[sample + 1]; at++) {
      if (!matches[frameNames[samples.stacks[at]]]) continue;
      sum += samples.values[chosen.type][sample];
      break;
    }
  }
  return sum;
}
