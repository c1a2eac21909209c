// Plots stacked on one cosine axis, and the line that is dragged across them.

// It spans the sweeps, and `withPairs` the KDE plots too.
function axisOf(spaces, step, withPairs) {
  const round = (how, value) => Number((how(value / step) * step).toFixed(digitsOf(step)));
  const ends = spaces.flatMap((space) => [space.swept, withPairs ? space.kde : [], space.tuned].flat())
    .filter(Number.isFinite);
  const low = round(Math.floor, Math.max(Math.min(...ends), -1));
  const high = Math.max(round(Math.ceil, Math.min(Math.max(...ends), 1)), low + step);
  const share = (value) => (value - low) / (high - low);
  const within = (part) => Math.min(Math.max(part, 0), 1);
  return {
    low, high, step, share,
    x: (value) => (1000 * share(value)).toFixed(1),
    place: (value) => percent(within(share(value))),
    valueAt: (part) => round(Math.round, low + within(part) * (high - low)),
  };
}

function ticksBetween(low, high, count) {
  const rough = (high - low) / count;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= rough);
  const first = Math.ceil(low / step - 1e-9);
  const length = Math.floor(high / step + 1e-9) - first + 1;
  return Array.from({ length }, (_, i) => Number(((first + i) * step).toPrecision(10)));
}

// It stretches with its box, so a new size needs no redrawing.
const canvas = (parent, name = "") => make(parent, "svg", {
  viewBox: "0 0 1000 100", preserveAspectRatio: "none", class: name, "aria-hidden": true,
});

// Baselines lie too close together for labels, so each has its own dashes, shown in the table.
const DASHES = ["none", "2 3", "8 5", "12 3 2 3", "20 6", "2 3 2 10"];

function drawBaseline(svg, number, y) {
  const dashes = DASHES[number % DASHES.length];
  make(svg, "line", { x2: 1000, y1: y, y2: y, class: "baseline", "stroke-dasharray": dashes });
}

// One score's curves. A row is {space, colour}. Gives the function that moves its dots.
function drawStrip(parent, { slider, term, axis, rows, baselines, enlargeable }, key) {
  const strip = make(parent, "div", { class: "strip" });
  const svg = canvas(strip);
  const curves = rows.map(({ space }) => space.columns[`score ${key}`]);
  const levels = baselines.map(([, values]) => values[key]);
  const known = [...curves, levels].flatMap((values) => [...values]).filter(Number.isFinite);
  // In tens of points, and over twenty at least, as the heat map's colours are.
  const floor = 100 * Math.floor(known.reduce((a, b) => Math.min(a, b), 800) / 100);
  const top = 100 * Math.ceil(known.reduce((a, b) => Math.max(a, b), floor + 200) / 100);
  const y = (units) => (100 * (top - (units || floor))) / (top - floor);
  for (const end of [floor, top]) {
    const text = String(Number(scoreText(slider, key, end).replaceAll(",", "")));
    make(strip, "span", { class: "end", style: `top:${y(end)}%` }, text);
  }
  levels.forEach((units, i) => units === undefined || drawBaseline(svg, i, y(units)));
  const dots = rows.map(({ space, colour, leads }, i) => {
    const steps = Array.from(space.columns.cuts, (steps, row) =>
      `H${axis.x(steps * space.step)}V${y(curves[i][row]).toFixed(1)}`);
    const d = `M-9999,${y(curves[i][0])}${steps.join("")}H1000`;
    make(svg, "path", { d, stroke: colour, class: leads ? "leads" : "" });
    return make(strip, "i", { class: "dot", style: `color:${colour}` });
  });
  term(make(strip, "b", { class: "name" }), slider.labels[key]);
  enlargeable?.(strip, slider.labels[key]);
  return (cuts) => dots.forEach((dot, i) => {
    dot.style.left = axis.place(cuts[i].value);
    dot.style.top = `${y(rows[i].space.scoreAt(key, cuts[i]))}%`;
  });
}

function drawAxis(parent, { slider, term, axis }, hand) {
  const ticks = make(parent, "div", { class: "ticks" });
  const room = Math.max(parent.clientWidth / 60, 4);
  for (const tick of ticksBetween(axis.low, axis.high, Math.min(room, 10))) {
    make(ticks, "span", { style: `left:${axis.place(tick)}` }, tick);
  }
  const marks = make(parent, "div", { class: "marks" });
  for (const [name, values] of Object.entries(slider?.marks ?? {})) {
    for (const value of values.filter((at) => at >= axis.low && at <= axis.high)) {
      const place = { style: `left:${axis.place(value)}`, "aria-label": `${name} ${value}` };
      const mark = button(marks, "", () => hand.move(value, "done"), place);
      term(mark, name).tabIndex = -1;
    }
  }
}

// The handle and the line. The input is what keys and screen readers work.
function drawLine(plots, { slider, axis }, hand) {
  const track = make(plots, "div", { class: "track" });
  const input = make(track, "input", {
    id: "threshold", type: "range", min: axis.low, max: axis.high,
    step: axis.step, "aria-label": slider.label,
  });
  const line = make(plots, "div", { class: "line" });
  const readout = make(line, "output");
  input.oninput = () => hand.move(Number(input.value), "keys");
  input.onkeydown = (event) => {
    const sign = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (event.shiftKey && sign) input.stepUp(9 * sign);
  };
  return (cut) => {
    input.value = cut.value;
    line.style.left = axis.place(cut.value);
    write(readout, cut.text);
  };
}

