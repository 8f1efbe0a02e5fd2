// What the page shows, and its spelling in the address. That goes by names and not by indices, so an address still
// holds after a running program has written the page again.

/**
 * @typedef {object} State
 * @property {string} view
 * @property {number} type
 * @property {boolean} mine whether the system's frames are folded into the user's own
 * @property {[string, string][]} labels the value that each filtered label must have
 * @property {string} search
 * @property {string} zoom the path to the flame graph's zoomed box
 * @property {string} callersZoom the same in the inverted graph
 * @property {number} focus the name from which the inverted graph starts, or -1
 * @property {number} selected the name whose source or neighbours are shown, or -1
 * @property {string} latency the function whose latencies are shown
 * @property {string} sort the heading by which the table is sorted
 * @property {boolean} reversed
 *
 * @typedef {(change: Partial<State>) => void} Go shows a changed state, as a new step of the browser's history
 */

const VIEWS = ["flame", "callers", "functions", "latency", "source", "neighbours"];
const typeNames = data.diff ? ["base", "new"] : data.types.map(({ type }) => type);

/** @param {string} hash @returns {State} */
function stateAt(hash) {
  const given = new URLSearchParams(hash.slice(1));
  const text = (/** @type {string} */ key) => given.get(key) ?? "";
  const name = (/** @type {string} */ key) => (given.has(key) ? data.names.indexOf(text(key)) : -1);
  const type = given.has("type") ? typeNames.indexOf(text("type")) : -1;
  return {
    view: VIEWS.includes(text("view")) ? text("view") : VIEWS[0],
    type: type >= 0 ? type : data.defaultType,
    mine: given.has("mine"),
    labels: [...given].flatMap(([key, value]) =>
      key.startsWith("label.") ? [/** @type {[string, string]} */ ([key.slice("label.".length), value])] : [],
    ),
    search: text("search"),
    zoom: text("zoom"),
    callersZoom: text("callers-zoom"),
    focus: name("callers-of"),
    selected: name("function"),
    latency: text("latency"),
    sort: text("sort") || (data.diff ? "Change self" : "Self"),
    reversed: given.has("reversed"),
  };
}

/** Only what differs from the page as it opens is spelled out. @param {State} state */
function addressOf(state) {
  const usual = stateAt("");
  const texts = {
    view: state.view !== usual.view && state.view,
    type: state.type !== usual.type && typeNames[state.type],
    mine: state.mine && "1",
    search: state.search,
    zoom: state.zoom,
    "callers-zoom": state.callersZoom,
    "callers-of": data.names[state.focus],
    function: data.names[state.selected],
    latency: state.latency,
    sort: state.sort !== usual.sort && state.sort,
    reversed: state.reversed && "1",
  };
  const address = new URLSearchParams();
  for (const [key, text] of Object.entries(texts)) if (text) address.append(key, text);
  for (const [key, value] of state.labels) address.append(`label.${key}`, value);
  return `#${address}`;
}

/** @type {string[]} */
const nameTags = [];

/** A short hash of a name. C++ names are too long to list in an address. @param {number} name */
function tagOf(name) {
  const mix = (/** @type {number} */ hash, /** @type {number} */ byte) =>
    Math.imul(hash ^ byte, 16777619) >>> 0;
  return (nameTags[name] ??= new TextEncoder().encode(data.names[name]).reduce(mix, 2166136261).toString(36));
}

/**
 * The tags from the root down. A merged box is its first and last member, and the share of their parent that no
 * member is above.
 * @param {Box} box
 */
function zoomPathOf(box) {
  const stepOf = (/** @type {Box} */ { name, members, parent }) => {
    if (!members || !parent) return tagOf(name);
    const widest = members.reduce((most, { weight }) => Math.max(most, weight), 0);
    return [tagOf(members[0].name), tagOf(members[members.length - 1].name), widest / parent.weight].join("*");
  };
  return pathTo(box).slice(1).map(stepOf).join("_");
}

/**
 * The child of `box` with that tag. A path that was made with the system's frames folded away lacks them, so the
 * search goes on through those.
 * @param {Tree} tree @param {Box} box @param {string} tag
 */
function childWithTag(tree, box, tag) {
  for (let parents = [box]; parents.length > 0;) {
    const children = parents.flatMap((parent) => tree.childrenOf(parent));
    const found = children.filter(({ name }) => tagOf(name) === tag).sort((a, b) => b.weight - a.weight)[0];
    if (found) return found;
    parents = children.filter(({ name }) => systemNames.has(name));
  }
  return undefined;
}

/** @param {Tree} tree @param {Box} parent @param {string} step */
function mergedBoxAt(tree, parent, step) {
  const [first, last, share] = step.split("*");
  const children = tree.childrenOf(parent);
  const indexOf = (/** @type {string} */ tag) => children.findIndex(({ name }) => tagOf(name) === tag);
  const members = children
    .slice(Math.max(0, indexOf(first)), indexOf(last) + 1 || children.length)
    .filter(({ weight }) => weight / parent.weight <= Number(share));
  return members.length > 1 ? tree.merge(members) : undefined;
}

/** The box at the end of a path, or as far along it as this tree goes. @param {Tree} tree @param {string} path */
function boxAtPath(tree, path) {
  let box = tree.root;
  for (const step of path ? path.split("_") : []) {
    const child = step.includes("*") ? mergedBoxAt(tree, box, step) : childWithTag(tree, box, step);
    if (child) box = child;
    // A frame of the system may be folded away, with its callees still there.
    else if (![...systemNames].some((name) => tagOf(name) === step)) break;
  }
  return box;
}
