// Each thread's stacks in the order of time, as rows of bars.

/**
 * @typedef {{sample: number, from: number, to: number, weight: number}} Piece a span, as far as it is in sight
 *
 * @typedef {object} Bar the pieces of a lane from `first` up to `last`, which follow each other in one function or state
 * @property {number} name or MERGED for several that are too narrow to draw; in the row of states, a state
 * @property {Lane} lane
 * @property {number} depth of its frame; -1 in the row of states
 * @property {number} first
 * @property {number} last
 * @property {number} from
 * @property {number} to
 *
 * @typedef {object} Lane
 * @property {string} title
 * @property {number[]} sets the label sets of its samples
 * @property {Piece[]} pieces
 * @property {number[]} times by state
 * @property {Period[]} slices in which the order of the pieces is not known
 */

const NARROWEST_BAR = 2;
const SLICE_WIDTH = 120;
/** Samples do not come quite evenly, so a gap of this length does not show that a call has ended. */
const JITTER_NS = data.rateHz ? 2e9 / data.rateHz : 0;
const callBySet = labelBySet("call");

/** The spans in the order of their starts. Plain numbers sort fastest, so each holds a rough start above its span. */
function sortSpans() {
  const room = 2 ** Math.ceil(Math.log2(spans.count + 1));
  const scale = 2 ** 51 / room / lengthOf(wholeRun);
  const keys = spans.starts
    .map((start, span) => Math.floor(Math.max(0, start - wholeRun.from) * scale) * room + span)
    .sort();
  return new Int32Array(keys.map((key) => key % room));
}

/** A piece for each span, made once: the garbage of making them for each range would be felt in a drag. */
const allPieces = Array.from(sortSpans(), (span) => {
  const [from, to] = [spans.starts[span], spans.ends[span]];
  return { span, sample: spans.owners[span], start: from, end: to, from, to, weight: spans.weights[span] };
});

/**
 * A slow call's suspensions have a lane of their own, since many coroutines may be suspended at once.
 * @param {number} sample
 */
function laneTitleOf(sample) {
  const set = samples.labelSets[sample];
  const name = cutTo(threadNameOf(sample), 100);
  if (spans.states[sample] === SUSPENDED) return callBySet[set] ? `${name} (call ${callBySet[set]})` : name;
  return threadBySet[set] && tidBySet[set] ? `${name} (${tidBySet[set]})` : name;
}

/**
 * One lane for each thread that has time in the period. Earlier lanes are spoilt.
 * @param {Period} period @param {Labels} labels
 */
function lanesIn(period, labels) {
  const allowed = setsWith(labels);
  /** @type {Map<string, Lane>} */
  const lanes = new Map();
  /** @type {Lane[]} by label set, and whether it is suspended */
  const known = new Array(2 * data.labelSets.length);
  const laneOf = (/** @type {number} */ sample) => {
    const title = laneTitleOf(sample);
    /** @type {Lane} */
    const lane = lanes.get(title) ?? { title, sets: [], pieces: [], times: STATE_NAMES.map(() => 0), slices: [] };
    lanes.set(title, lane);
    lane.sets.push(samples.labelSets[sample]);
    return lane;
  };
  // An index is faster than an iterator until the browser has compiled the loop.
  for (let at = 0; at < allPieces.length; at++) {
    const piece = allPieces[at];
    const { span, sample, start, end } = piece;
    const set = samples.labelSets[sample];
    if (start >= period.to || end < period.from || !allowed[set]) continue;
    const isWhole = start >= period.from && end <= period.to;
    piece.weight = isWhole ? spans.weights[span] : weightBefore(span, period.to) - weightBefore(span, period.from);
    if (piece.weight <= 0) continue;
    piece.from = Math.max(start, period.from);
    piece.to = Math.min(end, period.to);
    const lane = (known[2 * set + Number(spans.states[sample] === SUSPENDED)] ??= laneOf(sample));
    lane.pieces.push(piece);
    lane.times[sampleStates[sample]] += piece.weight;
  }
  return [...lanes.values()];
}

