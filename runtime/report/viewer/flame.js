// Draws a tree on the canvas, and zooms by mouse and keyboard. The canvas is as high as the window, not the graph.

const ROW = 20;
const NARROWEST = 0.5;

/** Scopes go before the function's own name is cut. @param {string} name @param {number} room in characters */
function fitLabel(name, room) {
  let start = 0;
  for (let at = 0, depth = 0; at + 2 < name.length && name.length - start > room; at++) {
    if (name[at] === "<" || name[at] === "(") depth++;
    if (name[at] === ">" || name[at] === ")") depth--;
    if (depth === 0 && name.startsWith("::", at)) start = at + 2;
  }
  return cutTo(name.slice(start), room);
}

class Flame {
  /** @typedef {{box: Box, x: number, width: number}} Placed */

  /** @param {Tree} tree @param {() => void} onChange called when the zoom or the current box has changed */
  constructor(tree, onChange) {
    this.graph = byId("graph");
    this.canvas = /** @type {HTMLCanvasElement} */ (byId("canvas"));
    this.context = /** @type {CanvasRenderingContext2D} */ (this.canvas.getContext("2d"));
    this.onChange = onChange;
    this.tree = tree;
    this.zoomed = tree.root;
    /** @type {Box | null} under the mouse, or picked with the arrow keys */
    this.current = null;
    /** @type {boolean[] | null} by name */
    this.matches = null;
    /** @type {Placed[][]} by depth */
    this.rows = [];

    this.canvas.addEventListener("mousemove", (event) =>
      this.pointAt(this.boxAt(event), event.clientX, event.clientY),
    );
    this.canvas.addEventListener("mouseleave", () => this.pointAt(null, 0, 0));
    this.canvas.addEventListener("click", (event) => this.zoomTo(this.boxAt(event) ?? this.zoomed));
    this.graph.addEventListener("scroll", () => this.draw());
    new ResizeObserver(() => this.layOut()).observe(this.graph);
  }

  /** @param {Tree} tree @param {boolean} keepZoom */
  show(tree, keepZoom) {
    this.tree = tree;
    this.current = null;
    if (!keepZoom) this.graph.scrollTop = 0;
    this.zoomTo(keepZoom ? tree.counterpartOf(this.zoomed) : tree.root);
  }

  /** @param {Box} box */
  zoomTo(box) {
    this.zoomed = box;
    hideTooltip();
    this.layOut();
    this.onChange();
  }

  layOut() {
    const width = byId("rows").clientWidth;
    const { zoomed } = this;
    const scale = width / zoomed.value;
    this.rows = zoomed.value > 0 && width > 0 ? pathTo(zoomed).map((box) => [{ box, x: 0, width }]) : [];
    for (let above = this.rows.at(-1) ?? []; above.length > 0;) {
      const row = [];
      for (const parent of above) {
        for (const box of this.tree.childrenOf(parent.box)) {
          if (box.value * scale >= NARROWEST)
            row.push({ box, x: (box.start - zoomed.start) * scale, width: box.value * scale });
        }
      }
      this.rows.push((above = row));
    }
    byId("rows").style.height = `${Math.max(this.rows.length * ROW, this.graph.clientHeight)}px`;
    this.canvas.style.width = `${width}px`;
    this.canvas.style.height = `${this.graph.clientHeight}px`;
    this.canvas.width = Math.round(width * devicePixelRatio);
    this.canvas.height = Math.round(this.graph.clientHeight * devicePixelRatio);
    this.draw();
    this.outlineCurrent();
  }

