// One view for a model pair. It needs only a root element, so any page or widget can mount it.
//
// The state is {result, threshold, grid, score, bar, range, enlarged}, and any of them may be empty.
//   threshold: with null, each space stands at its own.
//   grid: the heat map in which to show a native result.
//   bar: the kind of pair whose errors are listed. range: "role:low:high", a brushed part of a lane.
//   enlarged: the plot that fills the screen.
// `report` is as in slider.js. With `view.itemLink`, the listed items link to that address.

const END_COLOURS = { Source: "#8C78DC", Target: "#3FA7DE", Native: "#8C78DC" };
const MAP_COLOURS = ["#E69F00", "#D1508F", "#009E73"];

function mountLinked(root, view, report) {
  const term = explaining(root, view.terms);
  const body = make(root, "div", { class: "linked" });
  const [summary, picks, stage, errors, lists] = ["summary", "picks", "stage", "errors", "lists"]
    .map((name) => make(body, "div", { class: name }));
  const [store, { slider }] = [spaceStore(), view];
  const unpacked = Promise.all([view.packed, view.sentences?.packed].map((data) => data && unpack(data)));
  // `zoomChoice` is the visitor's choice of the axis, once they have made one.
  let state, frame, redraw, zoomChoice, drawnHeat, drawnPair;

  const cellNamed = (grid, name) => grid.cells.find((cell) => cell.name === name);
  const resultOf = () => (view.grids.some((grid) => cellNamed(grid, state.result)) ? state.result : view.opening);
  function gridOf() {
    const holding = view.grids.filter((grid) => cellNamed(grid, resultOf()));
    return holding.find(({ label }) => label === state.grid) ?? holding[0];
  }
  const cellOf = () => cellNamed(gridOf(), resultOf());
  const scoreOf = () => Math.max(gridOf().scores.findIndex(({ key }) => key === state.score), 0);

  function change(changes, how = "done") {
    show({ ...state, ...changes });
    report(state, how);
  }

  function pick(cell, grid = gridOf(), how = "done") {
    const isAmbiguous = cell.source === cell.target && grid !== view.grids[0];
    change({ result: cell.name, grid: isAmbiguous ? grid.label : "", range: "" }, how);
  }

  const hand = {
    move: (threshold, how) => change({ threshold }, how),
    brush(lane, from, to, how) {
      const range = lane ? `${lane.dataset.role}:${Math.min(from, to)}:${Math.max(from, to)}` : "";
      if (range || state.range || state.bar) change({ range, bar: "" }, how);
    },
  };

  function step(event) {
    const next = cellAfter(gridOf(), cellOf(), event.key);
    if (!next || event.altKey || event.metaKey || event.ctrlKey) return;
    event.preventDefault();
    pick(next, gridOf(), "keys");
  }
  picks.onkeydown = (event) => event.target.matches("select") || step(event);
  document.addEventListener("keydown", function onKey(event) {
    if (!root.isConnected) document.removeEventListener("keydown", onKey);
    else if (event.key === "Escape" && state?.enlarged) change({ enlarged: "" });
    else if (event.target === document.body && /Left|Right/.test(event.key)) step(event);
  });

  // Give a plot the button that makes it fill the screen.
  function enlargeable(plot, name, parent = plot) {
    plot.dataset.plot = name;
    const toggle = () => change({ enlarged: state.enlarged === name ? "" : name });
    const label = { "aria-label": `Fill the screen with ${name}`, title: "Fill the screen. Esc goes back." };
    button(parent, "", toggle, { class: "enlarge", ...label });
  }

  // A popover lies above the whole page, whatever the view is mounted in.
  function showEnlarged() {
    const plots = [...body.querySelectorAll("[data-plot]")];
    const large = plots.find((plot) => plot.dataset.plot === state.enlarged);
    for (const plot of plots) plot.classList.toggle("large", plot === large);
    if (Boolean(large) === Boolean(root.popover)) return;
    body.classList.toggle("enlarged", Boolean(large));
    root.popover = large ? "manual" : null;
    if (large) root.showPopover();
  }

  function drawPicks(grid) {
    const focused = picks.querySelector("select:focus")?.getAttribute("aria-label");
    picks.replaceChildren();
    const choices = make(picks, "div", { class: "choices" });
    picker(choices, "Score", grid.scores.map(({ label }) => label), scoreOf(),
      (i) => change({ score: i ? grid.scores[i].key : "" }));
    if (grid.scores.length === 1) make(choices, "b", {}, grid.scores[0].label);
    const label = grid.scores[scoreOf()]?.label;
    if (Object.hasOwn(view.terms, label)) term(choices, "?", label);
    picker(choices, "Map", view.grids.map((other) => other.label), view.grids.indexOf(grid), (i) => {
      const [other, { source, target }] = [view.grids[i], cellOf()];
      pick(cellAt(other, source, target) ?? other.cells[0], other);
    });
    enlargeable(picks, "the heat map", choices);
    frame = drawHeat(picks, grid, scoreOf(), term, (cell) => pick(cell));
    picks.querySelector(`select[aria-label="${focused}"]`)?.focus();
  }

  function lanesOf(cell, spaces, types, ends) {
    const mapColours = [...MAP_COLOURS];
    return spaces.map((space, i) => {
      const [role] = cell.lanes[i];
      const { pairs, accepted, links, linked, kinds, first, second } = space.columns;
      space.pairs ??= ranked(pairs, accepted, types, view.types, (row) => [ends.first[row], ends.second[row]]);
      space.links ??= links && ranked(links, linked, kinds, space.linkKinds,
        (row) => [ends.scored[first[row]], ends.scored[second[row]]]);
      return {
        space, role, colour: END_COLOURS[role] ?? mapColours.shift(), pairs: space.pairs, linked: Boolean(links),
        decided: space.links ?? space.pairs, judged: space.tuned !== null && Boolean(space.reported),
      };
    });
  }

  // The lanes share an axis, unless that would squeeze the leading one into a sliver.
  function chooseAxis(legend, lanes, focus) {
    const whole = axisOf(lanes.map(({ space }) => space), focus.space.step, true);
    const close = axisOf([focus.space], focus.space.step, true);
    const share = (close.high - close.low) / (whole.high - whole.low);
    const zoomed = zoomChoice ?? share < 0.2;
    if (share < 0.8) {
      button(legend, zoomed ? "Zoom out" : "Zoom in", () => {
        [zoomChoice, drawnPair] = [!zoomed, null];
        show(state);
      });
    }
    return zoomed ? close : whole;
  }

  // What the lists are asked to show: {lane, low, high} for a range, {kind} for a bar, or null.
  function askedOf(lanes, focus) {
    const [role, low, high] = (state.range ?? "").split(":");
    const lane = lanes.find((other) => other.role === role);
    if (lane && Number(low) <= Number(high)) return { lane, low: Number(low), high: Number(high) };
    const kind = focus.decided.kinds.findIndex(([name]) => name === state.bar);
    return kind < 0 ? null : { kind };
  }

  function linkTo(item) {
    const query = new URLSearchParams({ result: resultOf(), item });
    if (state.threshold !== null) query.set("t", state.threshold);
    return `${view.itemLink}&${query}`;
  }

  function drawPair(cell, lanes, sentences) {
    for (const part of [summary, stage, errors, lists]) part.replaceChildren();
    delete errors.dataset.plot;
    const focus = lanes.find(({ space }) => space.label === cell.name);
    // A pair's own control goes by the end of its name.
    const short = (name) => (name.startsWith(`${cell.source} → `) ? name.split(", ").at(-1) : name);
    const tell = drawSummary(summary, { view, term, cell, focus, lanes }, gridOf().scores[scoreOf()],
      cell.texts[scoreOf()], () => change({ threshold: null }));
    redraw = tell;
    if (!focus) return;
    focus.leads = true;
    const legend = make(stage, "div", { class: "legend" });
    term(legend, "Pairs:", "Density");
    for (const [name, colour] of view.types) {
      const entry = make(legend, "span");
      chip(entry, colour);
      entry.append(name);
    }
    const rows = focus.space.columns.cuts ? lanes.filter(({ space }) => space.columns.cuts) : [];
    const baselines = slider?.baselines.filter(([name]) => focus.space.baselines?.includes(name));
    const scene = { slider, term, short, rows, baselines, enlargeable, axis: chooseAxis(legend, lanes, focus) };
    let shades;
    stage.style.setProperty("--lanes", lanes.length);
    stage.classList.toggle("bare", !rows.length);
    const moveStage = drawStage(stage, scene, hand, (plots) => {
      shades = lanes.map((lane) => {
        // The same map, scored another way, is a result of its own.
        const isOtherMode = lane !== focus && !END_COLOURS[lane.role];
        const shade = drawLane(plots, scene, lane, isOtherMode && (() => change({ result: lane.space.label })));
        lane.node = plots.lastChild;
        lane.node.classList.toggle("leads", lane === focus && lanes.length > 1);
        return shade;
      });
    });
    const title = make(stage, "div", { class: "title" }, rows.length ? `${slider.label}: drag the line.` : "Cosine similarity.");
    make(title, "span", { class: "hint" }, " Drag across a density to read its pairs.");
    const fillScores = rows.length ? drawScores(stage, scene, slider.curves) : null;
    const count = focus.judged && rows.length
      ? drawBreakdown(errors, scene, focus, view.everyPair, (bar) => change({ bar, range: "" })) : null;

    let listed;
    redraw = () => {
      const [middle, asked] = [scene.axis.valueAt(0.5), askedOf(lanes, focus)];
      const cutOf = ({ space }) => space.cutAt(state.threshold ?? space.tuned ?? middle);
      const cut = rows.length ? cutOf(focus) : null;
      moveStage(cut, rows.map(cutOf));
      fillScores?.(rows.map(cutOf));
      count?.(cut, state.bar);
      tell(cut && cutOf, state.threshold !== null);
      lanes.forEach((lane, i) => {
        shades[i](cutOf(lane));
        const brush = lane.node.querySelector(".brush");
        brush.hidden = asked?.lane !== lane;
        if (brush.hidden) return;
        brush.style.left = scene.axis.place(asked.low);
        brush.style.right = `calc(100% - ${scene.axis.place(asked.high)})`;
      });
      const wanted = JSON.stringify([state.range, state.bar, state.threshold]);
      if (listed === wanted) return;
      listed = wanted;
      lists.replaceChildren();
      if (!sentences) make(lists, "small", {}, "The pairs' text is left out, so none are listed.");
      else for (const list of listsOf(focus, cut, asked, () => hand.brush(null))) drawList(lists, sentences, list);
    };
  }

  async function show(next) {
    state = { ...next, threshold: next.threshold ?? null };
    const [grid, cell] = [gridOf(), cellOf()];
    const heat = JSON.stringify([grid.label, scoreOf()]);
    const pair = () => JSON.stringify([gridOf().label, scoreOf(), resultOf()]);
    const wanted = pair();
    if (heat !== drawnHeat) drawPicks(grid);
    drawnHeat = heat;
    if (wanted !== drawnPair || body.matches(".waiting")) {
      frame(cell);
      const opening = store.open(cell.lanes.map(([, name]) => name));
      body.classList.toggle("waiting", !opening);
      if (!opening) return;
      const [spaces, [{ types }, ends]] = await Promise.all([opening, unpacked]);
      if (wanted !== pair()) return frame(cellOf());
      const sentences = ends && { texts: view.sentences.texts, columns: ends, linkTo: view.itemLink && linkTo };
      drawPair(cell, lanesOf(cell, spaces, types, ends), sentences);
      drawnPair = wanted;
    }
    showEnlarged();
    redraw();
  }
  return { supply: store.supply, show };
}

