// Any spaces' scores under one line. The state is {labels, threshold}. With no threshold, each
// space stands at its own, and the line at the first one's.
// `report(state, how)` hears of each move: "drag", "keys", or "done" when the hand lets go.

function mountSlider(root, view, report) {
  const term = explaining(root, view.terms);
  const [body, store, { slider }] = [make(root, "div", { class: "slider" }), spaceStore(), view];
  let state, drawn, redraw;
  const hand = {
    move(threshold, how) {
      state = { ...state, threshold };
      redraw();
      report(state, how);
    },
  };

  function draw(spaces) {
    body.replaceChildren();
    const colours = view.colours;
    const rows = spaces.map((space, i) => ({ space, colour: colours[i % colours.length] }));
    const axis = axisOf(spaces, Math.min(...spaces.map((space) => space.step)));
    const applies = ([name]) => spaces.some((space) => space.baselines?.includes(name));
    const scene = { slider, term, axis, rows, baselines: slider.baselines.filter(applies) };
    const moveStage = drawStage(body, scene, hand);
    make(body, "div", { class: "title" }, slider.label);
    const scroll = make(body, "div", { class: "scroll" });
    const fillScores = drawScores(scroll, scene, slider.columns);
    if (spaces.some((space) => space.reported)) drawReported(scroll, spaces);
    if (scene.baselines.length) make(body, "small", {}, "† No better than a baseline.");
    redraw = () => {
      const value = state.threshold ?? spaces[0].tuned ?? axis.valueAt(0.5);
      const cuts = spaces.map((space) => space.cutAt(state.threshold ?? space.tuned ?? value));
      moveStage({ value, text: value.toFixed(digitsOf(axis.step)) }, cuts);
      fillScores(cuts);
    };
  }

  // A last column, with each space's own threshold to go to.
  function drawReported(parent, spaces) {
    const [header, ...rows] = parent.querySelectorAll("tr");
    make(header, "th", { scope: "col" }, "Reported");
    rows.forEach((row, i) => {
      const [cell, space] = [make(row, "td"), spaces[i]];
      if (!space?.reported || space.tuned === null) return;
      const text = `${space.reported.score} at ${space.cutAt(space.tuned).text}`;
      button(cell, text, () => hand.move(space.tuned, "done"), { title: space.basis });
    });
  }

  async function show(next) {
    state = next;
    const spaces = await store.open(next.labels);
    if (state.labels !== next.labels) return;
    if (drawn !== JSON.stringify(next.labels)) draw(spaces);
    drawn = JSON.stringify(next.labels);
    redraw();
  }
  return { supply: store.supply, show };
}