  draw() {
    const { context } = this;
    const top = this.graph.scrollTop;
    context.resetTransform();
    context.clearRect(0, 0, this.canvas.width, this.canvas.height);
    context.scale(devicePixelRatio, devicePixelRatio);
    context.font = `11.5px ${getComputedStyle(this.graph).getPropertyValue("--code")}`;
    const characterWidth = context.measureText("m").width;
    const ratio = devicePixelRatio;
    // Changing the colour costs more than filling a box, and there can be 100,000 of those.
    /** @type {Map<string, number[]>[]} left, top and width of the boxes of each colour: the plain and the faded */
    const fills = [new Map(), new Map()];
    /** @type {Parameters<Flame["decorate"]>[]} */
    const wide = [];
    for (const row of this.rows.slice(
      Math.floor(top / ROW),
      Math.ceil((top + this.graph.clientHeight) / ROW),
    )) {
      for (const { box, x, width } of row) {
        // Whole device pixels keep the edges sharp.
        const left = Math.round(x * ratio) / ratio;
        const inner = Math.max(
          Math.round((x + width) * ratio) / ratio - left - (width > 3 ? 1 : 0),
          1 / ratio,
        );
        const y = box.depth * ROW - top;
        const matched = this.matches?.[box.name];
        const faded = box.depth < this.zoomed.depth || (this.matches !== null && !matched);
        const colour = matched ? palette.match : colourOf(box);
        const group = fills[Number(faded)];
        if (!group.get(colour)?.push(left, y, inner)) group.set(colour, [left, y, inner]);
        if (inner > 4) wide.push([box, left, y, inner, faded, characterWidth]);
      }
    }
    for (const [faded, group] of fills.entries()) {
      context.globalAlpha = faded ? 0.45 : 1;
      for (const [colour, boxes] of group) {
        context.fillStyle = colour;
        for (let at = 0; at < boxes.length; at += 3)
          context.fillRect(boxes[at], boxes[at + 1], boxes[at + 2], ROW - 1);
      }
    }
    for (const parameters of wide) this.decorate(...parameters);
  }

  /**
   * Adds the blocked share, the mark of inlining and the name.
   * @param {Box} box @param {number} left @param {number} y @param {number} width @param {boolean} faded
   * @param {number} characterWidth
   */
  decorate(box, left, y, width, faded, characterWidth) {
    const { context } = this;
    if (!data.diff && box.blocked > 0 && box.blocked < box.value) {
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

  /** An element of its own, so that moving the mouse does not draw the graph again. */
  outlineCurrent() {
    const placed = this.current && this.rows[this.current.depth]?.find(({ box }) => box === this.current);
    const outline = byId("outline");
    outline.hidden = !placed;
    if (!placed) return;
    outline.style.top = `${placed.box.depth * ROW}px`;
    outline.style.left = `${Math.round(placed.x)}px`;
    outline.style.width = `${Math.max(2, Math.round(placed.x + placed.width) - Math.round(placed.x) - 1)}px`;
  }

  /** @param {MouseEvent} event */
  boxAt(event) {
    const row = this.rows[Math.floor((event.offsetY + this.graph.scrollTop) / ROW)] ?? [];
    return row.find(({ x, width }) => event.offsetX >= x && event.offsetX < x + width)?.box ?? null;
  }

  /** @param {Box | null} box @param {number} x @param {number} y where its tooltip goes */
  pointAt(box, x, y) {
    if (box) showTooltip(this.tree, box, x, y);
    else hideTooltip();
    if (box === this.current) return;
    this.current = box;
    this.canvas.style.cursor = box ? "pointer" : "";
    this.outlineCurrent();
    this.onChange();
  }

  /** @param {Placed | undefined} placed */
  moveTo(placed) {
    if (!placed) return;
    const { graph } = this;
    const top = placed.box.depth * ROW;
    graph.scrollTop = Math.min(top, Math.max(graph.scrollTop, top + ROW - graph.clientHeight));
    const corner = this.canvas.getBoundingClientRect();
    this.pointAt(placed.box, corner.left + placed.x, corner.top + top - graph.scrollTop + ROW / 2);
  }

  /** Whether the key means something here. @param {string} key */
  press(key) {
    const box = this.current ?? this.zoomed;
    const row = this.rows[box.depth] ?? [];
    const index = row.findIndex((placed) => placed.box === box);
    if (key === "ArrowLeft") this.moveTo(row[index - 1]);
    else if (key === "ArrowRight") this.moveTo(row[index + 1]);
    else if (key === "ArrowUp")
      this.moveTo(this.rows[box.depth - 1]?.find((placed) => placed.box === box.parent));
    else if (key === "ArrowDown") {
      const children = this.rows[box.depth + 1]?.filter((placed) => placed.box.parent === box) ?? [];
      this.moveTo(children.sort((a, b) => b.width - a.width)[0]);
    } else if (key === "Enter") this.zoomTo(box);
    else if (key === "Backspace") {
      this.current = null;
      this.zoomTo(this.zoomed.parent ?? this.zoomed);
    } else return false;
    return true;
  }
}
