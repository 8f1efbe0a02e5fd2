// Draws a tree on the canvas, and zooms by mouse and keyboard. The canvas is as high as the window, not the graph.

const ROW = 20;

class Flame {
  /**
   * @param {Tree} tree
   * @param {(box: Box) => void} zoomTo
   * @param {() => void} onPoint called when the current box changes
   */
  constructor(tree, zoomTo, onPoint) {
    this.graph = byId("graph");
    this.canvas = /** @type {HTMLCanvasElement} */ (byId("canvas"));
    this.context = /** @type {CanvasRenderingContext2D} */ (this.canvas.getContext("2d"));
    this.zoomTo = zoomTo;
    this.onPoint = onPoint;
    this.tree = tree;
    this.zoomed = tree.root;
    /** @type {Box | null} under the mouse, or picked with the arrow keys */
    this.current = null;
    /** @type {MouseEvent | null} the mouse's last move, unless it has left or the keys have taken over */
    this.mouse = null;
    /** @type {boolean[] | null} by name */
    this.matches = null;
    this.layout = new Layout(tree, tree.root, 0);
    this.latestLayout = latest();

    this.canvas.addEventListener("mousemove", (event) => this.follow(event));
    this.canvas.addEventListener("mouseleave", () => this.follow(null));
    this.canvas.addEventListener("click", (event) => this.zoomTo(this.boxAt(event) ?? this.zoomed));
    this.graph.addEventListener("scroll", () => {
      this.draw();
      if (this.mouse) this.follow(this.mouse);
      else this.describeCurrent();
    });
    new ResizeObserver(() => this.layOut()).observe(this.graph);
  }

  /** @param {Tree} tree @param {Box} zoomed @param {boolean[] | null} matches */
  show(tree, zoomed, matches) {
    const isLaidOut = zoomed === this.zoomed && this.layout.rows.length > 0;
    const moves = tree.inverted !== this.tree.inverted || (tree !== this.tree && zoomed.depth === 0);
    // Merged boxes, and all below them, are made anew for each layout.
    if (tree !== this.tree || (!isLaidOut && this.current && pathTo(this.current).some((box) => box.members)))
      this.current = null;
    Object.assign(this, { tree, zoomed, matches });
    this.layOut();
    if (moves || (!isLaidOut && !this.isInSight(zoomed.depth))) this.scrollToRow(zoomed.depth);
  }

  /** @param {number} depth */
  isInSight(depth) {
    const top = depth * ROW - this.graph.scrollTop;
    return top >= 0 && top + ROW <= this.graph.clientHeight;
  }

  /** Puts the row in the upper third, or leaves the graph at its top if the row shows there. @param {number} depth */
  scrollToRow(depth) {
    const height = this.graph.clientHeight;
    this.graph.scrollTop = (depth + 1) * ROW <= height ? 0 : depth * ROW - height / 3;
  }

  /** Scrolls to the topmost match, unless one is in sight. */
  scrollToMatch() {
    const { matches, tree, layout } = this;
    const hasMatch = (/** @type {Placed[]} */ row) => row.some(({ box }) => this.matchedShare(box) > 0);
    if (!matches || layout.rows.some((row, depth) => this.isInSight(depth) && hasMatch(row))) return;
    layout.reach(tree.matchDepths(matches).reduce((most, depth) => Math.max(most, depth), 0));
    const depth = layout.rows.findIndex(hasMatch);
    if (depth >= 0) this.scrollToRow(depth);
  }

  /** From 0 to 1. Only a merged box can match in part. @param {Box} box */
  matchedShare(box) {
    if (!this.matches) return 0;
    return box.members ? this.tree.matchedWithin(box, this.matches) / box.weight : Number(this.matches[box.name] ?? 0);
  }

  layOut() {
    const width = byId("rows").clientWidth;
    this.layout = this.latestLayout([this.zoomed, width], () => new Layout(this.tree, this.zoomed, width));
    sizeCanvas(this.canvas, width, this.graph.clientHeight);
    this.draw();
    this.outlineCurrent();
  }

  draw() {
    const context = clearedContext(this.canvas);
    this.layout.reach((this.graph.scrollTop + this.graph.clientHeight) / ROW + 1);
    byId("rows").style.height = `${Math.max(this.layout.countRows() * ROW, this.graph.clientHeight)}px`;
    const top = this.graph.scrollTop;
    const characterWidth = context.measureText("m").width;
    const ratio = devicePixelRatio;
    // Changing the colour costs more than filling a box, and there can be 100,000 of those.
    /** @type {Map<string, number[]>[]} left, top and width of the boxes of each colour: the plain and the faded */
    const fills = [new Map(), new Map()];
    /** @param {boolean} faded @param {string} colour @param {number[]} place */
    const fill = (faded, colour, ...place) => {
      const group = fills[Number(faded)];
      if (!group.get(colour)?.push(...place)) group.set(colour, place);
    };
    /** @type {Parameters<Flame["decorate"]>[]} */
    const wide = [];
    for (const row of this.layout.rows.slice(Math.floor(top / ROW), Math.ceil((top + this.graph.clientHeight) / ROW))) {
      for (const { box, x, width } of row) {
        // Whole device pixels keep the edges sharp.
        const left = Math.round(x * ratio) / ratio;
        const inner = Math.max(Math.round((x + width) * ratio) / ratio - left - (width > 3 ? 1 : 0), 1 / ratio);
        const y = box.depth * ROW - top;
        const matched = this.matchedShare(box);
        const lit = matched > 0 ? Math.min(inner, Math.max(2, Math.round(matched * inner))) : 0;
        const faded = box.depth < this.zoomed.depth || (this.matches !== null && matched === 0);
        if (lit > 0) fill(faded, palette.match, left, y, matched < 1 ? lit : inner);
        let done = lit;
        for (const [colour, share] of matched < 1 ? coloursOf(box, this.tree.chosen) : []) {
          fill(faded || this.matches !== null, colour, left + done, y, share * (inner - lit));
          done += share * (inner - lit);
        }
        if (inner > 4) wide.push([box, left, y, inner, faded, characterWidth]);
      }
    }
    for (const [faded, group] of fills.entries()) {
      context.globalAlpha = faded ? 0.45 : 1;
      for (const [colour, boxes] of group) {
        context.fillStyle = colour;
        for (let at = 0; at < boxes.length; at += 3) context.fillRect(boxes[at], boxes[at + 1], boxes[at + 2], ROW - 1);
      }
    }
    for (const parameters of wide) this.decorate(...parameters);
  }

