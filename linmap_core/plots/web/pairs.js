// A space's pairs: as KDE plots, as counts of errors, and as lists in their sentences.

// One KDE plot. Gives the function that shades it for a cut.
function drawLane(parent, { axis, term, enlargeable }, { space, pairs, role, colour, judged }, onFocus) {
  const lane = make(parent, "div", { class: "lane", "data-lane": space.label, "data-role": role });
  const [whole, missed, wrong] = ["curves", "missed", "false"].map((name) => canvas(lane, name));
  pairs.kinds.forEach(([name, stroke], kind) => {
    const heights = space.columns[`kde ${name}`];
    if (!heights) return;
    const [low, high] = space.kde;
    const points = Array.from(heights, (height, i) =>
      `${axis.x(low + ((high - low) * i) / (heights.length - 1))},${100 - height / 2.55}`);
    const d = `M${axis.x(low)},100L${points.join("L")}V100`;
    make(whole, "path", { d, stroke, fill: stroke });
    if (judged) make(kind ? wrong : missed, "path", { d, fill: stroke });
  });
  if (space.tuned !== null) make(lane, "i", { class: "own", style: `left:${axis.place(space.tuned)}` });
  make(lane, "i", { class: "brush", hidden: "" });
  const head = make(lane, "div", { class: "head" });
  const name = onFocus ? button(head, "", onFocus, { class: "name" }) : make(head, "span", { class: "name" });
  chip(name, colour);
  term(make(name, "b"), role).tabIndex = onFocus ? -1 : 0;
  make(name, "span", { class: "label" }, space.label.replace(`, ${role.toLowerCase()}`, ""));
  const inView = pairs.between(space.cutAt(axis.low), space.cutAt(axis.high + space.step)).length;
  const outside = Math.round(100 * (1 - inView / pairs.rows().length));
  if (outside > 4) make(lane, "small", { class: "outside" }, `${outside}% lie off this axis`);
  const facts = make(head, "small", { class: "shares" });
  enlargeable(lane, role, head);
  if (!judged) {
    if (!space.overlap) return () => {};
    term(facts, "overlap");
    facts.append(`${space.overlap[1].toFixed(2)} with ${space.overlap[0].toLowerCase()}`);
    return () => {};
  }
  const shares = pairs.kinds.map(([kindName, kindColour], kind) => {
    if (kind < 2) term(facts, kind ? "false" : "missed");
    const share = make(facts, "span", { class: "share", title: kindName, "data-share": kindName });
    share.style.borderColor = kindColour;
    return share;
  });
  return (cut) => {
    missed.style.clipPath = `inset(0 calc(100% - ${axis.place(cut.value)}) 0 0)`;
    wrong.style.clipPath = `inset(0 0 0 ${axis.place(cut.value)})`;
    shares.forEach((node, kind) => {
      const share = pairs.countRejected(cut, kind) / pairs.rows(kind).length;
      write(node, Number.isNaN(share) ? "–" : `${Math.round(100 * (kind ? 1 - share : share))}%`);
    });
  };
}

// Bars of the false positives by kind, and the count of the missed. A click lists a bar's pairs.
function drawBreakdown(parent, { term, enlargeable }, { space, decided, linked }, everyPair, onPick) {
  const falseAt = (cut) => decided.kinds.slice(1).map((_, i) => decided.countAccepted(cut, i + 1));
  const least = 1.3 * Math.max(...falseAt(space.cutAt(space.tuned)), 1);
  // A right link may join several gold clusters' pieces, and a false one may join some too.
  const missedAt = (cut) => (linked
    ? decided.accepted(cut).reduce((left, row) => left - space.columns.joins[row], space.goldLinks)
    : decided.countRejected(cut, 0));
  const heading = (text, name) => {
    const row = make(parent, "div", { class: "total" });
    term(make(row, "b"), text);
    if (!linked && !everyPair) make(row, "small", {}, "of the plotted pairs");
    return make(row, "b", { "data-count": name });
  };
  const bar = ([name, colour]) => {
    const row = button(parent, "", () => onPick(name), { class: "bar", "data-kind": name });
    make(row, "span", {}, name);
    const fill = make(make(row, "span"), "i", { style: `background:${colour}` });
    return { row, fill, count: make(row, "span", { class: "count" }) };
  };
  const total = heading(linked ? "False links" : "False positives", "false");
  enlargeable(parent, "the errors", total.parentNode);
  const bars = decided.kinds.slice(1).map(bar);
  const missed = heading(linked ? "Missed links" : "Missed", "missed");
  if (!linked) bars.push(bar(decided.kinds[0]));
  return (cut, chosen) => {
    const [counts, lost] = [falseAt(cut), missedAt(cut)];
    write(total, counted(counts.reduce((a, b) => a + b, 0)));
    write(missed, counted(lost));
    if (!linked) counts.push(lost);
    bars.forEach(({ row, fill, count }, i) => {
      row.setAttribute("aria-pressed", row.dataset.kind === chosen);
      fill.style.width = percent(counts[i] / Math.max(least, ...counts));
      write(count, counted(counts[i]));
    });
  };
}

