// The offline report. Its selection lives after the # of its address.

const study = JSON.parse(document.getElementById("study").textContent);
const main = document.querySelector("main");
const spaces = study.spaces;

function section(title, lead) {
  const node = make(main, "section", { id: title.toLowerCase().replaceAll(" ", "-") });
  button(main.querySelector("nav"), title, () => node.scrollIntoView());
  make(node, "h2", {}, title);
  make(node, "p", {}, lead);
  return node;
}

function labelled(parent, label, names, onPick) {
  const wrapper = make(parent, "label", {}, label);
  wrapper.hidden = picker(wrapper, label, names, 0, onPick).hidden;
  onPick(0);
}

function rowsTable(parent, header, rows, first) {
  const table = make(make(parent, "div", { class: "scroll" }), "table", { class: "rows" });
  const head = make(table, "tr");
  for (const name of header) make(head, "th", {}, name);
  paged(table, rows.length, first, (i) => {
    const line = make(table, "tr");
    for (const value of rows[i]) {
      const cell = make(line, "td");
      // Odd parts stood between the brackets that mark a mention.
      String(value ?? "").split(/⟦(.*?)⟧/s).forEach((part, n) =>
        n % 2 ? make(cell, "mark", {}, part) : cell.append(part));
    }
  }, make(parent, "div"));
}

// Each result's headline score as a dot, on the bar of its interval.
function drawRanking(parent, { label, rows, colours }) {
  const baseline = rows.find(({ kind, forAll }) => kind === "baseline" && forAll)?.score ?? null;
  const root = make(parent, "div", { class: "linmap ranking" });
  const term = explaining(root, study.view.terms);
  const ends = rows.flatMap((row) => [row.score, ...row.interval]);
  const [low, high] = [Math.min(...ends), Math.max(...ends)];
  const span = Math.max(high - low, 0.2);
  const place = (score) => percent(0.02 + (0.96 * (score - low)) / span);
  const legend = make(root, "div", { class: "legend" });
  term(make(legend, "b"), label).after(", with its 95% interval");
  for (const kind of new Set(rows.map((row) => row.kind))) {
    chip(make(legend, "span"), colours[kind]).after(kind);
  }
  const list = make(root, "div");
  paged(list, rows.length, 24, (i) => {
    const { name, kind, score, interval, text, range, beaten, group } = rows[i];
    if (group !== (rows[i - 1]?.group ?? "")) make(list, "h3", {}, group);
    const row = make(list, "div", { class: "result" });
    term(make(row, "span"), name, kind === "baseline" ? name : "");
    const plot = make(row, "span", { class: "interval", style: `color:${colours[kind]}` });
    if (baseline !== null) make(plot, "i", { class: "own", style: `left:${place(baseline)}` });
    if (interval.length) {
      const style = `left:${place(interval[0])};right:calc(100% - ${place(interval[1])})`;
      make(plot, "i", { class: "range", style });
    }
    make(plot, "i", { class: "dot", style: `left:${place(score)}` });
    make(row, "b", { class: beaten ? "beaten" : "" }, text);
    make(row, "small", {}, range);
  });
  const line = baseline === null ? "" : "The dashed line is the best baseline that all results meet. ";
  make(root, "small", {}, `${line}† ${study.view.terms["†"]}`);
}

function drawFindings() {
  make(main, "h1", {}, study.title);
  const counts = Object.entries(study.counts).map(
    ([what, count]) => `${counted(count)} ${what}`);
  make(main, "p", { class: "quiet" }, `${counts.join(", ")} · ${study.protocol} protocol`);
  make(main, "nav");
  for (const caveat of study.caveats) make(main, "p", { class: "warning" }, caveat);
  make(main, "p", { class: "finding" }, study.finding);
}

function drawScoreTable() {
  const node = section("Scores", "Each result at its own threshold, if it has one.");
  if (study.ranking.rows.length) drawRanking(node, study.ranking);
  const details = make(node, "details");
  make(details, "summary", {}, "Every score");
  rowsTable(details, study.table.columns, study.table.data, Infinity);
}

// As `folded` in study/search.py.
const folded = (text) => text.normalize("NFKD").toUpperCase().toLowerCase()
  .replace(/\p{Cf}/gu, "").replace(/[’‘ʼ]/g, "'").replaceAll("ৎ", "ত্").replace(/\s+/g, " ");

