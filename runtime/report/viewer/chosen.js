// The samples that the filters and the range of time leave. Every view is made from these.

/**
 * @typedef {object} Sums
 * @property {Int32Array} samples those that pass
 * @property {Float64Array[]} values by type and sample: the part that lies in the range
 * @property {number} type
 * @property {number[]} sums by type
 * @property {number} positive the sum of the values above zero
 * @property {number} negative the magnitude of those below, which a difference of two profiles has
 * @property {number} whole what shares are parts of
 *
 * @typedef {Sums & Stacks} Chosen
 * @typedef {[string, string][]} Labels
 */

/** The value of a label in each label set. @param {string} key */
function labelBySet(key) {
  return data.labelSets.map((set) => set.find((label) => label[0] === key)?.[1]);
}

/**
 * Whether each label set has all these labels. The value of a call around the innermost one is under "KEY in FUNCTION".
 * @param {Labels} labels
 */
function setsWith(labels) {
  return data.labelSets.map((set) =>
    labels.every(([key, value]) => set.some(([k, v]) => v === value && (k === key || k.startsWith(`${key} in `)))),
  );
}

const blockedSets = setsWith([["state", "blocked"]]);
const baseSets = setsWith([["pprof::base", "true"]]);
const allSamples = samples.labelSets.map((_, sample) => sample);

/**
 * What the shares of some samples are parts of. As in pprof, that is the base's total if any samples are marked so,
 * and else the magnitude of all.
 * @param {Int32Array | number[]} some @param {Float64Array} values
 */
function wholeOf(some, values) {
  let [all, base] = [0, 0];
  for (let i = 0; i < some.length; i++) {
    const magnitude = Math.abs(values[some[i]]);
    all += magnitude;
    if (baseSets[samples.labelSets[some[i]]]) base += magnitude;
  }
  return base || all;
}

/** @param {number} type @param {Labels} labels @param {Float64Array[]} values @returns {Sums} */
function chooseSamples(type, labels, values) {
  const allowedSets = setsWith(labels);
  const chosen = new Int32Array(samples.count);
  const sums = data.types.map(() => 0);
  let count = 0;
  let [positive, negative] = [0, 0];
  for (let sample = 0; sample < samples.count; sample++) {
    if (!allowedSets[samples.labelSets[sample]]) continue;
    positive += Math.max(0, values[type][sample]);
    negative += Math.max(0, -values[type][sample]);
    let isEmpty = true;
    for (let i = 0; i < sums.length; i++) {
      sums[i] += values[i][sample];
      isEmpty &&= values[i][sample] === 0;
    }
    if (!isEmpty) chosen[count++] = sample;
  }
  const passed = chosen.subarray(0, count);
  return { samples: passed, values, type, sums, positive, negative, whole: wholeOf(passed, values[type]) };
}

/**
 * Whether boxes show by their colour what does not cancel out. A comparison has colours of its own.
 * @param {Sums} chosen
 */
function isDifference({ negative }) {
  return negative > 0 && !data.diff;
}

/**
 * The filters with one label set to a value, or dropped.
 * @param {Labels} labels @param {string} key @param {string} [value] @returns {Labels}
 */
function withLabel(labels, key, value) {
  const others = labels.filter(([other]) => other !== key);
  return value === undefined ? others : [...others, [key, value]];
}

/** Remembers the latest result of `make`. @returns {<T>(keys: unknown[], make: () => T) => T} */
function latest() {
  /** @type {{keys: unknown[], value: any} | undefined} */
  let known;
  return (keys, make) => {
    if (!known || keys.some((key, index) => key !== known?.keys[index])) known = { keys, value: make() };
    return known.value;
  };
}