/**
 * Merged spans overlap, and tell only how much time each stack had. Each slice of their time becomes a small flame
 * graph, with a piece for each stack.
 * @param {Piece[]} pieces @param {Period} period theirs @param {number} pixel @param {Lane} lane gets the new pieces
 */
function addSlices(pieces, period, pixel, lane) {
  const count = Math.ceil(lengthOf(period) / (SLICE_WIDTH * pixel));
  const length = lengthOf(period) / count;
  /** @type {Map<number, number>[]} the weight of each sample */
  const slices = Array.from({ length: count }, () => new Map());
  for (const piece of pieces) {
    const [from, to] = [piece.from, piece.to].map((time) => Math.max(0, time - period.from) / length);
    for (let slice = Math.min(Math.floor(from), count - 1); slice < count; slice++) {
      const share = to > from ? (Math.min(to, slice + 1) - Math.max(from, slice)) / (to - from) : 1;
      slices[slice].set(piece.sample, (slices[slice].get(piece.sample) ?? 0) + share * piece.weight);
      if (to <= slice + 1) break;
    }
  }
  slices.forEach((weights, slice) => {
    let from = period.from + slice * length;
    lane.slices.push({ from, to: from + length });
    const scale = Math.min(1, length / [...weights.values()].reduce((sum, weight) => sum + weight, 0));
    // The samples are in the order of their stacks.
    for (const [sample, weight] of [...weights].sort((a, b) => a[0] - b[0]))
      lane.pieces.push({ sample, from, to: (from += weight * scale), weight });
  });
}

/** @param {Piece} piece */
function isSharp(piece) {
  return Math.abs(lengthOf(piece) - piece.weight) <= SHARP_NS;
}

/** Leaves the lane's pieces one after another. @param {Lane} lane @param {number} pixel the time that one stands for */
function untangle(lane, pixel) {
  const { pieces } = lane;
  lane.pieces = [];
  for (let first = 0, last = 0, end = -Infinity; first < pieces.length; first = last) {
    let start = Math.max(pieces[first].from, end);
    let weight = 0;
    let areSharp = true;
    do {
      end = Math.max(start, end, pieces[last].to);
      weight += pieces[last].weight;
      areSharp &&= isSharp(pieces[last]);
    } while (++last < pieces.length && end - pieces[last].from > lengthOf(pieces[last]) / 2);
    // One thread's samples overlap a little and still have their order. Those of many threads have none.
    if (!areSharp || weight > 2 * (end - start) + SHARP_NS) {
      addSlices(pieces.slice(first, last), { from: start, to: Math.max(end, start + 1) }, pixel, lane);
      continue;
    }
    for (let at = first, scale = (end - start) / weight; at < last; at++) {
      pieces[at].from = start;
      pieces[at].to = start = at + 1 === last ? end : start + pieces[at].weight * scale;
      lane.pieces.push(pieces[at]);
    }
  }
}

/** The name of a piece whose stack is not as deep as the row. */
const ENDED = -3;

/**
 * Appends the bars of some pieces to a row.
 * @param {Pick<Bar, "lane" | "first" | "last">} within @param {number} depth @param {number} pixel
 * @param {Int32Array} names of the pieces in this row @param {Float64Array} edges of each piece, its start and its end
 * @param {Bar[]} row
 */
function addBars({ lane, first: start, last: end }, depth, pixel, names, edges, row) {
  const gap = depth < 0 ? pixel : Math.max(pixel, JITTER_NS);
  /** @type {Bar | null} the latest bar, while it can take more that are narrow */
  let narrow = null;
  for (let first = start, last = start + 1; first < end; first = last++) {
    const name = names[first];
    if (name === ENDED) continue;
    while (last < end && names[last] === name && edges[2 * last] - edges[2 * last - 1] <= gap) last++;
    const from = edges[2 * first];
    const to = edges[2 * last - 1];
    const isNarrow = to - from < NARROWEST_BAR * pixel;
    if (isNarrow && narrow && from - narrow.to <= gap) {
      if (narrow.name !== name) narrow.name = MERGED;
      narrow.last = last;
      narrow.to = to;
    } else {
      row.push({ name, lane, depth, first, last, from, to });
      narrow = isNarrow ? row[row.length - 1] : null;
    }
  }
}

