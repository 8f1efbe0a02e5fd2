// What the graph, the time axis and the timeline share in drawing.

/** @param {HTMLCanvasElement} canvas @param {number} width @param {number} height in the page's pixels */
function sizeCanvas(canvas, width, height) {
  canvas.style.width = `${width}px`;
  canvas.style.height = `${height}px`;
  const [across, down] = [width, height].map((length) => Math.round(length * devicePixelRatio));
  // Setting a size makes a new bitmap, even if it is the same size.
  if (canvas.width !== across) canvas.width = across;
  if (canvas.height !== down) canvas.height = down;
}

const CANVAS_FONT = `11.5px ${getComputedStyle(document.body).getPropertyValue("--code")}`;

/** It draws in the page's pixels. @param {HTMLCanvasElement} canvas */
function clearedContext(canvas) {
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  context.resetTransform();
  context.clearRect(0, 0, canvas.width, canvas.height);
  context.scale(devicePixelRatio, devicePixelRatio);
  context.globalAlpha = 1;
  context.font = CANVAS_FONT;
  return context;
}

const latestStripes = latest();

/**
 * Marks a box that stands for many.
 * @param {CanvasRenderingContext2D} context @param {number} left @param {number} top @param {number} width
 * @param {number} height
 */
function stripe(context, left, top, width, height) {
  context.fillStyle = latestStripes([palette], () => {
    const tile = element("canvas", "");
    tile.width = tile.height = 6;
    const pen = /** @type {CanvasRenderingContext2D} */ (tile.getContext("2d"));
    pen.fillStyle = palette.text;
    for (let x = 0; x < tile.width; x++) pen.fillRect(x, tile.height - 1 - x, 1, 1);
    return /** @type {CanvasPattern} */ (context.createPattern(tile, "repeat"));
  });
  context.globalAlpha = 0.14;
  context.fillRect(left, top, width, height);
}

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
