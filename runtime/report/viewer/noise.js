// Which changes of a comparison are noise, by the rules of report/diff.cpp.

/** @param {number[]} values */
function medianOf(values) {
  const sorted = Float64Array.from(values).sort();
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

/** The variance of the change in a part of the work that has moved. @param {DiffData} diff @param {number} part */
function varianceOfWork({ movedWork, baseRuns, newRuns }, part) {
  const perRun = movedWork / (baseRuns + newRuns);
  const gap = Math.sqrt(2048 * perRun);
  const share = part / movedWork;
  return 2 * share * ((1 - share) * perRun * gap + (gap * gap) / 4);
}

/** Whether chance alone gives such a change one time in twenty or more. @param {number[]} sums by type */
function isWithinNoise(sums) {
  const { diff } = data;
  if (!diff) return false;
  const firstNew = FIRST_RUN + diff.baseRuns;
  const bases = hasRepeatedRuns ? sums.slice(FIRST_RUN, firstNew) : [sums[BASE]];
  const runs = hasRepeatedRuns ? sums.slice(firstNew) : [sums[NEW]];
  const isExplainedBy = (/** @type {number} */ variance) =>
    Math.abs(medianOf(runs) - medianOf(bases)) <= 1.96 * Math.sqrt(variance);
  if (diff.movedWork !== 0 && isExplainedBy(varianceOfWork(diff, sums[VARIANCE]))) return true;
  if (!hasRepeatedRuns) return isExplainedBy(sums[VARIANCE] * diff.varianceUnit);
  let u = 0;
  for (const base of bases) for (const run of runs) u += (Math.sign(base - run) + 1) / 2;
  return Math.min(u, bases.length * runs.length - u) > diff.criticalU;
}