  /**
   * Adds the stripes of a merged box, the blocked share, the mark of inlining and the name.
   * @param {Box} box @param {number} left @param {number} y @param {number} width @param {boolean} faded
   * @param {number} characterWidth
   */
  decorate(box, left, y, width, faded, characterWidth) {
    const { context } = this;
    if (box.members) stripe(context, left, y, width, ROW - 1);
    if (!data.diff && !isDifference(this.tree.chosen) && box.blocked > 0 && box.blocked < box.value) {
      context.globalAlpha = faded ? 0.45 : 1;
      context.fillStyle = palette.blockedPart;
      context.fillRect(left, y + ROW - 4, (width * box.blocked) / box.value, 3);
    }
    if (width <= 16) return;
    context.fillStyle = palette.text;
    if (box.inlined) {
      context.globalAlpha = faded ? 0.2 : 0.4;
      context.fill(new Path2D(`M${left} ${y}h5l-5 5z`));
    }
    context.globalAlpha = faded ? 0.7 : 1;
    const room = Math.floor((width - 8) / characterWidth);
    if (room >= 3) context.fillText(fitLabel(labelOf(box), room), left + 5, y + 13.5, width - 7);
  }

  placeOfCurrent() {
    return this.layout.rows[this.current?.depth ?? -1]?.find(({ box }) => box === this.current);
  }

  /** The outline is an element of its own, so that moving the mouse does not draw the graph again. */
  outlineCurrent() {
    const placed = this.placeOfCurrent();
    const outline = byId("outline");
    outline.hidden = !placed;
    if (!placed) return;
    outline.style.top = `${placed.box.depth * ROW}px`;
    outline.style.left = `${Math.round(placed.x)}px`;
    outline.style.width = `${Math.max(2, Math.round(placed.x + placed.width) - Math.round(placed.x) - 1)}px`;
  }

  /** @param {MouseEvent} event */
  boxAt({ clientX, clientY }) {
    const corner = this.canvas.getBoundingClientRect();
    const across = clientX - corner.left;
    const row = this.layout.rows[Math.floor((clientY - corner.top + this.graph.scrollTop) / ROW)] ?? [];
    return row.find(({ x, width }) => across >= x && across < x + width)?.box ?? null;
  }

  /** @param {MouseEvent | null} mouse */
  follow(mouse) {
    this.mouse = mouse;
    this.pointAt(mouse && this.boxAt(mouse));
    if (mouse && this.current) showBoxTooltip(this.tree, this.current, mouse.clientX, mouse.clientY);
    else hideTooltip();
  }

  /** @param {Box | null} box */
  pointAt(box) {
    if (box === this.current) return;
    this.current = box;
    this.canvas.style.cursor = box ? "pointer" : "";
    this.outlineCurrent();
    this.onPoint();
  }

  /** Puts the tooltip at the box that the keys have picked, while that is in sight. */
  describeCurrent() {
    const placed = this.placeOfCurrent();
    if (!placed || !this.isInSight(placed.box.depth)) return hideTooltip();
    const corner = this.canvas.getBoundingClientRect();
    const y = corner.top + (placed.box.depth + 0.5) * ROW - this.graph.scrollTop;
    showBoxTooltip(this.tree, placed.box, corner.left + placed.x, y);
  }

  /** @param {Placed | undefined} placed */
  moveTo(placed) {
    if (!placed) return;
    const { graph } = this;
    const top = placed.box.depth * ROW;
    graph.scrollTop = Math.min(top, Math.max(graph.scrollTop, top + ROW - graph.clientHeight));
    this.mouse = null;
    this.pointAt(placed.box);
    this.describeCurrent();
  }

  /** Whether the key means something here. @param {string} key */
  press(key) {
    // A merged box that is zoomed has given its row to its members.
    const box = this.current ?? (this.zoomed.members && this.zoomed.parent) ?? this.zoomed;
    this.layout.reach(box.depth + 1);
    const row = this.layout.rows[box.depth] ?? [];
    const index = row.findIndex((placed) => placed.box === box);
    if (key === "ArrowLeft") this.moveTo(row[index - 1]);
    else if (key === "ArrowRight") this.moveTo(row[index + 1]);
    else if (key === "ArrowUp")
      this.moveTo(this.layout.rows[box.depth - 1]?.find((placed) => placed.box === box.parent));
    else if (key === "ArrowDown") {
      const children = this.layout.rows[box.depth + 1]?.filter((placed) => placed.box.parent === box) ?? [];
      this.moveTo(children.sort((a, b) => b.width - a.width)[0]);
    } else if (key === "Enter") this.zoomTo(box);
    else if (key === "Backspace") {
      this.current = null;
      this.zoomTo(this.zoomed.parent ?? this.zoomed);
    } else return false;
    return true;
  }
}
