// What follows from the state: the samples, stacks and matches that the views show. Each is made again only when
// something that it depends on has changed.

class Shown {
  /** @param {State} state */
  constructor(state) {
    this.state = state;
    this.latest = {
      range: latest(),
      sums: latest(),
      folded: latest(),
      chosen: latest(),
      tree: latest(),
      zoomed: latest(),
      matches: latest(),
      hasMatch: latest(),
      startUp: latest(),
      lanes: latest(),
    };
  }

  /** Null without a search, or if that is no regular expression. */
  matches() {
    const query = this.state.search.trim();
    return this.latest.matches([query], () => {
      try {
        return query ? matchNames(query) : null;
      } catch {
        return null;
      }
    });
  }

  /** Whether each sample has a match; null without a search. */
  hasMatch() {
    const matches = this.matches();
    return this.latest.hasMatch([matches], () => matches && samplesWithMatch(samples, matches));
  }

  inRange() {
    const range = hasTimes(this.state.type) ? this.state.range : null;
    return this.latest.range([range?.from, range?.to], () => valuesIn(range));
  }

  /** The filters, and those that leave the open call's samples. The timeline always has the other threads beside it. */
  labels() {
    const { labels, call, besideOthers, type } = this.state;
    return call && !besideOthers && hasTimes(type) ? [...labels, ...ownLabelsOf(call)] : labels;
  }

  sums() {
    const { values } = this.inRange();
    const labels = this.labels();
    return this.latest.sums([this.state.type, JSON.stringify(labels), values], () =>
      chooseSamples(this.state.type, labels, values),
    );
  }

  /** The system's functions that the search matches, or that the view is about. They are never folded away. */
  askedAbout() {
    const { view, focus, selected } = this.state;
    const subject = view === "callers" ? focus : view === "source" || view === "neighbours" ? selected : -1;
    const matches = this.matches();
    return [...systemNames].filter((name) => name === subject || matches?.[name]);
  }

  /** @returns {Stacks} */
  folded() {
    if (!this.state.mine) return samples;
    const askedAbout = this.askedAbout();
    return this.latest.folded([askedAbout.join()], () => ownStacks(samples, askedAbout, false));
  }

  /**
   * The stacks that are drawn from their roots. They have their start-up frames if a search matches nothing else.
   * @returns {Stacks}
   */
  stacks() {
    const matches = this.matches();
    const seeksStartUp = this.latest.startUp([matches], () =>
      Boolean(matches?.includes(true) && matches.every((isMatch, name) => !isMatch || startUpNames.has(name))),
    );
    return this.state.mine || this.state.allFrames || seeksStartUp ? this.folded() : trimmedStacks;
  }

  /** Lanes must be low to be seen beside each other. */
  laneStacks() {
    const whole = this.stacks();
    if (whole !== trimmedStacks) return whole;
    const askedAbout = this.askedAbout();
    return this.latest.lanes([askedAbout.join()], () => ownStacks(whole, askedAbout, true));
  }

  /** @returns {Chosen} */
  chosen() {
    const [sums, { stacks, offsets }] = [this.sums(), this.folded()];
    return this.latest.chosen([sums, stacks], () => ({ ...sums, stacks, offsets }));
  }

  tree() {
    const inverted = this.state.view === "callers";
    const focus = inverted ? this.state.focus : -1;
    const [sums, { stacks, offsets }] = [this.sums(), inverted ? this.folded() : this.stacks()];
    return this.latest.tree(
      [sums, stacks, inverted, focus],
      () => new Tree({ ...sums, stacks, offsets }, inverted, focus),
    );
  }
}
