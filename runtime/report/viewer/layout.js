// Where the boxes go. Siblings that are too narrow to draw become one merged box, so that their time does not look
// like the self time of their parent.

/** @typedef {{box: Box, x: number, width: number}} Placed */

const NARROWEST = 1;
const SPLIT_WIDTH = 120;

/**
 * Appends siblings to a row, from `x` on.
 * @param {Tree} tree @param {Box[]} boxes @param {number} x @param {number} scale @param {Placed[]} row
 * @param {boolean} splits whether the narrow ones make several merged boxes. Without that, a zoom into a merged box
 *     of many equal members would give the same box again.
 */
function placeSiblings(tree, boxes, x, scale, row, splits) {
  const place = (/** @type {Box} */ box) => {
    if (box.weight * scale >= NARROWEST) row.push({ box, x, width: box.weight * scale });
    x += box.weight * scale;
  };
  const narrow = [];
  let narrowWidth = 0;
  for (const box of boxes) {
    if (box.weight * scale >= NARROWEST) {
      place(box);
    } else {
      narrow.push(box);
      narrowWidth += box.weight * scale;
    }
  }
  if (narrowWidth < NARROWEST) return;
  const size = Math.ceil(narrow.length / (splits ? Math.ceil(narrowWidth / SPLIT_WIDTH) : 1));
  for (let at = 0; at < narrow.length; at += size) place(tree.merge(narrow.slice(at, at + size)));
}

/** The rows of a graph whose whole width is `zoomed`. @param {Tree} tree @param {Box} zoomed @param {number} width */
function placeBoxes(tree, zoomed, width) {
  if (zoomed.weight <= 0 || width <= 0) return [];
  const scale = width / zoomed.weight;
  const rows = pathTo(zoomed).map((box) => [{ box, x: 0, width }]);
  if (zoomed.members) placeSiblings(tree, zoomed.members, 0, scale, (rows[zoomed.depth] = []), true);
  for (let above = rows[zoomed.depth]; above.length > 0;) {
    /** @type {Placed[]} */
    const row = [];
    for (const { box, x } of above) {
      // Two merged boxes in a row end the descent, which would else go through every frame of a scattered profile.
      if (!box.members || !box.parent?.members)
        placeSiblings(tree, tree.childrenOf(box), x, scale, row, false);
    }
    rows.push((above = row));
  }
  return rows;
}
