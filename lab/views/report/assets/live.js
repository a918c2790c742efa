// The page of a game in play. It follows the latest step, and a seat's own page that seat's, until the user reads one.

const RECONNECT_MILLISECONDS = 1000;
const names = data.names.map((name, slot) => (slot === data.slot ? `${name} (you)` : name));
const match = { ...data, over: false, seats: names.map((name) => ({ name })) };
let following = true;
let isConnected = true;
let redraw = null; // many steps come at once when the page joins late

function latest() {
  const own = viewer.seats[data.slot];
  return own && !(viewer.windows && own.windows) ? Math.max(0, own.steps.length - 1) : viewer.last;
}

function follow(wanted) {
  following = wanted;
  byId("follow").textContent = following ? "Following" : "Follow";
  byId("follow").ariaPressed = following;
}

function update() {
  redraw = null;
  byId("follow").hidden = match.over;
  byId("viewer").classList.toggle("stale", !isConnected);
  viewer.describe(isConnected ? "" : "The connection is lost. Trying again…");
  viewer.refresh(following ? latest() : viewer.position);
}

function receive({ game, terrain, slot, place, frame, step, state }) {
  if (game && game !== data.id) return location.reload(); // the server has been started again
  if (terrain) for (const { map } of viewer.seats) Object.assign(map, { terrain }).draw();
  if (frame && place === viewer.seats[slot].frames.length) { // after a reconnection, earlier frames come again
    viewer.seats[slot].add(frame);
    if (step) viewer.seats[slot].steps.push(step);
  }
  if (state) Object.assign(match, state, { seats: state.seats.map((seat, slot) => ({ name: names[slot], ...seat })) });
  isConnected = true;
  redraw ??= setTimeout(update);
}

function connect() {
  const feed = new WebSocket(new URL(`feed${location.search}`, location.href).href.replace(/^http/, "ws"));
  feed.onmessage = (event) => receive(JSON.parse(event.data));
  feed.onclose = () => {
    if (match.over) return;
    isConnected = false;
    update();
    setTimeout(connect, RECONNECT_MILLISECONDS);
  };
}

viewer.begin(match, true);
viewer.onMove = () => follow(viewer.position === latest());
byId("follow").onclick = () => {
  follow(!following);
  update();
};
for (const name of ["pointerdown", "wheel", "keydown"]) {
  byId("seats").addEventListener(name, (event) => event.target.closest("pre") && follow(false), { passive: true });
}
document.addEventListener("selectionchange", () => getSelection().isCollapsed || follow(false));
follow(true);
update();
connect();