function drawListing({ title, lead, columns, data }) {
  const node = section(title, lead);
  const search = make(node, "input", { type: "search", placeholder: "Search", "aria-label": `Search ${title}` });
  const listing = make(node, "div");
  search.oninput = () => {
    const wanted = folded(search.value).trim();
    const holds = (value) => typeof value === "string" && folded(value).includes(wanted);
    const rows = wanted ? data.filter((row) => row.some(holds)) : data;
    listing.replaceChildren();
    rowsTable(listing, columns.map((name) => name.replaceAll("_", " ")), rows, 20);
  };
  search.oninput();
}

function fromAddress() {
  const { t, ...state } = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  return { ...state, threshold: t && Math.abs(t) < 1e6 ? Number(t) : null };
}

const followers = [];
const follow = () => followers.forEach((show) => show(fromAddress()));
let pending;

function remember({ threshold: t, labels, ...state }, how) {
  clearTimeout(pending);
  if (how === "drag") return;
  const { threshold, ...before } = fromAddress();
  const fields = Object.entries({ ...before, ...state, t }).filter(([, v]) => v || v === 0);
  pending = setTimeout(() => {
    location.hash = new URLSearchParams(fields).toString() || "-";
  }, how === "keys" ? 250 : 0);
}

function drawLinked() {
  const node = section("Model pairs", "A → B is A's vectors mapped linearly into B's space.");
  const live = mountLinked(make(node, "div", { class: "linmap" }), study.view, remember);
  live.supply(spaces);
  followers.push(live.show);
}

function drawSlider() {
  const node = section("Thresholds", "Any spaces under one line. Drag it, or use the arrow keys.");
  const live = mountSlider(make(node, "div", { class: "linmap" }), study.view, remember);
  const details = make(node, "details");
  make(details, "summary", {}, "Spaces on the slider");
  const choices = make(details, "div", { class: "boxes" });
  const chosen = new Set(study.opening);
  const show = ({ threshold }) => live.show({ labels: [...chosen], threshold });
  for (const name of study.swept) {
    const label = make(choices, "label");
    const box = make(label, "input", { type: "checkbox" });
    label.append(name);
    box.checked = chosen.has(name);
    box.onchange = () => {
      if (box.checked) chosen.add(name);
      else if (chosen.size > 1) chosen.delete(name);
      else box.checked = true;
      show(fromAddress());
    };
  }
  live.supply(spaces);
  followers.push(show);
}

function drawErrors({ results, texts }) {
  const node = section("Breakdown", `Counted at each result's own threshold. ${
    texts.length ? "Click a bar to read examples." : "This report holds no corpus text."}`);
  const controls = make(node, "div");
  const bars = make(node, "div", { class: "linmap breakdown" });
  const listing = make(node, "div");

  function list({ error, kind, count, examples }) {
    listing.replaceChildren();
    if (!examples.length) return;
    const share = examples.length < count ? `the worst ${examples.length} of` : "all";
    make(listing, "h3", {}, `${error}, ${kind.toLowerCase()}: ${share} ${counted(count)}`);
    const rows = examples.map(([score, ...ends]) => [score?.toFixed(3), ...ends.map((n) => texts[n])]);
    rowsTable(listing, ["Score", "First", "Second"], rows, Infinity);
  }

  labelled(controls, "Result", results.map(({ name }) => name), (number) => {
    const { kinds } = results[number];
    const most = Math.max(...kinds.map(({ count }) => count), 1);
    bars.replaceChildren();
    for (const error of new Set(kinds.map((entry) => entry.error))) {
      const [panel, entries] = [make(bars, "div"), kinds.filter((kind) => kind.error === error)];
      const head = make(panel, "div", { class: "total" });
      make(head, "b", {}, error);
      make(head, "b", {}, counted(entries.reduce((sum, { count }) => sum + count, 0)));
      for (const entry of entries) {
        const row = button(panel, "", () => list(entry), { class: "bar" });
        make(row, "span", {}, entry.kind);
        const style = `background:${entry.colour};width:${percent(entry.count / most)}`;
        make(make(row, "span"), "i", { style });
        make(row, "span", { class: "count" }, counted(entry.count));
      }
    }
    list(kinds[0]);
  });
}

function drawProvenance() {
  const node = section("How it was made", `With linmap ${study.version}. This command rebuilds it:`);
  make(node, "pre", {}, study.command);
  const list = make(node, "ul", { class: "quiet" });
  for (const line of study.notes) make(list, "li", {}, line);
}

drawFindings();
if (study.view.grids.length) drawLinked();
drawScoreTable();
study.listings.forEach(drawListing);
if (study.swept.length) drawSlider();
if (study.errors.results.length) drawErrors(study.errors);
drawProvenance();
addEventListener("hashchange", follow);
follow();
