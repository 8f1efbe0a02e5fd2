// What the page shows, and its spelling in the address. That goes by names and not by indices, so an address still
// holds after a running program has written the page again.

/**
 * @typedef {object} State
 * @property {string} view
 * @property {number} type
 * @property {boolean} mine whether the system's frames are folded into the user's own
 * @property {boolean} allFrames whether the graph and the timeline show the system's frames that they would leave out
 * @property {Labels} labels the value that each filtered label must have
 * @property {string} search
 * @property {string} zoom the path to the flame graph's zoomed box
 * @property {string} callersZoom the same in the inverted graph
 * @property {number} focus the name from which the inverted graph starts, or -1
 * @property {number} selected the name whose source or neighbours are shown, or -1
 * @property {string} latency the function whose latencies or inputs are shown
 * @property {string} sort the heading by which the table is sorted
 * @property {boolean} reversed
 * @property {string} valuesSort the heading by which the tables of values are sorted
 * @property {Period | null} range the time whose samples the views show
 * @property {Period | null} shown the time that the axis spans, if that is not the whole run
 * @property {boolean} threads whether the axis shows the threads' tracks
 * @property {TimedCall | null} call the slow call that is open
 * @property {boolean} besideOthers whether the views have the other threads' samples too while a call is open
 *
 * @typedef {(change: Partial<State>) => void} Go shows a changed state, as a new step of the browser's history
 */

const VIEWS = ["flame", "callers", "functions", "latency", "source", "neighbours", "timeline", "inputs"];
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
    allFrames: given.has("all-frames"),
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
    valuesSort: text("values-sort") || "Time",
    range: parsePeriod(text("from"), text("to")),
    shown: parsePeriod(text("axis-from"), text("axis-to")),
    threads: given.has("threads"),
    call: slowCalls.find((call) => callTagOf(call) === text("call")) ?? null,
    besideOthers: given.has("others"),
  };
}

/** Only what differs from the page as it opens is spelled out. @param {State} state */
function addressOf(state) {
  const usual = stateAt("");
  const texts = {
    view: state.view !== usual.view && state.view,
    type: state.type !== usual.type && typeNames[state.type],
    mine: state.mine && "1",
    "all-frames": state.allFrames && "1",
    search: state.search,
    zoom: state.zoom,
    "callers-zoom": state.callersZoom,
    "callers-of": data.names[state.focus],
    function: data.names[state.selected],
    latency: state.latency,
    sort: state.sort !== usual.sort && state.sort,
    reversed: state.reversed && "1",
    "values-sort": state.valuesSort !== usual.valuesSort && state.valuesSort,
    from: state.range && formatTime(state.range.from),
    to: state.range && formatTime(state.range.to),
    "axis-from": state.shown && formatTime(state.shown.from),
    "axis-to": state.shown && formatTime(state.shown.to),
    threads: state.threads && "1",
    call: state.call && callTagOf(state.call),
    others: state.call && state.besideOthers && "1",
  };
  const address = new URLSearchParams();
  for (const [key, text] of Object.entries(texts)) if (text) address.append(key, text);
  for (const [key, value] of state.labels) address.append(`label.${key}`, value);
  return `#${address}`;
}

/** A call's rank changes as the program runs on, but its thread and times do not. @param {TimedCall} call */
function callTagOf(call) {
  return [call.tid, call.from, lengthOf(call)].map((number) => number.toString(36)).join("_");
}

/** @type {string[]} */
const nameTags = new Array(data.names.length);

/** A short hash of a name. C++ names are too long to list in an address. @param {number} name */
function tagOf(name) {
  return (nameTags[name] ??= hashOf(data.names[name], 2166136261, (hash, byte) =>
    Math.imul(hash ^ byte, 16777619),
  ).toString(36));
}

/**
 * The tags from the root down. A merged box is its first and last member, and the share of their parent that no
 * member is above.
 * @param {Box} box
 */
function zoomPathOf(box) {
  const stepOf = (/** @type {Box} */ { name, members, parent }) => {
    if (!members || !parent?.children) return tagOf(name);
    const { names, weights } = parent.children;
    const widest = members.reduce((most, member) => Math.max(most, weights[member]), 0);
    return [tagOf(names[members[0]]), tagOf(names[members[members.length - 1]]), widest / parent.weight].join("*");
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
    /** @param {(name: number) => boolean} isWanted */
    const children = (isWanted) =>
      parents.flatMap((parent) => {
        const { names, weights } = tree.childrenOf(parent);
        const wanted = [...names.keys()].filter((child) => weights[child] > 0 && isWanted(names[child]));
        return wanted.map((child) => tree.boxOf(parent, child));
      });
    const found = children((name) => tagOf(name) === tag).sort((a, b) => b.weight - a.weight)[0];
    if (found) return found;
    parents = children((name) => systemNames.has(name));
  }
  return undefined;
}

/** @param {Tree} tree @param {Box} parent @param {string} step */
function mergedBoxAt(tree, parent, step) {
  const [first, last, share] = step.split("*");
  const { names, weights } = tree.childrenOf(parent);
  const start = Math.max(
    0,
    names.findIndex((name) => tagOf(name) === first),
  );
  const fromEnd = Math.max(
    0,
    [...names].reverse().findIndex((name) => tagOf(name) === last),
  );
  const members = [...names.keys()]
    .slice(start, names.length - fromEnd)
    .filter((child) => weights[child] > 0 && weights[child] / parent.weight <= Number(share));
  return members.length > 1 ? tree.merge(parent, members) : undefined;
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