function drawSentence(parent, sentences, end) {
  const { text, left, right, item } = sentences.columns;
  // Python counts code points.
  const letters = [...sentences.texts[text[end]]];
  const part = (from, to) => letters.slice(from, to).join("").replace(/\s+/g, " ");
  const line = make(parent, "div", { class: "sentence" });
  // A plain space at the end would move to the other side of `.before`, which is cut from the left.
  const before = part(0, left[end]).replace(/ $/, "\u00a0");
  if (before) make(make(line, "span", { class: "before" }), "span", {}, before);
  if (right[end]) {
    const link = sentences.linkTo && make(line, "a", { href: sentences.linkTo(item[end]), title: "Read it in its text" });
    make(link || line, "mark", {}, part(left[end], right[end]));
  }
  make(line, "span", { class: "after" }, part(right[end]));
}

// `list` is {title, rows, of, space, verdict}: `rows` are positions in the ranking `of`.
function drawList(parent, sentences, { title, rows, of, space, verdict, onClose }) {
  const column = make(parent, "div", { class: "list" });
  const head = make(column, "div", { class: "total" });
  make(head, "b", {}, title);
  if (onClose) button(head, "Close", onClose);
  const body = make(column, "div", { class: "pairs" });
  if (!rows.length) make(body, "small", {}, "None.");
  paged(body, rows.length, onClose ? 12 : 4, (i) => {
    const [row, pair] = [rows[i], make(body, "div", { class: "pair" })];
    const [name, colour] = of.kinds[of.codes[row]];
    const facts = make(pair, "div", { class: "facts" });
    const first = make(facts, "div");
    make(first, "b", {}, space.cosine(of.levels[row]));
    const error = verdict?.(of.codes[row]);
    if (error) make(first, "span", { class: "error" }, error);
    const kind = make(facts, "small", { title: name });
    chip(kind, colour);
    kind.append(name);
    const texts = make(pair, "div", { class: "texts" });
    for (const end of of.endsOf(row)) drawSentence(texts, sentences, end);
    pair.onclick = () => pair.classList.toggle("whole");
  });
}

// The lists under the plots: what was brushed or clicked, or else the pairs on each side of the line.
function listsOf(focus, cut, asked, onClose) {
  const { space, decided: of } = focus;
  const noun = focus.linked ? "links" : "pairs";
  if (asked?.lane) {
    const { lane } = asked;
    const [low, high] = [asked.low, asked.high].map(lane.space.cutAt);
    const rows = lane.pairs.between(low, high).toReversed();
    const title = `${counted(rows.length)} plotted pairs from ${low.text} to ${high.text} in ${lane.space.label}`;
    return [{ title, rows, of: lane.pairs, space: lane.space, onClose }];
  }
  if (!cut) {
    const others = of.rows().filter((row) => of.codes[row] > 0).reverse();
    return [
      { title: `Lowest: ${of.kinds[0][0]}`, rows: of.rows(0), of, space },
      { title: "Highest of the other types", rows: others, of, space },
    ];
  }
  // Another link may join the same items, so a right link below the line need not be missed.
  const ifRejected = (kind) => focus.judged && kind === 0 && !focus.linked && "missed";
  const ifAccepted = (kind) => focus.judged && kind > 0 && "false";
  if (asked) {
    const isFalse = asked.kind > 0;
    const rows = isFalse ? of.accepted(cut, asked.kind).toReversed() : of.rejected(cut, 0);
    const title = `${counted(rows.length)} ${isFalse ? "false" : "missed"} ${noun}: ${of.kinds[asked.kind][0]}`;
    return [{ title, rows, of, space, verdict: isFalse ? ifAccepted : ifRejected, onClose }];
  }
  const [under, over] = cut.tuned && space.hasFolds
    ? ["The highest pairs that their folds reject", "The lowest pairs that their folds accept"]
    : [`The ${noun} just below the line`, `The ${noun} just above the line`];
  return [
    { title: under, rows: of.rejected(cut).toReversed(), verdict: ifRejected },
    { title: over, rows: of.accepted(cut), verdict: ifAccepted },
  ].map((list) => ({ ...list, of, space }));
}
