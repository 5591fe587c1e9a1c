// The side panel: the selected function's figures, histogram, callers and callees.

function neighbours(end, rows) {
  if (rows.length === 0) return null;
  const metric = currentMetric().name, time = metric === "wall" ? "wall" : "total";
  const inlined = (e) => (e.inlined_calls > 0 ? remark(counted(e.inlined_calls, "inlined call")) : e.inlined && remark("inlined call"));
  return part(end + "s", listed(end + "s", [
    { title: "calls", key: (e) => e.calls, cell: (e) => estimate(count(e.calls), !e.exact) },
    data.timed && { title: time, key: (e) => e[time + "_ns"], cell: (e) => estimate(duration(e[time + "_ns"])) },
    { title: "function", class: "name", cell: (e) => [link(e[end]), inlined(e)] },
  ], rows, { order: data.timed && metric !== "calls" ? "-" + time : "-calls", page: 8 }));
}

function changes(f) {
  const metric = currentMetric(), columns = new Set([metric.self, metric.total, columnOf.calls].filter((c) => c && changeOf(f, c) != null));
  return part("Since the base", definitions([...columns].map((c) =>
    [c.title, beforeAndAfter(valueIn(f.base, c), valueIn(f, c), c === columnOf.calls ? count : metric.format)])));
}

function details(f) {
  const action = (view, text) => state.get("view") !== view && linkTo({ view }, { class: "button", "data-key": view }, text);
  return [
    element("h2", {}, f.name, inlining(f)),
    f.file && note(element("span", { title: f.file }, f.line > 0 ? fileAndLine(f) : lastElement(f.file))),
    f.absent
      ? note(data.filtered ? "It did not run in what the filters keep." : "It was not seen to run in this profile.")
      : element("div", { class: "actions" }, action("source", "Source"), data.timed && action("latency", "Histogram and slowest calls")),
    allFigures(f),
    comparing(currentMetric()) && changes(f),
    f.latency?.histogram && state.get("view") !== "latency" && part("Wall time of one call", histogram(f, Math.max($("panel").clientWidth - 48, 280), 56)),
    neighbours("caller", edges.filter((e) => e.callee === f)),
    neighbours("callee", edges.filter((e) => e.caller === f)),
  ];
}

function panel() {
  if (!state.has("func")) return overview();
  return [
    linkTo(choosing(null), { id: "close", class: "button", title: "Select nothing", "aria-label": "Select nothing" }, "×"),
    selected() ? details(selected()) : empty(`This page has no function named ${state.get("func")}.`),
  ];
}
