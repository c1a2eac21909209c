// Joins a live view to Streamlit. The address holds the state, so the server has the last word,
// but only once it has heard of the visitor's last move: `moves` counts them.

export default function ({ data, parentElement, setStateValue }) {
  const root = parentElement.querySelector(".linmap");
  if (root.shows !== data.shows) {
    let pending;
    root.replaceChildren();
    Object.assign(root, { shows: data.shows, moves: data.moves });
    root.live = mount(root, data.view, (state, how) => {
      const moves = ++root.moves;
      clearTimeout(pending);
      if (how === "drag") return;
      // A run of keys is one step of the browser's history.
      pending = setTimeout(() => setStateValue("picked", { ...state, moves }), how === "keys" ? 250 : 0);
    });
    // Links are real, for a new tab. A plain click follows one without loading the app again.
    root.onclick = (event) => {
      const link = event.target.closest("a");
      if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
      event.preventDefault();
      follow(link.href);
    };
  }
  root.live.supply(data.spaces);
  if (data.moves === root.moves) root.live.show(data.state);
}
