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

/** Whether each sample has a match anywhere in its stack. @param {Stacks} from @param {boolean[]} matches */
function samplesWithMatch({ stacks, offsets }, matches) {
  return allSamples.map((sample) => {
    let at = offsets[sample];
    while (at < offsets[sample + 1] && !matches[frameNames[stacks[at]]]) at++;
    return Number(at < offsets[sample + 1]);
  });
}

/**
 * @param {Int32Array} inView what the filters, the range and the zoom leave
 * @param {Sums} chosen
 * @param {Int32Array} hasMatch by sample
 */
function describeMatches(inView, { type, values }, hasMatch) {
  /** @param {Int32Array} some @param {Float64Array} amounts */
  const sum = (some, amounts) => {
    const matched = some.reduce((total, sample) => total + hasMatch[sample] * amounts[sample], 0);
    const weight = some.reduce((total, sample) => total + Math.abs(amounts[sample]), 0);
    return {
      weight,
      text: `${formatValue(matched, data.types[type].unit)} (${formatShare(matched, wholeOf(some, amounts))})`,
    };
  };
  const [view, all] = [sum(inView, values[type]), sum(allSamples, samples.values[type])];
  // Sums of the same fractions in another order can differ in their last digits.
  if (all.weight - view.weight <= 1e-12 * all.weight) return `Matched ${all.text}`;
  return `Matched ${view.text} of this view, ${all.text} of all`;
}
