// Plots, as SVG.

const COMPACT = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });
const MARGIN = { left: 48, right: 16, top: 8, bottom: 22 };

// The first of 1, 2, 5, 10, 20 and so on that is at least `wanted`.
function roundGap(wanted, least = 0) {
  const power = 10 ** Math.floor(Math.log10(wanted));
  return Math.max(least, power * [1, 2, 5, 10].find((factor) => power * factor >= wanted));
}

function multiples(gap, low, high) {
  const first = Math.ceil(low / gap);
  return Array.from({ length: Math.floor(high / gap) - first + 1 }, (_, index) => (first + index) * gap);
}

const roundTicks = (low, high, count, least = 0) => multiples(roundGap((high - low) / (count + 1), least), low, high);

// Always includes zero. The log scale is linear near it, since scores can be zero or negative.
function scoreAxis(values, from, to, log) {
  let [low, high] = extent([0, ...values]);
  if (low === high) high = 1;
  const bend = log ? (value) => Math.sign(value) * Math.log10(1 + Math.abs(value)) : (value) => value;
  const powers = [0, ...Array.from({ length: 12 }, (_, index) => [10 ** (index + 1), -(10 ** (index + 1))]).flat()];
  return {
    at: (value) => from + ((bend(value) - bend(low)) / (bend(high) - bend(low))) * (to - from),
    ticks: log ? powers.filter((tick) => low <= tick && tick <= high) : roundTicks(low, high, 4),
  };
}

const label = (x, y, anchor, text) => svg("text", { x, y, "text-anchor": anchor }, text);

// Each series is {name, colour, scores}. It may have `flagged`, the steps to mark, and `tail`, scores after the steps.
function stepPlot(series, { width, height, steps, tailName, log = false }) {
  const [left, right, bottom] = [MARGIN.left, width - MARGIN.right, height - MARGIN.bottom];
  const tailLength = Math.max(0, ...series.map(({ tail = [] }) => tail.length));
  const last = Math.max(steps + tailLength - 1, 1);
  const x = (step) => left + (step / last) * (right - left);
  const y = scoreAxis(series.flatMap(({ scores, tail = [] }) => [...scores, ...tail]), bottom, MARGIN.top, log);
  const dashes = dashesFor(series.map(({ scores, tail = [] }) => [...scores, ...tail].map(y.at)));
  const shade = () => svg("rect", { class: "tail", x: x(steps - 0.5), width: width - x(steps - 0.5), y: 0, height: bottom });
  const isClearOfTail = (step) => !tailLength || (step < steps && x(step) < width - 60);
  const element = svg(
    "svg",
    { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": "Score by step" },
    tailLength ? [shade(), label(width, height - 6, "end", tailName)] : [],
    y.ticks.flatMap((tick) => [
      svg("line", { class: "grid", x1: left, x2: right, y1: y.at(tick), y2: y.at(tick) }),
      label(left - 6, y.at(tick) + 4, "end", COMPACT.format(tick)),
    ]),
    roundTicks(0, last, 6, 1).filter(isClearOfTail).map((step) => label(x(step), height - 6, "middle", step)),
    series.flatMap(({ name, colour, scores, tail = [] }, index) => {
      const after = tail.map((score, window) => [x(steps + window), y.at(score)]);
      const points = [...scores.map((score, step) => [x(step), y.at(score)]), ...after];
      return [
        svg("polyline", { points: points.join(" "), stroke: colour, "stroke-dasharray": dashes[index] }, svg("title", {}, name)),
        ...points.slice(-Math.max(1, tail.length)).map(([cx, cy]) => svg("circle", { cx, cy, r: 3, fill: colour })),
      ];
    }),
    series.flatMap(({ scores, flagged = [] }) =>
      flagged.map((step) => svg("circle", { class: "flag", cx: x(step), cy: y.at(scores[step] ?? scores.at(-1) ?? 0), r: 3.5 })),
    ),
  );
  return { element, x, bottom, stepAt: (offset) => Math.round(((offset - left) / (right - left)) * last) };
}

// A curve that runs along earlier ones is dashed, so that each of them shows through. Curves are heights in pixels.
function dashesFor(curves) {
  const dash = 7;
  const overlap = (a, b) => a.filter((height, step) => Math.abs(height - b[step]) < 2).length > Math.min(a.length, b.length) / 2;
  const covered = curves.map((curve, index) => curves.slice(0, index).filter((other) => overlap(curve, other)).length);
  const layers = Math.max(0, ...covered) + 1;
  return covered.map((count) => (count ? `${(layers - count) * dash} ${count * dash}` : "none"));
}

// A row for each {name, colour, scores, mean}: its whole name, a dot for each score, and a bar at the mean.
function spreadPlot(rows, { width, log }) {
  const height = 18;
  const x = scoreAxis(rows.flatMap((row) => row.scores), MARGIN.right, width - MARGIN.right, log);
  const strip = (description, ...parts) => svg("svg", { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": description }, ...parts);
  const row = ({ name, colour, scores, mean }) => {
    const description = `mean ${number(mean)}, from ${extent(scores).map(number).join(" to ")}`;
    const places = [...new Set(scores.map((score) => Math.round(x.at(score))))];
    const dots = strip(
      description,
      svg("title", {}, description),
      x.ticks.map((tick) => svg("line", { class: "grid", x1: x.at(tick), x2: x.at(tick), y1: 0, y2: height })),
      svg("line", { class: "grid", x1: MARGIN.right, x2: width - MARGIN.right, y1: height / 2, y2: height / 2 }),
      places.map((cx) => svg("circle", { cx, cy: height / 2, r: 5, fill: colour, opacity: 0.6 })),
      svg("line", { class: "mark", x1: x.at(mean), x2: x.at(mean), y1: 0, y2: height }),
    );
    return [html("p", {}, name, html("span", { class: "dim" }, ` ${number(mean)}`)), dots];
  };
  const axis = strip("Scores", x.ticks.map((tick) => label(x.at(tick), 14, "middle", COMPACT.format(tick))));
  return html("div", { class: "spread" }, rows.flatMap(row), axis);
}

// A dot for each trial of a tuning. Places along the plot run from 0 to 1.
function trialPlot({ title, ticks, dots, line }, width, height) {
  const [left, right, bottom] = [MARGIN.left, width - MARGIN.right, height - MARGIN.bottom];
  const x = (place) => left + 8 + place * (right - left - 16);
  const [low, high] = dots.length ? extent(dots.map((dot) => dot.score)) : [0, 0];
  const room = (high - low || 1) / 20;
  const y = (score) => bottom - ((score - low + room) / (high - low + 2 * room)) * (bottom - MARGIN.top);
  const levels = roundTicks(low - room, high + room, 4);
  const close = new Set(levels.map(COMPACT.format)).size < levels.length;
  return svg(
    "svg",
    { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": title },
    levels.flatMap((level) => [
      svg("line", { class: "grid", x1: left, x2: right, y1: y(level), y2: y(level) }),
      label(left - 6, y(level) + 4, "end", close ? FINE.format(level) : COMPACT.format(level)),
    ]),
    Object.entries(ticks).map(([text, place]) => label(x(place), height - 6, "middle", text)),
    svg("polyline", { class: "best", points: line.map(([place, score]) => `${x(place)},${y(score)}`).join(" ") }),
    dots.map(({ x: place, score, kind, trial }) =>
      svg("circle", { class: kind, cx: x(place), cy: y(score), r: 4 }, svg("title", {}, `Trial ${trial}: ${number(score)}`)),
    ),
  );
}