// A press near a line, or outside the KDE plots, drags the line. One within them brushes.
function followPointer(plots, axis, hand) {
  plots.onpointerdown = (down) => {
    if (down.button || down.target.closest("button, .term")) return;
    const box = plots.getBoundingClientRect();
    const valueOf = (event) => axis.valueAt((event.clientX - box.left) / box.width);
    const [line, lane] = [plots.querySelector(".line"), down.target.closest(".lane")];
    const reach = down.pointerType === "mouse" ? 10 : 24;
    const near = (node) => node && Math.abs(node.getBoundingClientRect().left - down.clientX) < reach;
    const brushes = lane && !near(line);
    if (!brushes && !line) return;
    let [moved, last] = [false, down];
    plots.setPointerCapture(down.pointerId);
    plots.onpointermove = (event) => {
      moved ||= Math.abs(event.clientX - down.clientX) > (brushes ? 4 : 1);
      if (!moved) return;
      last = event;
      if (brushes) hand.brush(lane, valueOf(down), valueOf(event), "drag");
      else hand.move(valueOf(event), "drag");
    };
    plots.onpointerup = plots.onpointercancel = (event) => {
      plots.onpointermove = plots.onpointerup = plots.onpointercancel = null;
      const tapped = !moved && event.type === "pointerup";
      if (brushes && moved) return hand.brush(lane, valueOf(down), valueOf(last), "done");
      if (brushes) return tapped && hand.brush(null);
      if (moved || (tapped && !near(line))) hand.move(valueOf(last), "done");
      if (moved || tapped) plots.querySelector("input").focus({ preventScroll: true });
    };
  };
}

// A row for each space and baseline. Gives the function that fills it for the spaces' cuts.
function drawScores(parent, { slider, term, rows, baselines, short = String }, keys) {
  const main = slider.curves.at(-1);
  const table = make(parent, "table", { class: "scores", style: `--columns:${keys.length}` });
  const header = make(table, "tr", { class: "header" });
  make(header, "td", { class: "who" });
  const classOf = (key) => {
    if (key === main) return "main";
    return slider.curves.includes(key) ? "" : "uncurved";
  };
  for (const key of keys) {
    term(make(header, "th", { scope: "col", class: classOf(key) }), slider.labels[key]);
  }
  const cellsOf = (row) => keys.map((key) =>
    make(row, "td", { "data-key": key, class: classOf(key) }));
  const fills = rows.map(({ space, colour, leads }) => {
    const row = make(table, "tr", { "data-space": space.label, class: leads ? "leads" : "" });
    const head = make(row, "th", { scope: "row", class: "who" });
    chip(head, colour);
    make(head, "span", { class: "label" }, space.label);
    const note = make(head, "small");
    const [at, basis] = [make(note, "span", { class: "at" }), make(note, "span")];
    const cells = cellsOf(row);
    const bars = baselines.filter(([name]) => space.baselines?.includes(name));
    const bar = Math.max(...bars.map(([, values]) => values[main] ?? -Infinity));
    return (cut) => {
      write(at, `at ${cut.text}${cut.basis && ", "}`);
      if (basis.textContent !== cut.basis) basis.replaceChildren(term(basis, cut.basis));
      keys.forEach((key, i) => {
        const units = space.scoreAt(key, cut);
        const beaten = cut.tuned && space.reported ? space.reported.beaten : units <= bar;
        write(cells[i], scoreText(slider, key, units));
        cells[i].classList.toggle("beaten", key === main && beaten);
      });
    };
  });
  baselines.forEach(([name, values], number) => {
    const row = make(table, "tr", { class: "baseline", "data-baseline": name });
    const head = make(row, "th", { scope: "row", class: "who" });
    drawBaseline(make(head, "svg", { class: "key", "aria-hidden": true }), number, 5);
    term(head, short(name), name);
    make(head, "small", {}, "baseline");
    cellsOf(row).forEach((cell, i) => write(cell, scoreText(slider, keys[i], values[keys[i]])));
  });
  return (cuts) => fills.forEach((fill, i) => fill(cuts[i]));
}

// The line, any `drawLanes(plots)`, the curves and the axis. Gives the function that moves them.
function drawStage(parent, scene, hand, drawLanes) {
  const plots = make(parent, "div", { class: "plots" });
  const moveLine = scene.rows.length ? drawLine(plots, scene, hand) : null;
  drawLanes?.(plots);
  const strips = moveLine && make(plots, "div", { class: "strips" });
  const dots = moveLine ? scene.slider.curves.map((key) => drawStrip(strips, scene, key)) : [];
  drawAxis(plots, scene, hand);
  followPointer(plots, scene.axis, hand);
  return (cut, cuts) => {
    moveLine?.(cut);
    for (const move of dots) move(cuts);
  };
}
