// The profile's page: the function table, the overhead, and the controls that tie all parts together.

const latencyColumn = (title) =>
  ({ title, hint: "wall time of one call", key: (f) => f[title + "_ns"], cell: (f) => estimate(duration(f[title + "_ns"]), f.partly_timed) });
const functionColumns = [
  { title: "calls", hint: "exact; inlined copies are left out", key: (f) => f.calls, cell: callCount },
  ...(data.blocks ? [
    { title: "inlined", hint: "calls that ran as inlined copies", key: (f) => f.inlined_calls, cell: inlinedCount },
    { title: "instructions", hint: "that a plain build runs for its own lines", key: (f) => f.instructions, cell: (f) => instructionCount(f) },
  ] : []),
  ...(data.timed ? [
    { title: "self", hint: "CPU in its own code", key: (f) => f.self_ns, cell: (f) => measured(f.self_ns, f.self_error_ns) },
    { title: "self%", cell: (f) => percent(f.self_ns, data.program_cpu_ns) },
    { title: "total", hint: "CPU with callees", key: (f) => f.total_ns, cell: (f) => measured(f.total_ns, f.total_error_ns) },
    { title: "wall", hint: "running and waiting, summed over goroutines", key: (f) => f.wall_ns, cell: (f) => measured(f.wall_ns, f.wall_error_ns) },
    { title: "mean", hint: "total CPU for each call", key: (f) => f.mean_ns, cell: mean },
    latencyColumn("p50"),
    latencyColumn("p99"),
  ] : []),
  { title: "function", class: "name", key: (f) => f.name, cell: (f) => [link(f), inlining(f)] },
];
const functionOrder = { column: functionColumns.find((c) => c.title === (data.timed ? "self" : data.blocks ? "instructions" : "calls")), sign: -1 };

const flame = new FlameGraph((f) => (location.hash = encodeURIComponent(f.name)));

function showFunctions() {
  const rows = data.functions.filter((_, i) => flame.matches?.[i] ?? true);
  $("functions").replaceChildren(table(functionColumns, rows, { order: functionOrder }));
}

function showSelected() {
  const heaviest = () => data.functions.reduce((best, f) => (f.calls != null && (best.calls == null || f.self_ns > best.self_ns) ? f : best), data.functions[0]);
  const f = data.functions.find((f) => "#" + encodeURIComponent(f.name) === location.hash) ?? heaviest();
  if (f) $("function").replaceChildren(details(f));
}

// matcher takes a term as plain text, and also as a regular expression if it is one.
function matcher(term) {
  let pattern = null;
  try {
    pattern = new RegExp(term, "i");
  } catch {
    // half typed, or a name such as (*T).M
  }
  return (f) => f.name.includes(term) || Boolean(pattern?.test(f.name));
}

function search() {
  flame.matches = $("search").value ? data.functions.map(matcher($("search").value)) : null;
  flame.draw();
  showFunctions();
}

function showFlame() {
  flame.show(metrics[$("metric").value], $("inverted").checked);
}

function summary() {
  const o = data.overhead, whole = data.program_cpu_ns + o.total_ns;
  const causes = [
    ["counting calls", o.counting_ns], ["timing calls", o.timing_ns], ["sampling", o.sampling_ns],
    ["scheduler hooks", o.switching_ns], ["set-up", o.setup_ns], ["in all", o.total_ns],
  ];
  const labelled = data.labels.length > 1 || data.labels.some((group) => group.name.includes("="));
  return [
    note("~ marks an estimate. Counts are exact, and leave out inlined copies."),
    data.time_hint && data.functions.some((f) => f.p50_ns == null) && note(data.time_hint),
    data.waits?.length > 0 && [element("h2", {}, "Waits"), table([
      { title: "count", cell: (wait) => estimate(count(wait.count), wait.error_ns > 0) },
      { title: "wall", cell: (wait) => measured(wait.wall_ns, wait.error_ns) },
      { title: "kind", cell: (wait) => wait.kind },
      { title: "line", class: "faint", cell: (wait) => (wait.line > 0 ? place(wait) : unknown) },
      { title: "function", class: "name", cell: (wait) => link({ name: wait.function }) },
    ], data.waits, { page: 10 })],
    labelled && [element("h2", {}, "Labels"), table([
      { title: "CPU", cell: (group) => estimate(duration(group.total_ns), true) },
      { title: "CPU%", cell: (group) => percent(group.total_ns, data.program_cpu_ns) },
      { title: "wall", cell: (group) => estimate(duration(group.wall_ns), true) },
      { title: "label", class: "name", cell: (group) => group.name },
    ], data.labels, { page: 10 })],
    element("h2", {}, "What measuring cost"),
    table([
      { title: "CPU", cell: ([, ns]) => estimate(duration(ns), true) },
      { title: "CPU%", cell: ([, ns]) => percent(ns, whole) },
      { title: "cause", class: "name", cell: ([cause]) => cause },
    ], causes),
  ];
}

filled($("metric"), { change: showFlame }, (data.timed ? Object.keys(metrics) : ["calls"]).map((value) => element("option", { value }, metrics[value].title)));
filled($("legend"), {}, Object.entries(kinds).map(([kind, colour]) => [element("i", { style: `background: ${colour(0.5)}` }), kind]));
filled($("summary"), {}, summary());
$("inverted").addEventListener("change", showFlame);
$("search").addEventListener("input", search);
$("reset").addEventListener("click", () => flame.zoom(flame.root));
addEventListener("resize", () => flame.draw());
addEventListener("hashchange", showSelected);
showFlame();
showFunctions();
showSelected();
