// One seat's world on a canvas, with pan and zoom. Units are tiles, and y runs south.
// Colours and footprints come with the data: page.py defines MAP_COLOURS, and frames.py the rows of entities.

const ZOOM = { least: 0.5, most: 64, step: 1.5, arrowsFrom: 5 }; // pixels a tile
const LEAST_TILES_IN_VIEW = 16;

function toEntity([name, x, y, direction, width, height, status, fill, stallColour]) {
  const pointing = /belt|splitter|inserter|drill/.test(name);
  return { name, x, y, direction, width, height, status, fill, stallColour, pointing };
}

class WorldMap {
  constructor(root) {
    this.canvas = root.querySelector("canvas");
    this.pointed = root.querySelector(".pointed");
    this.terrain = { resources: [], water: [], trees: [] };
    this.entities = [];
    this.everBuilt = []; // fitted to, so that the view holds still from step to step
    this.fitTo = "factory"; // null once the user has moved the view

    const onClick = (name, action) => (root.querySelector(name).onclick = action);
    onClick(".in", () => this.zoom(ZOOM.step));
    onClick(".out", () => this.zoom(1 / ZOOM.step));
    onClick(".factory", () => this.fit("factory"));
    onClick(".world", () => this.fit("world"));
    this.canvas.onpointerdown = (event) => this.canvas.setPointerCapture(event.pointerId);
    this.canvas.onpointermove = (event) => (event.buttons ? this.drag(event) : this.describe(this.tileAt(event)));
    this.canvas.onpointerleave = () => (this.pointed.textContent = "");
    this.canvas.onwheel = (event) => {
      if (!event.ctrlKey && !event.metaKey) return; // the wheel alone scrolls the page
      event.preventDefault();
      this.zoom(Math.exp(-Math.max(-40, Math.min(40, event.deltaY)) / 100), this.tileAt(event));
    };
    new ResizeObserver(() => this.draw()).observe(this.canvas);
  }

  fit(what) {
    this.fitTo = what;
    this.draw();
  }

  zoom(factor, [x, y] = [this.view.x, this.view.y]) {
    const scale = Math.max(ZOOM.least, Math.min(ZOOM.most, this.view.scale * factor));
    const shrink = this.view.scale / scale;
    this.view = { scale, x: x + (this.view.x - x) * shrink, y: y + (this.view.y - y) * shrink };
    this.fit(null);
  }

  drag({ movementX, movementY }) {
    this.view.x -= movementX / this.view.scale;
    this.view.y -= movementY / this.view.scale;
    this.fit(null);
  }

  tileAt({ offsetX, offsetY }) {
    const { x, y, scale } = this.view;
    return [x + (offsetX - this.canvas.clientWidth / 2) / scale, y + (offsetY - this.canvas.clientHeight / 2) / scale];
  }

  describe([x, y]) {
    const entity = this.entities.findLast((it) => Math.abs(it.x - x) <= it.width / 2 && Math.abs(it.y - y) <= it.height / 2);
    const tile = [Math.floor(x), Math.floor(y)];
    const ore = this.terrain.resources.find((it) => it[1] === tile[0] && it[2] === tile[1]);
    const words = entity ? [entity.name, `(${entity.x}, ${entity.y})`, entity.status] : [ore?.[0], `(${tile.join(", ")})`];
    this.pointed.textContent = words.filter(Boolean).join(" ");
  }

  fitted(width, height) {
    const { resources, water, trees } = this.terrain;
    let points = this.everBuilt.map((entity) => [entity.x, entity.y]);
    if (this.fitTo === "world" || !points.length) {
      points = [...points, [0, 0], ...resources.map((ore) => ore.slice(1)), ...water, ...trees];
    }
    const [[west, east], [north, south]] = [0, 1].map((axis) => extent(points.map((point) => point[axis])));
    const span = (tiles) => Math.max(tiles + 8, LEAST_TILES_IN_VIEW);
    const scale = Math.min(width / span(east - west), height / span(south - north));
    return { x: (west + east) / 2, y: (north + south) / 2, scale };
  }

  draw() {
    const { clientWidth: width, clientHeight: height } = this.canvas;
    if (!width) return;
    if (this.fitTo) this.view = this.fitted(width, height);
    [this.canvas.width, this.canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
    const pen = this.canvas.getContext("2d");
    const { x, y, scale } = this.view;
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.fillStyle = MAP_COLOURS.ground;
    pen.fillRect(0, 0, width, height);
    pen.translate(width / 2 - x * scale, height / 2 - y * scale);
    pen.scale(scale, scale);
    drawTerrain(pen, this.terrain, 1 / scale);
    for (const entity of this.entities) drawEntity(pen, entity, scale);
    if (this.character) drawCharacter(pen, this.character, 1 / scale);
  }
}

function drawTerrain(pen, { resources, water, trees }, pixel) {
  const tiles = (fill, x, y, run = 1) => {
    pen.fillStyle = fill;
    pen.fillRect(x, y, run + pixel, 1 + pixel); // overlapping, or seams show
  };
  for (const [name, x, y] of resources) tiles(MAP_COLOURS[name] ?? MAP_COLOURS.stone, x, y);
  for (const [x, y, run] of water) tiles(MAP_COLOURS.water, x, y, run);
  for (const [x, y] of trees) tiles(MAP_COLOURS.tree, x, y);
}

function drawEntity(pen, { name, x, y, direction, width, height, stallColour, fill, pointing }, scale) {
  const inset = /pole|inserter/.test(name) ? 0.2 : 0.06;
  const box = [x - width / 2 + inset, y - height / 2 + inset, width - 2 * inset, height - 2 * inset];
  pen.fillStyle = fill;
  pen.fillRect(...box);
  if (stallColour) {
    [pen.strokeStyle, pen.lineWidth] = [stallColour, Math.max(0.15, 1.5 / scale)];
    pen.strokeRect(...box);
  }
  if (pointing && scale >= ZOOM.arrowsFrom) {
    const angle = (direction * Math.PI) / 4;
    const size = 0.25 * Math.min(width, height);
    const [dx, dy] = [Math.sin(angle) * size, -Math.cos(angle) * size];
    pen.fillStyle = "#000a";
    pen.beginPath();
    pen.moveTo(x + dx, y + dy);
    pen.lineTo(x - dx / 2 - dy, y - dy / 2 + dx);
    pen.lineTo(x - dx / 2 + dy, y - dy / 2 - dx);
    pen.fill();
  }
}

function drawCharacter(pen, [x, y], pixel) {
  [pen.fillStyle, pen.strokeStyle, pen.lineWidth] = [MAP_COLOURS.character, "#000", 1.5 * pixel];
  pen.beginPath();
  pen.arc(x, y, Math.max(0.35, 4 * pixel), 0, 2 * Math.PI);
  pen.fill();
  pen.stroke();
}
