// The live threshold slider. It redraws from precomputed scores, so a drag needs no server.
// Names come from users, so they only ever go into textContent.

function make(parent, tag, attributes = {}, text = "") {
  const drawn = ["svg", "path", "line", "text", "circle"].includes(tag);
  const node = drawn
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.textContent = text;
  return parent.appendChild(node);
}

function rowAt(thresholds, value) {
  let low = 0;
  for (let high = thresholds.length - 1; low < high; ) {
    const middle = (low + high + 1) >> 1;
    if (thresholds[middle] <= value + 1e-9) low = middle;
    else high = middle - 1;
  }
  return low;
}

function ticksBetween(low, high, count) {
  const rough = (high - low) / count;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 2.5, 5, 10].find((factor) => factor * power >= rough);
  const ticks = [];
  for (let i = Math.ceil(low / step - 1e-9); i * step <= high + 1e-9; i++) {
    ticks.push(Number((i * step).toPrecision(10)));
  }
  return ticks;
}

// Every space's scores are exact at multiples of its own step, so the coarsest step suits all.
function rangeOf(spaces) {
  const step = Math.max(...spaces.map((space) => space.step));
  const digits = Math.max(0, Math.round(-Math.log10(step)));
  const ends = spaces.flatMap((s) => [s.thresholds[0], s.thresholds.at(-1), s.tuned ?? []].flat());
  const snap = (round, value) => Number((round(value / step) * step).toFixed(digits));
  const low = snap(Math.floor, Math.min(...ends) + 1e-9);
  const high = Math.max(snap(Math.ceil, Math.max(...ends) - 1e-9), low + step);
  return { low, high, step, digits };
}

const isTuned = (data) => data.spaces.some((space) => space.tuned !== null);

function drawTrack(root, data, range, colourOf, jump) {
  const head = make(root, "div", { class: "head" });
  make(head, "label", { for: "threshold" }, data.label);
  const readout = make(head, "output", { for: "threshold" });
  if (isTuned(data)) {
    make(head, "span", { class: "note" }, "A score at a threshold that you pick is picked on test.");
  }
  const track = make(root, "div", { class: "track" });
  const above = make(track, "div", { class: "marks" });
  const input = make(track, "input", {
    id: "threshold", type: "range", min: range.low, max: range.high, step: range.step,
  });
  const below = make(track, "div", { class: "marks" });
  const mark = (row, value, text, title) => {
    if (value === null || value < range.low || value > range.high) return null;
    const button = make(row, "button", { type: "button", title, "aria-label": title }, text);
    button.style.left = `${(100 * (value - range.low)) / (range.high - range.low)}%`;
    button.onclick = () => jump(value);
    return button;
  };
  data.spaces.forEach((space, i) => {
    const button = mark(above, space.tuned, "▼", `${space.name}, ${space.tunedOn}: ${space.tuned}`);
    if (button) button.style.color = colourOf(i);
  });
  for (const [name, values] of Object.entries(data.marks)) {
    for (const value of values) mark(below, value, `${name} ${value}`, `${name}: ${value}`);
  }
  return { input, readout };
}

// Baselines lie too close together for labels, so each has its own dashes, shown in the table.
const DASHES = ["1.5 3", "4 3", "9 3 1.5 3", "none", "9 4"];

function drawBaseline(svg, data, name, x1, x2, y) {
  const dashes = DASHES[Object.keys(data.baselines).indexOf(name) % DASHES.length];
  make(svg, "line", { x1, x2, y1: y, y2: y, class: "baseline", "stroke-dasharray": dashes });
}

function drawChart(parent, data, key, range, colourOf, width) {
  const [height, left, right, top, bottom] = [190, 38, 10, 22, 22];
  const scale = data.counts.includes(key) ? 1 : data.scale;
  const lines = Object.entries(data.baselines).filter(([, values]) => key in values);
  const all = [...data.spaces.flatMap((s) => s.values[key]), ...lines.map(([, v]) => v[key])];
  const floor = all.reduce((a, b) => Math.min(a, b ?? 0), 0);
  const ceiling = scale === 100 ? 1 : all.reduce((a, b) => Math.max(a, b ?? 0), floor + 1e-9);
  const x = (v) => left + ((v - range.low) / (range.high - range.low)) * (width - left - right);
  const y = (v) => height - bottom - ((v - floor) / (ceiling - floor)) * (height - top - bottom);
  const svg = make(parent, "svg", {
    viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": `${data.labels[key]} by threshold`,
  });
  make(svg, "text", { x: left, y: 13, class: "title" }, `${data.labels[key]} by threshold`);
  for (const tick of ticksBetween(floor * scale, ceiling * scale, 4)) {
    const at = y(tick / scale);
    make(svg, "line", { x1: left, x2: width - right, y1: at, y2: at, class: "grid" });
    make(svg, "text", { x: left - 5, y: at + 4, "text-anchor": "end" }, tick);
  }
  for (const tick of ticksBetween(range.low, range.high, 5)) {
    make(svg, "text", { x: x(tick), y: height - 6, "text-anchor": "middle" }, tick);
  }
  for (const [name, values] of lines) {
    drawBaseline(svg, data, name, left, width - right, y(values[key]));
  }
  data.spaces.forEach((space, i) => {
    const values = space.values[key];
    const steps = space.thresholds.map((t, row) =>
      values[row] === null ? "" : `H${x(t).toFixed(1)}V${y(values[row]).toFixed(1)}`);
    const d = `M${left},${y(values[0] ?? floor)}${steps.join("")}H${width - right}`;
    make(svg, "path", { d, stroke: colourOf(i) });
  });
  const cursor = make(svg, "line", { y1: top, y2: height - bottom, class: "cursor" });
  const dots = data.spaces.map((_, i) => make(svg, "circle", { r: 4, fill: colourOf(i) }));
  return (value, rows) => {
    for (const end of ["x1", "x2"]) cursor.setAttribute(end, x(value));
    dots.forEach((dot, i) => {
      dot.setAttribute("cx", x(value));
      dot.setAttribute("cy", y(data.spaces[i].values[key][rows[i]] ?? floor));
    });
  };
}

