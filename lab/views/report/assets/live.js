// The page of a game in play. It follows the latest step, unless the slider has been moved back.

const seats = data.names.map((name, slot) => ({ name: slot === data.slot ? `${name} (you)` : name }));
viewer.begin({ ...data, seats }, "Waiting for the first step.");
viewer.refresh();

const feed = new WebSocket(new URL(`feed${location.search}`, location.href).href.replace(/^http/, "ws"));
let finished = false;
let redraw = null; // many steps come at once when the page joins late

feed.onmessage = (event) => {
  const { terrain, slot, frame, result } = JSON.parse(event.data);
  if (terrain) for (const seat of viewer.seats) seat.map.terrain = terrain;
  if (frame) {
    const following = viewer.step === viewer.last;
    redraw ??= setTimeout(() => {
      redraw = null;
      viewer.refresh(following ? Infinity : viewer.step);
    });
    viewer.seats[slot].add(frame);
    viewer.note("Playing.");
  }
  if (result) {
    finished = true;
    result.scores.forEach((score, slot) => (seats[slot].score = score));
    viewer.note(`Finished: ${result.end_reason}.`);
  }
};
feed.onclose = () => finished || viewer.note("The server has gone away.");
