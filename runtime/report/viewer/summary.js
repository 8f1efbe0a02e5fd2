// The sentences about the profile: its total, its flaws, and why a view is empty.

/** As `nexus top` has it. Empty if no value is negative. @param {Chosen} chosen */
function describeDifference({ type, positive, negative, whole, samples: some }) {
  if (negative === 0) return "";
  const [more, less, all] = [positive, negative, whole].map((value) => formatValue(value, data.types[type].unit));
  const hasBase = some.some((sample) => baseSets[samples.labelSets[sample]]);
  return `+${more} and -${less}; shares are of ${all}, ${hasBase ? "the base's total" : "the two together"}`;
}

const scopeBySet = labelBySet("scope");

/** As `nexus top` has it. Empty unless threads outside the profiled functions have a share. @param {Chosen} chosen */
function describeScopes(chosen) {
  /** @type {Map<string | undefined, number>} */
  const sums = new Map();
  for (const sample of chosen.samples) {
    const scope = scopeBySet[samples.labelSets[sample]];
    sums.set(scope, (sums.get(scope) ?? 0) + chosen.values[chosen.type][sample]);
  }
  const shown = ["inside", "carried", "other"].filter((scope) => sums.get(scope));
  return shown.length < 2
    ? ""
    : shown.map((scope) => `${scope} ${formatPart(sums.get(scope) ?? 0, chosen)}`).join(", ");
}

/** As `nexus top` has it. Each sum leads to its graph, and so does the time. @param {Chosen} chosen @param {Go} go */
function renderMemory({ sums, type: shown }, go) {
  const words = {
    alloc_space: "allocated",
    peak_space: "at the peak",
    inuse_space: "in use",
    cpu: "of CPU time",
    wall: "of wall time",
  };
  const parts = Object.entries(words).flatMap(([name, text]) => {
    const type = typeNames.indexOf(name);
    if (type < 0) return [];
    const part = button("", () => go({ type }));
    part.append(element("strong", "", formatValue(sums[type], data.types[type].unit)), ` ${text}`);
    part.ariaPressed = String(type === shown);
    return [part];
  });
  byId("memory").replaceChildren(...parts);
  byId("memory").hidden = !typeNames.some((name) => /^(alloc|inuse)_space$/.test(name));
}

/**
 * As `nexus top` has it. Counts follow time, so a sample that was taken at a lower rate counts as several.
 * @param {number[]} sums by type @param {number} type @param {number} counts the type that counts the samples
 */
function samplesTaken(sums, type, counts) {
  const taken = data.types[type].type === "cpu" ? (sums[type] / 1e9) * (data.rateHz ?? 0) : 0;
  return taken >= 1 && taken < 0.8 * sums[counts] ? Math.floor(taken) : sums[counts];
}

/** @param {Chosen} chosen */
function renderSummary(chosen) {
  const { sums, type } = chosen;
  const total = (/** @type {number} */ index) => formatValue(sums[index], data.types[index].unit);
  const { type: typeName } = data.types[type];
  byId("flaws").textContent = data.flaws[type];
  byId("flaws").hidden = !data.flaws[type];
  const scopes = describeScopes(chosen);
  if (data.diff) {
    const runs = hasRepeatedRuns ? ` · means of ${data.diff.baseRuns} and ${data.diff.newRuns} runs` : "";
    byId("summary").replaceChildren(
      `${total(BASE)} → ${total(NEW)} ${typeName} · `,
      changeElement(sums),
      runs,
      scopes && ` · ${typeNames[type]}: ${scopes}`,
    );
    return;
  }
  const counts = countTypeOf(type);
  const held = data.sources?.filter(({ lines }) => lines.length > 0).length;
  const parts = [
    `${total(type)} ${cutTo(typeName, 40)}`,
    counts >= 0 && `${formatCount(samplesTaken(sums, type, counts))} samples`,
    !isMemory(type) && !isWork(type) && data.rateHz && `${formatCount(data.rateHz)} Hz`,
    data.lost && `${formatCount(data.lost)} lost`,
    describeDifference(chosen),
    scopes,
    data.timeNs && `${new Date(data.timeNs / 1e6).toISOString().slice(0, 16).replace("T", " ")} UTC`,
    held && `holds source code from ${held === 1 ? "1 file" : `${formatCount(held)} files`}`,
  ];
  byId("summary").textContent = parts.filter(Boolean).join(" · ");
}

/** @param {State} state @param {Chosen} chosen whose values are all zero */
function whyNoSamples({ labels, range, call }, chosen) {
  const isCall = (/** @type {[string, string]} */ [key]) => key === "call";
  const keepsCalls = data.calls.some(({ kept }) => kept !== undefined);
  if (labels.some(isCall) && !keepsCalls)
    return "This profile does not say which call a sample belongs to. Record it with slower_than, as in slower_than=1ms.";
  if (labels.some(isCall) && labels.every((label) => isCall(label) || label[0] === "function"))
    return "This call met no sample. It was below slower_than, or it waited, which only clock=wall shows.";
  if (range && hasTimes(chosen.type) && labels.length === 0)
    return call
      ? "This call met no sample. It was too short, or it waited, which only clock=wall shows."
      : "There are no samples in this range.";
  if (labels.some(([key]) => data.calls.some(({ by }) => by && Object.hasOwn(by, key))))
    return "No samples pass these filters. The calls with this value may have been too short to meet one, or below slower_than.";
  if (labels.length > 0) return "No samples pass these filters.";
  if (isMemory(chosen.type))
    return data.types[chosen.type].type.startsWith("inuse")
      ? "Nothing is in use: every sampled block has been freed."
      : "No allocation was sampled.";
  if (chosen.sums.some((sum) => sum !== 0))
    return `The samples have no ${typeNames[chosen.type]}; the menu has other values.`;
  if (data.calls.length === 0) return "There are no samples to draw.";
  if (data.calls.every(({ kept }) => kept === 0)) return "There are no samples, since no call reached slower_than.";
  return data.types.some(({ type }) => type === "cpu")
    ? "The calls used too little CPU time to meet a sample. Repeat them or raise hz; clock=wall shows waiting."
    : "The calls were too short to meet a sample. Repeat them or raise hz.";
}
