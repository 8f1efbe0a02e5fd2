// The search, which has one rule: a function matches if its whole name, its shown name or its file has the text.

/**
 * Which names match. C++ names are full of brackets and stars, so text is taken literally unless it is between
 * slashes. Throws if that is not a regular expression.
 * @param {string} query
 */
function matchNames(query) {
  const source = /^\/(.+)\/$/.exec(query)?.[1];
  const pattern = source ? new RegExp(source) : new RegExp(query.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"), "i");
  const matches = data.names.map((whole, name) => pattern.test(whole) || pattern.test(shortName(name)));
  const fileMatches = files.map((file) => file !== "" && pattern.test(file));
  frameNames.forEach((name, frame) => (matches[name] ||= fileMatches[fileIndexOf(frame)]));
  return matches;
}

/**
 * The weight of some samples, what their shares are parts of, and the value of those that have a match anywhere in
 * their stack.
 * @param {Int32Array} some @param {number} type @param {boolean[]} matches
 */
function sumMatches(some, type, matches) {
  let [weight, matched] = [0, 0];
  for (const sample of some) {
    const value = samples.values[type][sample];
    const end = samples.offsets[sample + 1];
    let at = samples.offsets[sample];
    while (at < end && !matches[frameNames[samples.stacks[at]]]) at++;
    weight += Math.abs(value);
    if (at < end) matched += value;
  }
  return { weight, whole: wholeOf(some, type), matched };
}

/**
 * @param {Int32Array} inView what the filters and the zoom leave
 * @param {number} type
 * @param {boolean[]} matches
 */
function describeMatches(inView, type, matches) {
  const view = sumMatches(inView, type, matches);
  const all = sumMatches(samples.labelSets.map((_, sample) => sample), type, matches);
  const part = (/** @type {typeof view} */ { whole, matched }) =>
    `${formatValue(matched, data.types[type].unit)} (${formatShare(matched, whole)})`;
  // Sums of the same fractions in another order can differ in their last digits.
  if (all.weight - view.weight <= 1e-12 * all.weight) return `Matched ${part(all)}`;
  return `Matched ${part(view)} of this view, ${part(all)} of all`;
}
