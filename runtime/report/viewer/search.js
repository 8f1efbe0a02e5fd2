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
 * The value of some samples, and of those among them that have a match anywhere in their stack.
 * @param {Iterable<number>} some @param {number} type @param {boolean[]} matches
 */
function sumMatches(some, type, matches) {
  let [all, matched] = [0, 0];
  for (const sample of some) {
    const value = Math.max(0, samples.values[type][sample]);
    const end = samples.offsets[sample + 1];
    let at = samples.offsets[sample];
    while (at < end && !matches[frameNames[samples.stacks[at]]]) at++;
    all += value;
    if (at < end) matched += value;
  }
  return { all, matched };
}

/**
 * @param {Iterable<number>} inView what the filters and the zoom leave
 * @param {number} type
 * @param {boolean[]} matches
 */
function describeMatches(inView, type, matches) {
  const view = sumMatches(inView, type, matches);
  const whole = sumMatches(samples.labelSets.keys(), type, matches);
  const part = (/** @type {typeof view} */ { all, matched }) =>
    `${formatValue(matched, data.types[type].unit)} (${formatShare(matched, all)})`;
  // Sums of the same fractions in another order can differ in their last digits.
  if (whole.all - view.all <= 1e-12 * whole.all) return `Matched ${part(whole)}`;
  return `Matched ${part(view)} of this view, ${part(whole)} of all`;
}
