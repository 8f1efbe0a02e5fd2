// What is said about one box.

const MOST_PLACES = 3;
const MOST_MEMBERS = 3;

/** @type {unknown} what the tooltip's text is about */
let described = null;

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

/** @typedef {[string, Node | string][]} Facts */

/** @param {Tree} tree @param {Box} box */
function factsOf(tree, box) {
  const { chosen } = tree;
  const { unit } = data.types[chosen.type];
  /** @type {Facts} */
  const facts = [];
  if (data.diff) {
    facts.push(["base", formatValue(box.sums[BASE], unit)], ["new", formatValue(box.sums[NEW], unit)]);
    facts.push(["change", changeElement(box.sums)]);
  } else {
    facts.push([measureOf(tree, box), formatPart(box.value, chosen)]);
    if (!tree.inverted) facts.push(["self", formatPart(tree.selfOf(box), chosen)]);
    const counts = countTypeOf(chosen.type);
    if (counts >= 0) facts.push(["samples", formatCount(samplesTaken(box.sums, chosen.type, counts))]);
  }
  if (box.blocked !== 0) facts.push(["blocked", formatPart(box.blocked, chosen)]);
  const weights = box.parent?.children?.weights ?? [];
  const widest = [...(box.members ?? [])].sort((a, b) => weights[b] - weights[a]).slice(0, MOST_MEMBERS);
  for (const [index, member] of widest.entries()) {
    const { value, name } = tree.boxOf(box.parent ?? box, member);
    facts.push([index === 0 ? "widest" : "", `${formatValue(value, unit)} ${shortName(name)}`]);
  }
  if (box.name === ROOT && chosen.stacks === trimmedStacks.stacks && startUpNames.size > 0)
    facts.push(["left out", "the frames that start each thread; s shows them"]);
  const places = tree.placesOf(box);
  const whole = wholeOf(samplesOf(box), tree.values);
  for (const [index, [place, value]] of places.slice(0, MOST_PLACES).entries()) {
    const share = element("span", "faint", places.length > 1 ? ` ${formatShare(value, whole)}` : "");
    facts.push([index === 0 ? "at" : "", element("span", "", cutTo(place, 300), share)]);
  }
  return facts;
}

/**
 * The content of a tooltip.
 * @param {(Node | string)[]} title @param {Facts} facts
 * @param {number} [name] of a function
 */
function tooltipParts(title, facts, name = -1) {
  const terms = facts.flatMap(([term, text]) => [element("dt", "", term), element("dd", "", text)]);
  const parts = [element("div", "name", ...title), element("dl", "", ...terms)];
  if (data.shortNames[name]) parts.push(element("div", "full faint", cutTo(data.names[name], LONGEST_SHOWN_NAME)));
  return parts;
}

/** @param {Tree} tree @param {Box} box @param {number} x @param {number} y */
function showBoxTooltip(tree, box, x, y) {
  const title = [labelOf(box), element("span", "faint", box.inlined ? " (inlined)" : "")];
  showTooltip(box, () => tooltipParts(title, factsOf(tree, box), box.name), x, y);
}

/**
 * @param {unknown} subject
 * @param {() => Node[]} describe called if the subject is new
 * @param {number} x @param {number} y
 */
function showTooltip(subject, describe, x, y) {
  const tooltip = byId("tooltip");
  if (subject !== described) tooltip.replaceChildren(...describe());
  described = subject;
  tooltip.hidden = false;
  const { offsetWidth: width, offsetHeight: height } = tooltip;
  tooltip.style.left = `${Math.max(4, Math.min(x + 14, innerWidth - width - 8))}px`;
  tooltip.style.top = `${Math.max(4, y + 18 + height < innerHeight ? y + 18 : y - 14 - height)}px`;
}

/** @param {HTMLElement | SVGElement} target @param {() => Node[]} describe */
function addTooltip(target, describe) {
  target.onmousemove = ({ clientX, clientY }) => showTooltip(target, describe, clientX, clientY);
  target.onmouseleave = hideTooltip;
}

function hideTooltip() {
  byId("tooltip").hidden = true;
}
