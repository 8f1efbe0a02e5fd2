// How busy the threads were over time: in all, and for each thread name.

const MOST_TRACKS = 100;

/** The type that holds the threads' time. */
const timeType = data.times?.types.find((type) => data.types[type].unit === "nanoseconds") ?? data.times?.types[0];

const [threadBySet, tidBySet] = [labelBySet("thread"), labelBySet("tid")];

/**
 * @typedef {object} Track
 * @property {string} title
 * @property {string | undefined} name the value of the label `thread`, if that chooses its samples
 * @property {number[]} samples
 * @property {Set<string>} threads
 * @property {number[]} times by state
 */

/** As `nexus top --threads` has it. A suspended coroutine is on no thread. @param {number} sample */
function threadNameOf(sample) {
  const set = samples.labelSets[sample];
  if (spans.states[sample] === SUSPENDED) return "[suspended]";
  return threadBySet[set] ?? (tidBySet[set] ? `thread ${tidBySet[set]}` : "[unknown]");
}

/** One for each thread name, the busiest first. The last stands for all those that are too many. */
function findTracks() {
  /** @type {Map<string, Track>} */
  const byTitle = new Map();
  for (const sample of allSamples.filter((one) => spans.offsets[one] < spans.offsets[one + 1])) {
    const [title, set] = [threadNameOf(sample), samples.labelSets[sample]];
    const name = title === threadBySet[set] ? title : undefined;
    /** @type {Track} */
    const track = byTitle.get(title) ?? { title, name, samples: [], threads: new Set(), times: [0, 0, 0] };
    byTitle.set(title, track);
    track.samples.push(sample);
    if (spans.states[sample] !== SUSPENDED) track.threads.add(tidBySet[set] ?? title);
    track.times[sampleStates[sample]] += samples.values[timeType ?? 0][sample];
  }
  const all = [...byTitle.values()].sort(
    (a, b) => b.times[RUNNING] - a.times[RUNNING] || b.times[BLOCKED] - a.times[BLOCKED],
  );
  if (all.length <= MOST_TRACKS) return all;
  const rest = all.splice(MOST_TRACKS - 1);
  const threads = new Set(rest.flatMap((track) => [...track.threads]));
  return [
    ...all,
    { title: "the others", name: undefined, samples: rest.flatMap((track) => track.samples), threads, times: [] },
  ];
}

const tracks = findTracks();
const threadCount = new Set(tracks.flatMap(({ threads }) => [...threads])).size;
const trackBySample = new Int32Array(samples.count);
tracks.forEach((track, index) => track.samples.forEach((sample) => (trackBySample[sample] = index)));

/** The time of each track in each state, as `nexus top --threads` has it. @param {Float64Array[]} values */
function timesByTrack(values) {
  const times = tracks.map(() => STATE_NAMES.map(() => 0));
  for (let sample = 0; sample < samples.count && tracks.length > 0; sample++)
    times[trackBySample[sample]][sampleStates[sample]] += values[timeType ?? 0][sample];
  return times;
}

/**
 * The mean number of threads in each state, in each of some equal parts of a period.
 * @param {Period} shown @param {number} columns @param {(sample: number) => boolean} counts
 * @returns {Float64Array[][]} by track, state and column; all tracks together come after the last
 */
function activityOf(shown, columns, counts) {
  // Each span is a step up and a step down, so its cost does not follow its length.
  const levels = [...tracks, null].map(() => STATE_NAMES.map(() => new Float64Array(columns + 2)));
  const scale = columns / lengthOf(shown);
  /** @param {Float64Array} steps @param {number} x @param {number} height */
  const step = (steps, x, height) => {
    const column = Math.floor(x);
    steps[column] += height * (column + 1 - x);
    steps[column + 1] += height * (x - column);
  };
  for (let sample = 0; sample < samples.count; sample++) {
    if (spans.offsets[sample] === spans.offsets[sample + 1] || !counts(sample)) continue;
    const steps = levels[trackBySample[sample]][sampleStates[sample]];
    for (let span = spans.offsets[sample]; span < spans.offsets[sample + 1]; span++) {
      const start = spans.starts[span];
      const end = Math.max(spans.ends[span], start + 1000);
      if (end <= shown.from || start >= shown.to) continue;
      const height = spans.weights[span] / (end - start);
      step(steps, Math.max(0, (start - shown.from) * scale), height);
      step(steps, Math.min(columns, (end - shown.from) * scale), -height);
    }
  }
  for (const track of levels.slice(0, -1)) {
    track.forEach((steps, state) => {
      for (let column = 0; column < columns; column++) {
        steps[column + 1] += steps[column];
        levels[tracks.length][state][column] += steps[column];
      }
    });
  }
  return levels;
}

/**
 * How many threads fill a track: as many as want a CPU at once, and at least one. So neither idle threads nor a rare
 * spike flatten the rest.
 * @param {Float64Array[]} levels by state and column @param {number} threads that the track has
 */
function fullLevelOf(levels, threads) {
  const busy = levels[RUNNING].map((level, column) => level + levels[WAITING][column]).filter((level) => level > 0.01);
  const high = busy.sort()[Math.floor(0.97 * busy.length)] ?? 0;
  // Without the label `tid`, one name may stand for any number of threads.
  return Math.max(1, tidBySet.some(Boolean) ? Math.min(threads, Math.ceil(high - 0.1)) : high);
}

/**
 * Stacks the states from the bottom up.
 * @param {CanvasRenderingContext2D} context @param {number} top @param {number} height @param {number} threads
 * @param {Float64Array[]} all by state and column
 * @param {Float64Array[] | undefined} lit what the filters and the search leave
 */
function drawActivity(context, top, height, threads, all, lit) {
  const columns = all[RUNNING].length - 2;
  const peak = fullLevelOf(all, threads);
  context.globalAlpha = 1;
  context.fillStyle = palette.track;
  context.fillRect(0, top, columns, height);
  for (const levels of lit ? [all, lit] : [all]) {
    context.globalAlpha = lit && levels === all ? 0.22 : 1;
    const filled = new Float64Array(columns);
    for (const state of knownStates) {
      context.fillStyle = palette.states[state];
      for (let column = 0; column < columns; column++) {
        const level = levels[state][column];
        const part = level < 1e-6 ? 0 : Math.min(height - filled[column], Math.max(0.5, (height * level) / peak));
        filled[column] += part;
        if (part > 0) context.fillRect(column, top + height - filled[column], 1, part);
      }
    }
  }
}
