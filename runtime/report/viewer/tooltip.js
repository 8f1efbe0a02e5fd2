// What is said about one box.

const MOST_PLACES = 3;
const MOST_MEMBERS = 3;

/** @type {Box | null} */
let describedBox = null;

/** @param {Box} box */
function labelOf(box) {
  if (box.members) return `${formatCount(box.members.length)} narrow boxes`;
  return box.name === ROOT ? "all" : shortName(box.name);
}

/**
 * What the width of a box is. An inverted graph divides among its callers the time of the function in its first
 * row, which is self time unless the graph starts from one function.
 * @param {Tree} tree @param {Box} box
 */
function measureOf(tree, box) {
  if (!tree.inverted || box.depth === 0) return "total";
  const measure = tree.focus < 0 ? "self" : "total";
  return box.depth === 1 ? measure : `${measure} of ${cutTo(labelOf(pathTo(box)[1]), 40)}`;
}

/** @param {Tree} tree @param {Box} box @returns {[string, Node | string][]} */
function factsOf(tree, box) {
  const { chosen } = tree;
  const { unit } = data.types[chosen.type];
  /** @type {[string, Node | string][]} */
  const facts = [];
  if (data.diff) {
    facts.push(["base", formatValue(box.sums[BASE], unit)], ["new", formatValue(box.sums[NEW], unit)]);
    facts.push(["change", changeElement(box.sums)]);
  } else {
    facts.push([measureOf(tree, box), formatPart(box.value, chosen)]);
    if (!tree.inverted) facts.push(["self", formatPart(tree.selfOf(box), chosen)]);
    const counts = countTypeOf(chosen.type);
    if (counts >= 0) facts.push(["samples", formatCount(box.sums[counts])]);
  }
  if (box.blocked !== 0) facts.push(["blocked", formatPart(box.blocked, chosen)]);
  const widest = [...(box.members ?? [])].sort((a, b) => b.weight - a.weight).slice(0, MOST_MEMBERS);
  for (const [index, member] of widest.entries())
    facts.push([index === 0 ? "widest" : "", `${formatValue(member.value, unit)} ${labelOf(member)}`]);
  const places = tree.placesOf(box);
  const whole = wholeOf(samplesOf(box), chosen.type);
  for (const [index, [place, value]] of places.slice(0, MOST_PLACES).entries()) {
    const share = element("span", "faint", places.length > 1 ? ` ${formatShare(value, whole)}` : "");
    facts.push([index === 0 ? "at" : "", element("span", "", cutTo(place, 300), share)]);
  }
  return facts;
}

/** @param {Tree} tree @param {Box} box */
function describeBox(tree, box) {
  const facts = factsOf(tree, box).flatMap(([term, text]) => [
    element("dt", "", term),
    element("dd", "", text),
  ]);
  const inlined = element("span", "faint", box.inlined ? " (inlined)" : "");
  const parts = [element("div", "name", labelOf(box), inlined), element("dl", "", ...facts)];
  if (data.shortNames[box.name])
    parts.push(element("div", "full faint", cutTo(data.names[box.name], LONGEST_SHOWN_NAME)));
  return parts;
}

/** @param {Tree} tree @param {Box} box @param {number} x @param {number} y */
function showTooltip(tree, box, x, y) {
  const tooltip = byId("tooltip");
  if (box !== describedBox) tooltip.replaceChildren(...describeBox(tree, box));
  describedBox = box;
  tooltip.hidden = false;
  const { offsetWidth: width, offsetHeight: height } = tooltip;
  tooltip.style.left = `${Math.max(4, Math.min(x + 14, innerWidth - width - 8))}px`;
  tooltip.style.top = `${Math.max(4, y + 18 + height < innerHeight ? y + 18 : y - 14 - height)}px`;
}

function hideTooltip() {
  byId("tooltip").hidden = true;
}
