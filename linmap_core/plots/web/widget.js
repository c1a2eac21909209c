// Joins the linked view to a notebook. The kernel hears of a move on release, and answers a new
// result with its spaces.

function render({ model, el }) {
  // The shadow root keeps the view's styles and the notebook's apart, and the attribute their keys.
  const host = make(el, "div", { "data-lm-suppress-shortcuts": "true" });
  const shadow = host.attachShadow({ mode: "open" });
  make(shadow, "style", {}, STYLE);

  let state = { result: model.get("result"), threshold: model.get("threshold") };
  const live = mountLinked(make(shadow, "div", { class: "linmap" }), model.get("_view"), (moved, how) => {
    state = moved;
    if (how === "drag") return;
    model.set("result", moved.result);
    model.set("threshold", moved.threshold);
    model.save_changes();
  });

  function show(changes) {
    state = { ...state, ...changes };
    live.supply(model.get("_spaces"));
    live.show(state);
  }
  for (const name of ["result", "threshold"]) model.on(`change:${name}`, () => show({ [name]: model.get(name) }));
  model.on("change:_spaces", () => show({}));
  show({});
}

export default { render };
