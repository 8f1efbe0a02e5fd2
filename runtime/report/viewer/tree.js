// The boxes of the graph. Only a box that is wide enough to be drawn is made, so the cost of a view follows what is
// on the screen and not the size of the profile.

/**
 * @typedef {object} Box
 * @property {number} name or ROOT, or MERGED
 * @property {Box | null} parent
 * @property {number} depth
 * @property {Int32Array} order its samples are order[from] up to order[to]
 * @property {number} from
 * @property {number} to
 * @property {number} value
 * @property {number} weight the sum of its samples' magnitudes, which gives its width
 * @property {number} blocked
 * @property {number[]} sums by type
 * @property {boolean} inlined in every sample
 * @property {boolean} isHolder whether it is [held by], [woken by] or a frame below one, in every sample
 * @property {Children | null} children
 * @property {number[] | null} members of a merged box: the children of its parent that it stands for
 *
 * @typedef {object} Children in the order of their names. There can be very many, so a child is only an index.
 * @property {number[]} names
 * @property {number[]} starts the samples of child c are the box's order[starts[c]] up to order[starts[c + 1]]
 * @property {number[]} weights
 * @property {Box[]} boxes of those that have been asked for
 */

const [ROOT, MERGED] = [-1, -2];

const namesByRank = data.names.map((_, name) => name).sort((a, b) => (data.names[a] < data.names[b] ? -1 : 1));
const nameRanks = new Int32Array(data.names.length);
namesByRank.forEach((name, rank) => (nameRanks[name] = rank));
const frameRanks = frameNames.map((name) => nameRanks[name]);

class Tree {
  /**
   * @param {Chosen} chosen
   * @param {boolean} inverted
   * @param {number} focus in an inverted tree, the name whose callers it shows; -1 starts from every leaf
   */
  constructor(chosen, inverted, focus) {
    const { stacks, offsets } = chosen;
    this.chosen = chosen;
    this.stacks = stacks;
    this.values = chosen.values[chosen.type];
    this.inverted = inverted;
    this.focus = focus;
    this.step = inverted ? -1 : 1;
    /** Where in the stacks each sample's frame of depth 1 is. */
    this.first = new Int32Array(samples.count);
    /** The depth of each sample's last frame. */
    this.depths = new Int32Array(samples.count);
    /** Where each sample's holders start. */
    this.holders = new Int32Array(samples.count);
    const order = chosen.samples.filter((sample) => {
      const [start, end] = [offsets[sample], offsets[sample + 1]];
      let at = inverted ? end - 1 : start;
      while (focus >= 0 && at >= start && frameNames[stacks[at]] !== focus) at--;
      this.first[sample] = at;
      this.depths[sample] = inverted ? at + 1 - start : end - start;
      this.holders[sample] = holdersStart(chosen, sample);
      return focus < 0 || at >= start;
    });
    // Room for sorting. The rank after the last is that of samples which end in the box.
    this.unsorted = new Int32Array(order.length);
    this.ranks = new Int32Array(order.length);
    this.counts = new Int32Array(data.names.length + 1);
    this.weights = new Float64Array(data.names.length + 1);
    this.latestMatchDepths = latest();
    this.root = this.makeBox(ROOT, null, order, 0, order.length);
  }

  /** -1 if the stack is not that deep. @param {number} sample @param {number} depth */
  frameAt(sample, depth) {
    return depth > 0 && depth <= this.depths[sample] ? this.stacks[this.first[sample] + this.step * (depth - 1)] : -1;
  }

  /**
   * @param {number} name @param {Box | null} parent @param {Int32Array} order @param {number} from @param {number} to
   * @returns {Box}
   */
  makeBox(name, parent, order, from, to) {
    const depth = parent ? parent.depth + 1 : 0;
    const sums = this.chosen.values.map((values) => {
      let sum = 0;
      for (let i = from; i < to; i++) sum += values[order[i]];
      return sum;
    });
    let weight = 0;
    let blocked = 0;
    let inlined = name >= 0;
    let isHolder = depth > 0;
    for (let i = from; i < to; i++) {
      const sample = order[i];
      weight += Math.abs(this.values[sample]);
      if (blockedSets[samples.labelSets[sample]]) blocked += this.values[sample];
      inlined &&= hasFlag(this.frameAt(sample, depth), INLINED);
      isHolder &&= this.first[sample] + this.step * (depth - 1) >= this.holders[sample];
    }
    const value = sums[this.chosen.type];
    return {
      name,
      parent,
      depth,
      order,
      from,
      to,
      value,
      weight,
      blocked,
      sums,
      inlined,
      isHolder,
      children: null,
      members: null,
    };
  }

  /** @param {Box} parent @param {number} child */
  boxOf(parent, child) {
    const { names, starts, boxes } = this.childrenOf(parent);
    return (boxes[child] ??= this.makeBox(names[child], parent, parent.order, starts[child], starts[child + 1]));
  }