function drawTable(root, data, colourOf) {
  const format = (key, value) => {
    if (value === null || value === undefined) return "–";
    if (data.counts.includes(key)) return value.toLocaleString("en", { maximumFractionDigits: 1 });
    return (value * data.scale).toFixed(data.scale === 100 ? 1 : 3);
  };
  const main = data.curves.at(-1);
  const scored = !data.counts.includes(main);
  const bar = Math.max(...Object.values(data.baselines).map((v) => v[main] ?? -Infinity));
  const table = make(make(root, "div", { class: "scroll" }), "table");
  const header = make(table, "tr");
  const sources = [...new Set(data.spaces.map((space) => space.tunedOn))].join(", ");
  const last = isTuned(data) ? `▼ ${sources}` : "";
  for (const text of ["Space", ...data.columns.map((key) => data.labels[key]), last]) {
    make(header, "th", { scope: "col" }, text);
  }
  const cells = data.spaces.map((space, i) => {
    const row = make(table, "tr", { "data-space": space.name });
    const name = make(row, "th", { scope: "row" });
    make(name, "span", { class: "chip" }).style.background = colourOf(i);
    name.append(space.name);
    const own = data.columns.map((key) =>
      make(row, "td", { "data-key": key, class: key === main ? "main" : "" }));
    const score = space.tunedScore === null ? "" : `${format(main, space.tunedScore)} at `;
    make(row, "td", {}, space.tuned === null ? "" : score + Number(space.tuned.toPrecision(7)));
    return own;
  });
  for (const [name, values] of Object.entries(data.baselines)) {
    const row = make(table, "tr", { class: "baseline" });
    const head = make(row, "th", { scope: "row" });
    drawBaseline(make(head, "svg", { class: "key", "aria-hidden": true }), data, name, 0, 26, 5);
    head.append(`${name} (baseline)`);
    for (const key of data.columns) make(row, "td", {}, format(key, values[key]));
    make(row, "td");
  }
  if (scored && bar > -Infinity) make(root, "div", { class: "note" }, "† No better than a baseline.");
  return (_, rows) => {
    data.spaces.forEach((space, i) => {
      data.columns.forEach((key, column) => {
        const value = space.values[key][rows[i]];
        cells[i][column].textContent = format(key, value);
        cells[i][column].classList.toggle("beaten", scored && key === main && value <= bar + 1e-6);
      });
    });
  };
}

function mountSlider(root, data, start, onRelease) {
  root.replaceChildren();
  root.classList.add("linmap-slider");
  const range = rangeOf(data.spaces);
  const colourOf = (i) => data.colours[i % data.colours.length];
  const { input, readout } = drawTrack(root, data, range, colourOf, (value) => {
    input.value = value;
    redraw();
    onRelease(Number(input.value));
  });
  const charts = make(root, "div", { class: "charts" });
  const width = Math.max((root.clientWidth || 960) / data.curves.length, 280);
  const views = data.curves.map((key) => drawChart(charts, data, key, range, colourOf, width));
  views.push(drawTable(root, data, colourOf));

  function redraw() {
    const value = Number(input.value);
    readout.textContent = value.toFixed(range.digits);
    const rows = data.spaces.map((space) => rowAt(space.thresholds, value));
    for (const view of views) view(value, rows);
  }

  // Every arrow key counts as a release, so a run of them is reported once.
  let pending;
  input.oninput = () => {
    clearTimeout(pending);
    redraw();
  };
  input.onchange = () => {
    pending = setTimeout(() => onRelease(Number(input.value)), 150);
  };
  input.value = start ?? data.spaces[0].tuned ?? (range.low + range.high) / 2;
  redraw();
  return Number(input.value);
}
