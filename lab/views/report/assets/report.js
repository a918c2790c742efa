// The report's plots and list of matches. The address names the open match and step, so that it can be passed on.

const MOST_ROWS = 500;
const matches = await unpack(data.matches);
const ranks = new Map(data.players.map((name, rank) => [name, rank]));
const colourOf = (name) => colour(ranks.get(name));
let current = -1;

for (const match of matches) {
  // Players far down the standings share a colour, so two of them in one match keep their seats' colours.
  const colours = match.seats.map((seat) => colourOf(seat.name));
  if (new Set(colours).size === colours.length) match.seats.forEach((seat, slot) => (seat.colour = colours[slot]));
  match.title = match.seats.map((seat) => seat.name).join(" vs ");
  const troubles = match.seats.filter((seat) => seat.trouble).map((seat) => `${seat.name}: ${seat.trouble}`);
  match.trouble = match.seats[0].score === undefined ? "fault" : troubles.join("; ");
  match.words = `${match.title} ${match.task} seed:${match.seed}; ${match.trouble}`.toLowerCase();
}

function drawPlots() {
  const task = data.tasks[byId("task").selectedIndex];
  if (!task) return byId("plots").replaceChildren(html("p", { class: "dim" }, "No match has finished."));
  const finals = new Map(task.players.map((player) => [player.name, []]));
  const played = matches.filter((match) => match.task === task.name && match.seats[0].score !== undefined);
  for (const seat of played.flatMap((match) => match.seats)) finals.get(seat.name).push(seat.score);
  const players = task.players.map((player) => ({ ...player, colour: colourOf(player.name) }));
  const curves = players.filter((player) => player.curve.length).slice(0, PALETTE.length);
  const withReplay = played.filter((match) => match.replay).length;
  const scope = withReplay < played.length ? `, over the first ${number(withReplay)} matches` : "";

  const figure = (caption) => html("figure", {}, html("figcaption", {}, caption));
  const [spread, progress] = [figure("Final scores, and their mean"), figure(`Mean score by step${scope}`)];
  byId("plots").replaceChildren(spread, curves.length ? progress : "");
  const options = { width: spread.clientWidth, log: byId("log").checked };
  spread.append(spreadPlot(players.map((player) => ({ ...player, scores: finals.get(player.name) })), options));
  const steps = Math.max(0, ...curves.map((player) => player.curve.length));
  const series = curves.map((player) => ({ ...player, scores: player.curve }));
  const keys = curves.map(({ name, colour }) => html("span", { class: "keyed", style: `--key: ${colour}` }, name));
  progress.append(stepPlot(series, { ...options, height: 240, steps }).element, html("div", { class: "legend" }, keys));
}

function drawTuning() {
  const figures = data.tuning.map((plot) => html("figure", {}, html("figcaption", {}, plot.title)));
  byId("tuning-plots")?.replaceChildren(...figures);
  figures.forEach((figure, index) => figure.append(trialPlot(data.tuning[index], figure.clientWidth, 200)));
}

function listMatches() {
  const words = byId("filter").value.toLowerCase().replace(/seed\s+(\d+)/g, "seed:$1;").split(/\s+/);
  const found = [...matches.entries()].filter(([, match]) => words.every((word) => match.words.includes(word)));
  const rows = found.slice(0, MOST_ROWS).map(([index, match]) => {
    const row = html(
      "tr",
      { "aria-current": index === current },
      html("td", { class: "name" }, html("a", { href: `#match=${index}` }, match.title)),
      html("td", { class: "name" }, match.task),
      html("td", {}, match.seed),
      html("td", {}, match.seats.map((seat) => (seat.score === undefined ? "-" : number(seat.score))).join(" to ")),
      html("td", { class: "name bad" }, match.trouble),
    );
    row.onclick = (event) => event.target.matches("a") || row.querySelector("a").click();
    return row;
  });
  byId("matches").tBodies[0].replaceChildren(...rows);
  const more = found.length > rows.length ? `, of which the first ${MOST_ROWS} are listed` : "";
  byId("count").textContent = `${number(found.length)} of ${number(matches.length)}${more}`;
}

async function openFromAddress() {
  const address = new URLSearchParams(location.hash.slice(1));
  const [index, step] = ["match", "step"].map((key) => parseInt(address.get(key)));
  current = matches[index] ? index : Math.max(matches.findIndex((match) => match.replay), 0);
  listMatches();
  if (!matches.length) return;
  await viewer.open(matches[current], step >= 0 ? step : Infinity);
  if (matches[index]) byId("viewer").scrollIntoView();
}

byId("task").append(...data.tasks.map((task) => html("option", {}, task.name)));
byId("task").hidden = data.tasks.length < 2;
byId("task").onchange = byId("log").onchange = drawPlots;
byId("filter").oninput = listMatches;
addEventListener("resize", drawPlots);
addEventListener("resize", drawTuning);
addEventListener("hashchange", openFromAddress);
drawTuning();
drawPlots();
await openFromAddress();

let pause; // browsers refuse to change the address many times a second
viewer.onStep = () => {
  clearTimeout(pause);
  pause = setTimeout(() => history.replaceState(null, "", `#match=${current}&step=${viewer.step}`), 300);
};
