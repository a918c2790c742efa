// One seat's column in the viewer. Its frames are made by frames.py.

class SeatView {
  constructor(seat) {
    Object.assign(this, { failures: [] }, seat);
    this.element = byId("seat").content.firstElementChild.cloneNode(true);
    this.map = new WorldMap(this.part(".map"));
    this.frames = [];
    filled(this.part("h3"), { class: "keyed", style: `--key: ${this.colour}` }, [this.name]);
  }

  part(selector) {
    return this.element.querySelector(selector);
  }

  add(frame) {
    this.frames.push(frame);
    for (const row of frame.added) this.map.everBuilt.push(toEntity(row));
  }

  // A failure before the first step, or after the last, is shown at the nearest one.
  failuresAt(step) {
    return this.failures.filter((failure) => Math.min(failure.step ?? 0, Math.max(this.frames.length - 1, 0)) === step);
  }

  get problems() {
    const troubled = (frame, step) => frame.error || frame.noop || frame.warnings?.length || this.failuresAt(step).length;
    return this.frames.flatMap((frame, step) => (troubled(frame, step) ? [step] : []));
  }

  show(wanted) {
    const step = Math.min(wanted, this.frames.length - 1);
    const frame = this.frames[step];
    const gain = frame ? frame.score - (this.frames[step - 1]?.score ?? 0) : 0;
    this.part(".score").replaceChildren(
      html("span", { class: "dim" }, step < 0 ? "no step played " : step < wanted ? `as of step ${step}: ` : ""),
      html("b", {}, number(frame?.score ?? 0)),
      html("span", { class: "dim" }, gain ? ` ${gain > 0 ? "+" : ""}${number(gain)}` : ""),
    );
    this.part(".say").textContent = frame?.say ? `“${frame.say}”` : "";
    this.showWorld(step);
    this.showNotices(frame, this.failuresAt(Math.max(step, 0)));
    this.showProgram(frame);
    this.part(".items").replaceChildren(itemTable("Inventory", frame?.inventory), itemTable("Produced", frame?.produced));
  }

  showWorld(step) {
    const past = this.frames.slice(0, step + 1);
    const added = past.reduce((count, frame) => count + frame.added.length, 0);
    const removed = new Set(past.flatMap((frame) => frame.removed));
    this.map.entities = this.map.everBuilt.filter((_, index) => index < added && !removed.has(index));
    this.map.character = past.at(-1)?.character;
    this.map.draw();
    const chips = (past.at(-1)?.stalls ?? []).map(([count, name, words, lasting]) =>
      html("span", { class: lasting ? "bad" : "" }, `${words}: ${count} ${name}`),
    );
    this.part(".stalls").replaceChildren(...chips);
  }

  showNotices(frame, failures) {
    const warnings = [
      frame?.noop && `Strike (${frame.noop}): no program ran.`,
      ...(frame?.warnings ?? []),
      this.unreliable && `This seat's score is unreliable: ${this.unreliable}`,
    ];
    this.part(".notices").replaceChildren(
      ...failures.map(({ message, traceback }) =>
        html("div", { class: "notice bad" }, message, traceback ? html("pre", {}, traceback) : ""),
      ),
      ...warnings.filter(Boolean).map((warning) => html("p", { class: "notice" }, warning)),
    );
  }

  showProgram(frame) {
    this.part(".program").hidden = frame?.code === undefined || Boolean(frame.noop);
    if (this.part(".program").hidden) return;
    const code = this.part(".code");
    const line = (text, index) => html("div", frame.blamed.includes(index + 1) ? { class: "blamed" } : {}, text);
    code.replaceChildren();
    filled(code, {}, frame.code.trimEnd().split("\n").map(line));
    code.scrollTop = (this.part(".blamed")?.offsetTop ?? 0) - code.clientHeight / 2;
    this.part(".traceback").textContent = frame.traceback;
    this.part(".traceback").hidden = !frame.traceback;
    this.part(".output").textContent = frame.output || "(none)";
    this.part(".output").classList.toggle("failed", frame.error);
  }
}

function itemTable(title, counts = {}) {
  const rows = Object.entries(counts)
    .sort((a, b) => b[1] - a[1])
    .map(([name, count]) => html("tr", {}, html("td", { class: "name" }, name), html("td", {}, number(count))));
  return html("table", {}, html("tr", {}, html("th", { class: "name", colspan: 2 }, title)), rows);
}