  /**
   * One box for siblings that are too narrow to draw. Its children are theirs, joined by name.
   * @param {Box} parent @param {number[]} members
   */
  merge(parent, members) {
    const { starts } = this.childrenOf(parent);
    let end = 0;
    for (const member of members)
      for (let i = starts[member]; i < starts[member + 1]; i++) this.unsorted[end++] = parent.order[i];
    const box = this.makeBox(MERGED, parent, this.unsorted.slice(0, end), 0, end);
    box.members = members;
    return box;
  }

  /** The depth of each sample's deepest match, or 0. @param {boolean[]} matches */
  matchDepths(matches) {
    return this.latestMatchDepths([matches], () =>
      this.depths.map((depth, sample) => {
        while (depth > 0 && !matches[frameNames[this.frameAt(sample, depth)]]) depth--;
        return depth;
      }),
    );
  }

  /**
   * The weight of the samples of `box` that have a match in it or below it.
   * @param {Box} box @param {boolean[]} matches
   */
  matchedWithin({ order, from, to, depth }, matches) {
    const depths = this.matchDepths(matches);
    let weight = 0;
    for (let i = from; i < to; i++) if (depths[order[i]] >= depth) weight += Math.abs(this.values[order[i]]);
    return weight;
  }

  /** @param {Box} box @returns {Children} */
  childrenOf(box) {
    if (box.children) return box.children;
    if (box.to - box.from !== 1) return (box.children = this.sortByNextFrame(box));
    // Most boxes of a large profile are deep in a stack that no other sample shares.
    const frame = this.frameAt(box.order[box.from], box.depth + 1);
    const names = frame < 0 ? [] : [frameNames[frame]];
    return (box.children = { names, starts: [box.from, box.to], weights: [box.weight], boxes: [] });
  }

  /** A counting sort of the box's samples, which leaves `counts` and `weights` zero again. @param {Box} box */
  sortByNextFrame(box) {
    const { unsorted, ranks, counts } = this;
    const met = ascending(this.countNextFrames(box), counts);
    const [starts, weights] = [new Array(met.length + 1), new Array(met.length)];
    starts[0] = box.from;
    for (let i = 0; i < met.length; i++) {
      starts[i + 1] = starts[i] + counts[met[i]];
      weights[i] = this.weights[met[i]];
      counts[met[i]] = starts[i];
    }
    for (let i = 0; i < box.to - box.from; i++) box.order[counts[ranks[i]]++] = unsorted[i];
    for (let i = 0; i < met.length; i++) {
      counts[met[i]] = 0;
      this.weights[met[i]] = 0;
    }
    if (met.at(-1) === namesByRank.length) met.pop();
    return { names: met.map((rank) => namesByRank[rank]), starts, weights, boxes: [] };
  }

  /** Fills the room for sorting, and returns the ranks that it has met. @param {Box} box */
  countNextFrames({ order, from, to, depth }) {
    const { unsorted, ranks, counts, weights, values, depths, first, stacks } = this;
    const down = this.step * depth;
    const met = [];
    for (let i = 0; i < to - from; i++) {
      const sample = order[from + i];
      const rank = depth < depths[sample] ? frameRanks[stacks[first[sample] + down]] : namesByRank.length;
      unsorted[i] = sample;
      ranks[i] = rank;
      if (counts[rank]++ === 0) met.push(rank);
      weights[rank] += Math.abs(values[sample]);
    }
    return met;
  }

  /** @param {Box} box */
  selfOf(box) {
    return samplesOf(box).reduce((sum, sample) => sum + (this.depths[sample] > box.depth ? 0 : this.values[sample]), 0);
  }

  /** The lines that the samples of `box` are on, the heaviest first. @param {Box} box */
  placesOf(box) {
    /** @type {Map<number, number>} */
    const byFrame = new Map();
    for (const sample of box.name < 0 ? [] : samplesOf(box)) {
      const frame = this.frameAt(sample, box.depth);
      byFrame.set(frame, (byFrame.get(frame) ?? 0) + this.values[sample]);
    }
    /** @type {Map<string, number>} */
    const byPlace = new Map();
    for (const [frame, value] of byFrame) byPlace.set(placeOf(frame), (byPlace.get(placeOf(frame)) ?? 0) + value);
    return [...byPlace].filter(([place, value]) => place && value !== 0).sort((a, b) => byMagnitude(a[1], b[1]));
  }
}

/**
 * Sorts the indices at which `counts` is not zero. Many of them are found sooner by reading all the counts.
 * @param {number[]} indices @param {Int32Array} counts
 */
function ascending(indices, counts) {
  if (indices.length * 64 < counts.length) return indices.sort((a, b) => a - b);
  for (let index = 0, found = 0; found < indices.length; index++) if (counts[index] > 0) indices[found++] = index;
  return indices;
}

/** @param {Box} box */
function samplesOf({ order, from, to }) {
  return order.subarray(from, to);
}

/** From the root down to `box`. @param {Box} box */
function pathTo(box) {
  const path = [box];
  for (let above = box.parent; above; above = above.parent) path.push(above);
  return path.reverse();
}