/**
 * The row of the lane's states, and then one for each depth of its stacks.
 * @param {Lane} lane @param {Stacks} from @param {number} pixel
 */
function rowsOfLane(lane, { stacks, offsets }, pixel) {
  untangle(lane, pixel);
  const whole = { lane, first: 0, last: lane.pieces.length };
  const [owners, edges] = [new Int32Array(whole.last), new Float64Array(2 * whole.last)];
  lane.pieces.forEach(({ sample, from, to }, at) => {
    owners[at] = sample;
    edges[2 * at] = from;
    edges[2 * at + 1] = to;
  });
  const names = owners.map((sample) => sampleStates[sample]);
  /** @type {Bar[][]} */
  const rows = [[]];
  addBars(whole, -1, pixel, names, edges, rows[0]);
  for (let depth = 0, above = [whole]; ; depth++) {
    /** @type {Bar[]} */
    const row = [];
    for (const bar of above) {
      for (let at = bar.first; at < bar.last; at++) {
        const place = offsets[owners[at]] + depth;
        names[at] = place < offsets[owners[at] + 1] ? frameNames[stacks[place]] : ENDED;
      }
      addBars(bar, depth, pixel, names, edges, row);
    }
    if (row.length === 0) return rows;
    rows.push(row);
    above = row.filter(({ name }) => name !== MERGED);
  }
}

/** The pieces of a bar that reach its depth. @param {Bar} bar @param {Stacks} from */
function piecesOf({ lane, first, last, depth }, { offsets }) {
  return lane.pieces.slice(first, last).filter(({ sample }) => offsets[sample] + depth < offsets[sample + 1]);
}

/** @param {Piece[]} pieces */
function weightOf(pieces) {
  return pieces.reduce((sum, { weight }) => sum + weight, 0);
}

/** It is all zero between uses. */
const weightBySample = new Float64Array(samples.count);

/**
 * The heaviest first. Pieces without a key are left out.
 * @template Key @param {Piece[]} pieces @param {(sample: number) => Key | undefined} keyOf
 */
function weightsBy(pieces, keyOf) {
  /** @type {Map<Key, number>} */
  const sums = new Map();
  const met = [];
  for (let at = 0; at < pieces.length; at++) {
    const { sample, weight } = pieces[at];
    if (weightBySample[sample] === 0) met.push(sample);
    weightBySample[sample] += weight;
  }
  for (const sample of met) {
    const key = weightBySample[sample] > 0 ? keyOf(sample) : undefined;
    if (key !== undefined && key !== "") sums.set(key, (sums.get(key) ?? 0) + weightBySample[sample]);
    weightBySample[sample] = 0;
  }
  return [...sums].sort((a, b) => b[1] - a[1]);
}

/**
 * What the thread did. Its function is the one that it ran the most in, unless it hardly ran.
 * @param {Lane} lane @param {Stacks} from @param {Period} period
 */
function describeLane({ pieces, times, slices }, from, period) {
  const hardlyRan = times[RUNNING] + times[WAITING] < times[BLOCKED] / 4;
  const functionOf = (/** @type {number} */ sample) =>
    hardlyRan || sampleStates[sample] !== BLOCKED ? ownFunctionOf(from, sample, holdersStart(from, sample)) : undefined;
  const [hottest] = weightsBy(pieces, functionOf);
  const awaitedBy = (/** @type {number} */ set) => holderBySet[set] ?? wakerBySet[set] ?? targetBySet[set];
  const [awaited] = times[BLOCKED] > 0 ? weightsBy(pieces, (sample) => awaitedBy(samples.labelSets[sample])) : [];
  const isBlurred = slices.reduce((sum, slice) => sum + lengthOf(slice), 0) > lengthOf(period) / 10;
  const parts = [
    hottest && `most in ${shortName(hottest[0])}`,
    awaited && `waited ${formatDuration(awaited[1])} for ${cutTo(awaited[0], 100)}`,
    knownStates
      .flatMap((state) => (times[state] ? [`${STATE_NAMES[state]} ${formatDuration(times[state])}`] : []))
      .join(", "),
    isBlurred && "merged samples have no order within a bracket",
  ];
  return parts.filter(Boolean).join(" · ");
}