// Two lines that say what the plots show. Gives the function that rewrites them for the cuts.
function drawSummary(parent, { view, term, cell, focus, lanes }, score, text, onReset) {
  const [lead, aside] = [make(parent, "div", { class: "lead" }), make(parent, "div", { class: "aside" })];
  make(lead, "b", {}, `${cell.name}: `);
  const value = make(lead, "b", { class: "value" });
  if (!focus?.judged) {
    write(value, text || "no score");
    if (text) term(lead, score.label).before(" ");
    aside.append("Rows are mapped into columns. Click a cell, or step with the arrow keys.");
    return () => {};
  }
  const { slider } = view;
  const [main, { space }] = [slider.curves.at(-1), focus];
  term(lead, slider.labels[main]).before(" ");
  const [at, basis] = [make(lead, "span"), make(lead, "span", { class: "basis" })];
  const words = make(aside, "span");
  const reset = button(aside, "Reset the line", onReset);
  const { score: reported, interval, verdict } = space.reported;
  const natives = lanes.filter((lane) => /Source|Target/.test(lane.role) && lane.space.reported)
    .map((lane) => `${lane.role} alone: ${lane.space.reported.score}.`);
  const atOwnThreshold = [interval && `95% interval ${interval}.`, ...natives, verdict].join(" ").trim();
  const toReport = `${reported}${interval && ` (${interval})`} at ${space.cutAt(space.tuned).text}`;
  return (cutOf, picked) => {
    const cut = cutOf(focus);
    write(value, scoreText(slider, main, space.scoreAt(main, cut)));
    write(at, ` at ${cut.text}, `);
    if (basis.textContent !== cut.basis) basis.replaceChildren(term(basis, cut.basis));
    basis.classList.toggle("picked", !cut.tuned);
    write(words, cut.tuned ? `${atOwnThreshold} ` : `The score to report is ${toReport}, ${space.basis}. `);
    reset.hidden = !picked;
  };
}
