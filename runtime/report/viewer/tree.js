// The boxes of the graph. A box learns its children only when it is wide enough to be drawn, so the cost of a view
// follows what is on the screen and not the size of the profile.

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
 * @property {boolean} isHolder whether it is [held by] or a holder's frame, in every sample
 * @property {Box[] | null} children
 * @property {Box[]} [members] of a merged box: the siblings that it stands for
 * @property {{matches: boolean[], weight: number}} [matched] of a merged box: its latest search
 */

const [ROOT, MERGED] = [-1, -2];

const nameRanks = new Int32Array(data.names.length);
data.names
  .map((_, name) => name)
  .sort((a, b) => (data.names[a] < data.names[b] ? -1 : 1))
  .forEach((name, rank) => (nameRanks[name] = rank));

class Tree {
  /**
   * @param {Chosen} chosen
   * @param {boolean} inverted
   * @param {number} focus in an inverted tree, the name whose callers it shows; -1 starts from every leaf
   */
  constructor(chosen, inverted, focus) {
    this.chosen = chosen;
    this.inverted = inverted;
    this.focus = focus;
    this.step = inverted ? -1 : 1;
    /** Where in the stacks each sample's frame of depth 1 is. */
    this.first = new Int32Array(samples.count);
    /** Where each sample's holders start. */
    this.holders = new Int32Array(samples.count);
    const order = chosen.samples.filter((sample) => {
      const start = samples.offsets[sample];
      let at = inverted ? samples.offsets[sample + 1] - 1 : start;
      while (focus >= 0 && at >= start && frameNames[samples.stacks[at]] !== focus) at--;
      this.first[sample] = at;
      this.holders[sample] = holdersStart(sample);
      return focus < 0 || at >= start;
    });
    this.scratch = new Int32Array(order.length);
    this.root = this.makeBox(ROOT, null, order, 0, order.length);
  }

  /** -1 if the stack is not that deep. @param {number} sample @param {number} depth */
  frameAt(sample, depth) {
    const at = this.first[sample] + this.step * (depth - 1);
    return depth > 0 && at >= samples.offsets[sample] && at < samples.offsets[sample + 1]
      ? samples.stacks[at]
      : -1;
  }

  /**
   * @param {number} name @param {Box | null} parent @param {Int32Array} order @param {number} from @param {number} to
   * @returns {Box}
   */
  makeBox(name, parent, order, from, to) {
    const depth = parent ? parent.depth + 1 : 0;
    const sums = data.types.map(() => 0);
    let [weight, blocked] = [0, 0];
    let inlined = depth > 0;
    let isHolder = depth > 0;
    for (let i = from; i < to; i++) {
      const sample = order[i];
      for (let type = 0; type < sums.length; type++) sums[type] += samples.values[type][sample];
      weight += Math.abs(samples.values[this.chosen.type][sample]);
      if (blockedSets[samples.labelSets[sample]]) blocked += samples.values[this.chosen.type][sample];
      inlined &&= hasFlag(this.frameAt(sample, depth), INLINED);
      isHolder &&= this.first[sample] + this.step * (depth - 1) >= this.holders[sample];
    }
    const value = sums[this.chosen.type];
    return { name, parent, depth, order, from, to, value, weight, blocked, sums, inlined, isHolder, children: null };
  }

  /**
   * One box for siblings that are too narrow to draw. Its children are theirs, joined by name.
   * @param {Box[]} members @returns {Box}
   */
  merge(members) {
    const order = new Int32Array(members.reduce((count, { from, to }) => count + to - from, 0));
    let end = 0;
    for (const member of members)
      for (let i = member.from; i < member.to; i++) order[end++] = member.order[i];
    return { ...this.makeBox(MERGED, members[0].parent, order, 0, end), inlined: false, members };
  }

  /**
   * The weight of the samples of `box` that have a match in it or below it.
   * @param {Box} box @param {boolean[]} matches
   */
  matchedWithin(box, matches) {
    if (box.matched?.matches === matches) return box.matched.weight;
    let weight = 0;
    for (const sample of samplesOf(box)) {
      let depth = box.depth;
      let frame = this.frameAt(sample, depth);
      while (frame >= 0 && !matches[frameNames[frame]]) frame = this.frameAt(sample, ++depth);
      if (frame >= 0) weight += Math.abs(samples.values[this.chosen.type][sample]);
    }
    box.matched = { matches, weight };
    return weight;
  }

  /** Groups the samples of `box` by their next frame, in the order of the names. @param {Box} box */
  childrenOf(box) {
    if (box.children) return box.children;
    const { order } = box;
    const { scratch } = this;
    // Most boxes of a large profile are deep in a stack that no other sample shares.
    if (box.to - box.from === 1) {
      const frame = this.frameAt(order[box.from], box.depth + 1);
      box.children = frame < 0 ? [] : [this.makeBox(frameNames[frame], box, order, box.from, box.to)];
      return box.children;
    }
    /** @type {Map<number, number[]>} */
    const groups = new Map();
    let ended = 0;
    for (let i = box.from; i < box.to; i++) {
      const frame = this.frameAt(order[i], box.depth + 1);
      const group = frame < 0 ? undefined : groups.get(frameNames[frame]);
      if (frame < 0) scratch[ended++] = order[i];
      else if (group) group.push(order[i]);
      else groups.set(frameNames[frame], [order[i]]);
    }
    let from = box.from;
    box.children = [];
    for (const [name, group] of [...groups].sort((a, b) => nameRanks[a[0]] - nameRanks[b[0]])) {
      order.set(group, from);
      const child = this.makeBox(name, box, order, from, from + group.length);
      if (child.weight > 0) box.children.push(child);
      from = child.to;
    }
    order.set(scratch.subarray(0, ended), from);
    // Among callers the question is which matters most.
    if (this.inverted) box.children.sort((a, b) => b.weight - a.weight);
    return box.children;
  }

  /** @param {Box} box */
  selfOf(box) {
    return this.childrenOf(box).reduce((rest, child) => rest - child.value, box.value);
  }

  /** The lines that the samples of `box` are on, the heaviest first. @param {Box} box */
  placesOf(box) {
    /** @type {Map<number, number>} */
    const byFrame = new Map();
    for (const sample of box.name < 0 ? [] : samplesOf(box)) {
      const frame = this.frameAt(sample, box.depth);
      byFrame.set(frame, (byFrame.get(frame) ?? 0) + samples.values[this.chosen.type][sample]);
    }
    /** @type {Map<string, number>} */
    const byPlace = new Map();
    for (const [frame, value] of byFrame)
      byPlace.set(placeOf(frame), (byPlace.get(placeOf(frame)) ?? 0) + value);
    return [...byPlace].filter(([place, value]) => place && value !== 0).sort((a, b) => byMagnitude(a[1], b[1]));
  }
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
