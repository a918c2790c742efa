// The replay viewer: the seats of one match side by side, at the step that its slider shows.

const PLAY_MILLISECONDS = 400;

class Viewer {
  constructor() {
    this.seats = [];
    this.step = 0;
    this.onStep = () => {};
    const actions = {
      back: () => this.show(this.step - 1),
      forward: () => this.show(this.step + 1),
      play: () => this.play(!this.timer),
      problem: () => this.show(this.problems.find((step) => step > this.step) ?? this.problems[0] ?? this.step),
    };
    const keys = { ArrowLeft: "back", ArrowRight: "forward", " ": "play", n: "problem" };
    for (const [id, action] of Object.entries(actions)) byId(id).onclick = action;
    byId("slider").oninput = (event) => this.show(event.target.valueAsNumber);
    byId("progress").onclick = (event) =>
      this.show(this.plot.stepAt(event.clientX - event.currentTarget.getBoundingClientRect().left));
    addEventListener("keydown", (event) => {
      const taken = event.key === " " ? "button, summary, select, input:not(#slider)" : "select, input:not(#slider)";
      if (!keys[event.key] || event.altKey || event.ctrlKey || event.metaKey || event.target.matches(taken)) return;
      event.preventDefault();
      actions[keys[event.key]]();
    });
    addEventListener("resize", () => this.seats.length && this.refresh());
  }

  get last() {
    return Math.max(1, ...this.seats.map((seat) => seat.frames.length)) - 1;
  }

  get problems() {
    return this.seats.flatMap((seat) => seat.problems).sort((a, b) => a - b);
  }

  // Shows a match's heading, and columns that have no frames yet.
  begin(match, note = match.missing) {
    this.play(false);
    this.match = match;
    this.seats = match.missing ? [] : match.seats.map((seat, slot) => new SeatView({ colour: colour(slot), ...seat }));
    byId("viewer").hidden = false;
    byId("playback").hidden = !this.seats.length;
    byId("title").textContent = match.seats.map((seat) => seat.name).join(" vs ");
    byId("seats").replaceChildren(...this.seats.map((seat) => seat.element));
    this.note(note);
  }

  note(words) {
    const { task, seed, world, seats } = this.match;
    const facts = [task, seed !== null && `seed ${seed}`, `world ${world}`].filter(Boolean).join(", ");
    const scores = seats.map((seat) => seat.score).filter((score) => score !== undefined);
    const result = scores.length ? `Final score: ${scores.map(number).join(" to ")}.` : "";
    byId("facts").textContent = `${facts}. ${result} ${words ?? ""}`;
  }

  // A match whose replay is packed into the page, at the given step or else its last.
  async open(match, step = Infinity) {
    this.wanted = match;
    const [terrain, ...frames] = match.missing ? [] : await Promise.all([match.replay.terrain, ...match.replay.frames].map(unpack));
    if (this.wanted !== match) return;
    this.begin(match);
    this.seats.forEach((seat, slot) => {
      seat.map.terrain = terrain;
      for (const frame of frames[slot]) seat.add(frame);
    });
    if (this.seats.length) this.refresh(step);
  }

  // Call it when frames have been added.
  refresh(step = this.step) {
    const series = this.seats.map(({ name, colour, frames, problems }) => {
      return { name, colour, scores: frames.map((frame) => frame.score), flagged: problems };
    });
    const size = { width: byId("progress").clientWidth, height: 130, steps: this.match.steps ?? this.last + 1 };
    this.plot = stepPlot(series, size);
    this.cursor = svg("line", { class: "mark", y1: 0, y2: this.plot.bottom, opacity: 0.4 });
    this.plot.element.prepend(this.cursor);
    byId("progress").replaceChildren(this.plot.element);
    byId("slider").max = this.last;
    byId("problem").disabled = !this.problems.length;
    this.show(step);
  }

  show(step) {
    if (!this.seats.length) return;
    this.step = Math.max(0, Math.min(step, this.last));
    byId("slider").value = this.step;
    byId("position").textContent = `Step ${this.step} of 0–${this.last}`;
    filled(this.cursor, { x1: this.plot.x(this.step), x2: this.plot.x(this.step) }, []);
    for (const seat of this.seats) seat.show(this.step);
    this.onStep();
  }

  play(playing) {
    clearInterval(this.timer);
    byId("play").textContent = playing ? "Pause" : "Play";
    const advance = () => (this.step < this.last ? this.show(this.step + 1) : this.play(false));
    this.timer = playing ? setInterval(advance, PLAY_MILLISECONDS) : null;
    if (playing && this.step === this.last) this.show(0);
  }
}

const viewer = new Viewer();
