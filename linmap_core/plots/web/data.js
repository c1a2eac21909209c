// Reading what plots/live/ wrote. live/space.py says what a level is.

async function unpack({ layout, bytes }) {
  const text = atob(bytes);
  const zipped = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) zipped[i] = text.charCodeAt(i);
  const stream = new Blob([zipped]).stream().pipeThrough(new DecompressionStream("deflate"));
  const planes = new Uint8Array(await new Response(stream).arrayBuffer());
  const columns = {};
  let start = 0;
  for (const [name, length, width, zero, smooth] of layout) {
    const column = (columns[name] = new Float64Array(length));
    for (let row = 0, last = 0; row < length; row++) {
      let code = 0;
      for (let byte = width - 1; byte >= 0; byte--) {
        code = code * 256 + planes[start + byte * length + row];
      }
      if (smooth) code = last += code % 2 ? -(code + 1) / 2 : code / 2;
      column[row] = code ? code + zero : NaN;
    }
    start += width * length;
  }
  return columns;
}

// How many of the rising values lie below a level.
function below(rising, level) {
  let low = 0;
  for (let high = rising.length; low < high; ) {
    const middle = (low + high) >> 1;
    if (rising[middle] < level) low = middle + 1;
    else high = middle;
  }
  return low;
}

// Pairs or links by rising level. `kinds` are [name, colour], and the first is the right one.
// `accepted` marks those that the result accepts at its own threshold, which folds may each set.
function ranked(levels, accepted, codes, kinds, endsOf) {
  const order = [...levels.keys()].filter((row) => !Number.isNaN(levels[row]));
  order.sort((a, b) => levels[a] - levels[b] || b - a);
  const listOf = (rows) => ({
    rows,
    rising: rows.map((row) => levels[row]),
    atTuned: [0, 1].map((side) => rows.filter((row) => accepted?.[row] === side)),
  });
  const [all, byKind] = [listOf(order), kinds.map((_, kind) => listOf(order.filter((row) => codes[row] === kind)))];
  // The functions below take all the rows, or those of one kind.
  const list = (kind) => byKind[kind] ?? all;
  const countRejected = (cut, kind) =>
    cut.tuned ? list(kind).atTuned[0].length : below(list(kind).rising, cut.level);
  return {
    levels, codes, kinds, endsOf, countRejected,
    rows: (kind) => list(kind).rows,
    countAccepted: (cut, kind) => list(kind).rows.length - countRejected(cut, kind),
    rejected: (cut, kind) => (cut.tuned ? list(kind).atTuned[0] : list(kind).rows.slice(0, countRejected(cut, kind))),
    accepted: (cut, kind) => (cut.tuned ? list(kind).atTuned[1] : list(kind).rows.slice(countRejected(cut, kind))),
    between: (low, high) => order.slice(below(all.rising, low.level), below(all.rising, high.level)),
  };
}

const digitsOf = (step) => Math.max(0, Math.round(-Math.log10(step)));

async function openSpace(data) {
  const columns = await unpack(data.packed);
  const digits = digitsOf(data.step);
  const cosine = (level) => (Math.floor((level + 1) / 2) * data.step).toFixed(digits);

  // The highest threshold, up to this one, at which the space's scores are exact.
  function cutAt(threshold) {
    const steps = Math.floor(threshold / data.step + 1e-6);
    const value = threshold === data.tuned ? threshold : Number((steps * data.step).toFixed(digits));
    const tuned = value === data.tuned;
    const row = columns.cuts && Math.max(below(columns.cuts, steps + 1) - 1, 0);
    const basis = tuned ? data.basis : data.reported ? "picked on test" : "";
    return { value, tuned, level: 2 * steps, row, basis, text: value.toFixed(digits) };
  }
  const scoreAt = (key, cut) => (cut.tuned ? data.tunedScores?.[key] : undefined) ?? columns[`score ${key}`][cut.row];
  return { ...data, columns, cosine, cutAt, scoreAt };
}

// Gives `open(labels)`: those spaces, each unpacked once, or null while one has not arrived.
function spaceStore() {
  const [given, opened] = [new Map(), new Map()];
  return {
    supply: (spaces) => spaces.forEach((space) => given.set(space.label, space)),
    open(labels) {
      if (!labels.every((label) => given.has(label))) return null;
      for (const label of labels.filter((label) => !opened.has(label))) {
        opened.set(label, openSpace(given.get(label)));
      }
      return Promise.all(labels.map((label) => opened.get(label)));
    },
  };
}

function scoreText(slider, key, units) {
  if (units === undefined || Number.isNaN(units)) return "–";
  if (!slider.decimals[key]) return counted(units);
  return (units / 10 ** slider.decimals[key]).toFixed(slider.decimals[key]);
}
