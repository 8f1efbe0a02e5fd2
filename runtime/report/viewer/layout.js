// Where the boxes go. Siblings that are too narrow to draw become one merged box, so that their time does not look
// like the self time of their parent.

/** @typedef {{box: Box, x: number, width: number}} Placed */

const NARROWEST = 1;
const SPLIT_WIDTH = 120;

/**
 * Appends children of one box to a row, from its left edge on.
 * @param {Tree} tree @param {Placed} placed @param {number} scale @param {Placed[]} row
 * @param {number[]} [members] of a zoomed box, which are placed instead of all the children. The narrow ones then
 *     make several merged boxes, or a zoom into many equal members would give the same box again.
 */
function placeChildren(tree, { box: parent, x }, scale, row, members) {
  const { names, weights } = tree.childrenOf(parent);
  const place = (/** @type {Box} */ box) => {
    if (box.weight * scale >= NARROWEST) row.push({ box, x, width: box.weight * scale });
    x += box.weight * scale;
  };
  const wide = [];
  const narrow = [];
  let narrowWidth = 0;
  for (let i = 0; i < (members ?? names).length; i++) {
    const child = members ? members[i] : i;
    const width = weights[child] * scale;
    if (width >= NARROWEST) {
      wide.push(child);
    } else if (width > 0) {
      narrow.push(child);
      narrowWidth += width;
    }
  }
  // Among callers the question is which matters most.
  if (tree.inverted) wide.sort((a, b) => weights[b] - weights[a]);
  for (const child of wide) place(tree.boxOf(parent, child));
  if (narrowWidth < NARROWEST) return;
  const size = Math.ceil(narrow.length / (members ? Math.ceil(narrowWidth / SPLIT_WIDTH) : 1));
  for (let at = 0; at < narrow.length; at += size) place(tree.merge(parent, narrow.slice(at, at + size)));
}

/** The rows of a graph whose whole width is one box. A row is made only when it is asked for. */
class Layout {
  /** @param {Tree} tree @param {Box} zoomed @param {number} width */
  constructor(tree, zoomed, width) {
    this.tree = tree;
    this.scale = width / zoomed.weight;
    this.isComplete = zoomed.weight <= 0 || width <= 0;
    /** @type {Placed[][]} by depth */
    this.rows = this.isComplete ? [] : pathTo(zoomed).map((box) => [{ box, x: 0, width }]);
    this.deepest = samplesOf(zoomed).reduce((most, sample) => Math.max(most, tree.depths[sample]), 0);
    if (!this.isComplete && zoomed.members && zoomed.parent)
      placeChildren(
        tree,
        { box: zoomed.parent, x: 0, width },
        this.scale,
        (this.rows[zoomed.depth] = []),
        zoomed.members,
      );
  }

  /** Makes the rows down to a depth, as far as there are any. @param {number} depth */
  reach(depth) {
    while (!this.isComplete && this.rows.length <= depth) {
      /** @type {Placed[]} */
      const row = [];
      for (const placed of this.rows[this.rows.length - 1]) {
        // Two merged boxes in a row end the descent, which would else go through every frame of a scattered profile.
        if (!placed.box.members || !placed.box.parent?.members) placeChildren(this.tree, placed, this.scale, row);
      }
      this.rows.push(row);
      this.isComplete = row.length === 0;
    }
  }

  /** How many rows there are, or at most may be. */
  countRows() {
    return this.isComplete ? this.rows.length : this.deepest + 2;
  }
}
