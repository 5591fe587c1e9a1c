// The source of the selected function, with what each line cost.

// linesOf adds the heap's figures to a function's lines.
function linesOf(f) {
  const held = heapLines.filter((row) => row.f === f && row.inuse_bytes > 0);
  return f.listing.lines.map((l) => ({ ...l, inUse: held.find((row) => row.line === l.line && row.file === (l.file ?? f.file))?.inuse_bytes }));
}

function sourceColumns(lines) {
  const most = (field) => extent([1, ...lines.map((l) => l[field] ?? 0)])[1];
  const cost = (title, field, hint, spell) => lines.some((l) => l[field] != null) && { title, hint, cell: (l) => (l[field] == null ? "" : spell(l[field], l)) };
  const blockCount = (n, l) => estimate(count(n), l.count_error > 0);
  const withBar = (column, field, top = most(field)) => column && { ...column, bar: (l) => l[field] / top };
  return [
    cost("count", "count", "how often the line ran", blockCount),
    withBar(cost("instructions", "instructions", "that the compiler made of the line", blockCount), "instructions"),
    cost("calls", "calls", data.blocks ? "made from this line, and not inlined" : "made from this line to probed functions", (n, l) => estimate(count(n), !l.exact)),
    cost("self", "self", "CPU in the line's own code", duration),
    withBar(cost("total", "total", "CPU with callees", duration), "total"),
    cost("wall", "wall", "running and waiting, with callees", duration),
    cost("allocated", "bytes", "with callees", bytes),
    cost("in use", "inUse", "of what the line itself allocated", bytes),
    { title: "line", class: "faint", cell: (l) => (l.line === 0 ? unknown : l.file ? fileAndLine(l) : String(l.line ?? "…")) },
    { title: "source", class: "code", cell: (l) => (l.line === 0 ? remark("at no known line") : [l.text, l.note && element("div", { class: "faint" }, l.text?.match(/^\s*/)[0], "  ↳ ", l.note)]) },
  ].filter(Boolean);
}

// hotLine returns a test for the lines that have a fifth of the function's part of the metric.
function hotLine(lines) {
  const field = { cpu: "total", wall: "wall", critical: "wall", bytes: "bytes", objects: "bytes", inuse: "inUse", calls: "calls", instructions: "instructions" }[currentMetric().name] ?? "total";
  const whole = sum(lines.map((l) => l[field] ?? 0));
  return (l) => l[field] > whole / 5;
}

function sourceView() {
  const f = selected();
  if (!f) return [empty("Select a function to see its source."), heaviestList(20)];
  const heading = [element("h2", {}, f.name), f.file && note(f.file)];
  if (!f.listing) return [heading, empty(f.absent ? "This profile has nothing of it." : ["The page has the source of heavier functions only. ", code("latecc report -list"), " shows any."])];
  const lines = linesOf(f), caveat = f.listing.note, isHot = hotLine(lines), asked = Number(state.get("line") ?? NaN);
  const rows = lines.flatMap((l, i) => (l.text != null && lines[i - 1]?.line > 0 && lines[i - 1].line < l.line - 1 ? [{}, l] : [l]));
  return [
    heading,
    caveat && element("p", { class: "warning" }, sentence(caveat)),
    rows.length > 0 && element("div", { id: "source" }, table(sourceColumns(lines), rows, { rowAttributes: (l) => ({ class: l.line === asked ? "selected" : isHot(l) && "hot" }) })),
  ];
}
