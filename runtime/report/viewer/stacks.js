// Stacks with some of the system's frames left out.

/**
 * @typedef {object} Stacks sample s has the frames stacks[offsets[s]] up to stacks[offsets[s + 1]]
 * @property {Int32Array} stacks
 * @property {Int32Array} offsets
 */

/** The frames below these are another thread's: a lock's holder or a waker. "Holder" stands for both in the scripts. */
const [heldByName, wokenByName] = ["[held by]", "[woken by]"].map((name) => data.names.indexOf(name));
const hasHolders = heldByName >= 0 || wokenByName >= 0;

/** @param {number} frame */
function leadsToHolder(frame) {
  return frameNames[frame] === heldByName || frameNames[frame] === wokenByName;
}

/** The frames of a sample, the root first. @param {Stacks} from @param {number} sample */
function stackOf({ stacks, offsets }, sample) {
  return stacks.subarray(offsets[sample], offsets[sample + 1]);
}

/**
 * Where in the stacks the sample's first holder starts; past its end if it has none.
 * @param {Stacks} from @param {number} sample
 */
function holdersStart({ stacks, offsets }, sample) {
  const end = offsets[sample + 1];
  let at = hasHolders ? offsets[sample] : end;
  while (at < end && !leadsToHolder(stacks[at])) at++;
  return at;
}

/**
 * The name of the innermost of the user's functions before `end`, or else of the innermost function.
 * @param {Stacks} from @param {number} sample @param {number} end a place in the stacks
 */
function ownFunctionOf({ stacks, offsets }, sample, end) {
  for (const skipped of [SYSTEM | MARKER, MARKER, 0])
    for (let at = end - 1; at >= offsets[sample]; at--)
      if (!hasFlag(stacks[at], skipped)) return frameNames[stacks[at]];
  return undefined;
}

/**
 * As with `nexus top --mine`, a stack that has code of the user's own loses the system's frames.
 * @param {Stacks} whole
 * @param {number[]} askedAbout the names that stay all the same
 * @param {boolean} keepsCalled whether the first of each run of the system's frames stays
 * @returns {Stacks}
 */
function ownStacks(whole, askedAbout, keepsCalled) {
  const stays = new Set(askedAbout);
  const isFolded = frameNames.map((name, frame) => Number(hasFlag(frame, SYSTEM) && !stays.has(name)));
  const stacks = new Int32Array(whole.stacks.length);
  const offsets = new Int32Array(samples.count + 1);
  for (let sample = 0, end = 0; sample < samples.count; sample++) {
    const [first, last] = [whole.offsets[sample], whole.offsets[sample + 1]];
    let own = first;
    while (own < last && hasFlag(whole.stacks[own], SYSTEM | MARKER)) own++;
    for (let at = first; at < last; at++) {
      const isCalled = keepsCalled && (at === first || !hasFlag(whole.stacks[at - 1], SYSTEM));
      if (own === last || isCalled || !isFolded[whole.stacks[at]]) stacks[end++] = whole.stacks[at];
    }
    offsets[sample + 1] = end;
  }
  return { stacks, offsets };
}

/** Where a process or a thread begins. Without their symbols, these functions go by the names of their libraries. */
const ENTRY =
  /^(_start|_*(GI_+)?clone3?|__libc_start_\w+|start_thread|thread_start|(std::)?execute_native_thread_routine|gomp_thread_start|runtime\.(main|goexit)|\[?lib(c|stdc\+\+|pthread|gomp)\.so.*)(@.*)?$/;
/** What std::thread, std::async and OpenMP put between that and the user's function. */
const TRAMPOLINE = /^(\w+ )?(std::|__)|^pthread_once|^operator\(\)/;

const isEntry = data.names.map((text, name) => systemNames.has(name) && ENTRY.test(text));
const isTrampoline = data.names.map((text, name) => systemNames.has(name) && TRAMPOLINE.test(text));

/**
 * Where the first frame that matters is, in a thread's stack from `first` up to `last`. The leaf always matters.
 * @param {Int32Array} stacks @param {number} first @param {number} last
 */
function endOfStartUp(stacks, first, last) {
  // In a stripped program, _start has no name.
  let entered =
    first + Number(first + 2 < last && data.names[frameNames[stacks[first + 1]]].startsWith("__libc_start_main"));
  while (entered + 1 < last && isEntry[frameNames[stacks[entered]]]) entered++;
  if (entered === first) return first;
  let at = entered;
  while (at + 1 < last && (isTrampoline[frameNames[stacks[at]]] || isEntry[frameNames[stacks[at]]])) at++;
  return hasFlag(stacks[at], SYSTEM | MARKER) ? entered : at;
}

/**
 * Leaves out how each thread started, also in the stacks of holders.
 * @param {Stacks} whole
 * @returns {Stacks & {leftOut: Set<number>}} with the names of those frames
 */
function withoutStartUp(whole) {
  const stacks = new Int32Array(whole.stacks.length);
  const offsets = new Int32Array(samples.count + 1);
  const leftOut = new Set();
  for (let sample = 0, end = 0; sample < samples.count; sample++) {
    const last = whole.offsets[sample + 1];
    for (let at = whole.offsets[sample], isRoot = true; at < last; at++) {
      for (const kept = isRoot ? endOfStartUp(whole.stacks, at, last) : at; at < kept; at++)
        leftOut.add(frameNames[whole.stacks[at]]);
      stacks[end++] = whole.stacks[at];
      isRoot = leadsToHolder(whole.stacks[at]);
    }
    offsets[sample + 1] = end;
  }
  return { stacks, offsets, leftOut };
}

const trimmedStacks = withoutStartUp(samples);
const startUpNames = trimmedStacks.leftOut;
