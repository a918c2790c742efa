// Plots, as SVG.

const COMPACT = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });
const MARGIN = { left: 48, right: 16, top: 8, bottom: 22 };

function roundTicks(low, high, count, least = 0) {
  const power = 10 ** Math.floor(Math.log10((high - low) / count));
  const gap = Math.max(least, power * [1, 2, 5, 10].find((factor) => (high - low) / (power * factor) <= count + 1));
  const first = Math.ceil(low / gap);
  return Array.from({ length: Math.floor(high / gap) - first + 1 }, (_, index) => (first + index) * gap);
}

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

// Each series is {name, colour, scores}, and perhaps `flagged`: the steps to mark.
function stepPlot(series, { width, height, steps, log = false }) {
  const [left, right, bottom] = [MARGIN.left, width - MARGIN.right, height - MARGIN.bottom];
  const last = Math.max(steps - 1, 1);
  const x = (step) => left + (step / last) * (right - left);
  const y = scoreAxis(series.flatMap((one) => one.scores), bottom, MARGIN.top, log);
  const element = svg(
    "svg",
    { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": "Score by step" },
    y.ticks.flatMap((tick) => [
      svg("line", { class: "grid", x1: left, x2: right, y1: y.at(tick), y2: y.at(tick) }),
      label(left - 6, y.at(tick) + 4, "end", COMPACT.format(tick)),
    ]),
    roundTicks(0, last, 6, 1).map((step) => label(x(step), height - 6, "middle", step)),
    series.flatMap(({ name, colour, scores, flagged = [] }) => {
      const dot = (step, fill) => svg("circle", { cx: x(step), cy: y.at(scores[step]), r: 3, fill });
      const points = scores.map((score, step) => `${x(step)},${y.at(score)}`).join(" ");
      return [
        svg("polyline", { points, stroke: colour }, svg("title", {}, name)),
        ...(scores.length ? [dot(scores.length - 1, colour)] : []),
        ...flagged.map((step) => dot(step, "var(--bad)")),
      ];
    }),
  );
  return { element, x, bottom, stepAt: (offset) => Math.round(((offset - left) / (right - left)) * last) };
}

// A row for each {name, colour, scores, mean}: a dot for each score, and a bar at the mean.
function spreadPlot(rows, { width, log }) {
  const [left, rowHeight, longestName] = [130, Math.max(22, Math.min(60, 230 / rows.length)), 18];
  const bottom = rows.length * rowHeight;
  const x = scoreAxis(rows.flatMap((row) => row.scores), left, width - MARGIN.right, log);
  const short = (name) => ([...name].length > longestName ? `${[...name].slice(0, longestName).join("")}…` : name);
  return svg(
    "svg",
    { viewBox: `0 0 ${width} ${bottom + MARGIN.bottom}`, role: "img", "aria-label": "Final scores" },
    x.ticks.flatMap((tick) => [
      svg("line", { class: "grid", x1: x.at(tick), x2: x.at(tick), y1: 0, y2: bottom }),
      label(x.at(tick), bottom + 16, "middle", COMPACT.format(tick)),
    ]),
    rows.map(({ name, colour, scores, mean }, index) => {
      const y = (index + 0.5) * rowHeight;
      const places = [...new Set(scores.map((score) => Math.round(x.at(score))))];
      return svg(
        "g",
        {},
        svg("title", {}, `${name}: mean ${number(mean)}, from ${extent(scores).map(number).join(" to ")}`),
        label(left - 12, y + 4, "end", short(name)),
        places.map((cx) => svg("circle", { cx, cy: y, r: 5, fill: colour, opacity: 0.6 })),
        svg("line", { class: "mark", x1: x.at(mean), x2: x.at(mean), y1: y - 9, y2: y + 9 }),
      );
    }),
  );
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
