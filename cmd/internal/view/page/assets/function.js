// One function's details: figures, latency, slowest calls, callers, callees and source.

const link = (f) => element("a", { href: "#" + encodeURIComponent(f.name), title: f.name }, shortName(f.name));
const remark = (text) => element("span", { class: "faint" }, ` (${text})`);
const inlining = (f) => f.inlined !== "never" && remark(f.inlined === "always" ? "inlined" : "partly inlined");
const measured = (time, error) => estimate(duration(time), error > time / 100);
const mean = (f) => estimate(duration(f.mean_ns), f.total_error_ns > f.total_ns / 100);
const callCount = (f) => estimate(count(f.calls), f.calls_estimated);
const inlinedCount = (f) => estimate(count(f.inlined_calls), f.inlined_calls_error > 0);
const instructionCount = (f, n = f.instructions) => estimate(count(n), f.unplaced_calls > 0);
const place = ({ file, line }) => `${file.split("/").at(-1)}:${line}`;
const part = (title, ...content) => [element("h3", {}, title), content];

function figures(f) {
  const listed = (format, ...rows) => rows.filter(([, ns]) => ns > 0).map(([name, ...rest]) => `${name} ${format(...rest)}`).join(", ");
  const wall = (ns, error = f.wall_error_ns) => measured(ns, error);
  const latency = (ns) => estimate(duration(ns), f.partly_timed);
  const withError = (time, error) => `${duration(time)} ± ${duration(error)} (${percent(time, data.program_cpu_ns)})`;
  return definitions([
    f.calls != null && ["calls", callCount(f) + (f.timed_calls == null ? "" : `, ${count(f.timed_calls)} timed, ${count(f.open_calls)} open`)],
    f.inlined_calls > 0 && ["inlined calls", inlinedCount(f)],
    f.instructions != null && ["instructions", `${instructionCount(f)} for its own lines, ${instructionCount(f, f.compiled_instructions)} in its compiled body`],
    f.self_ns != null && ["CPU", `self ${withError(f.self_ns, f.self_error_ns)}, total ${withError(f.total_ns, f.total_error_ns)}`],
    f.mean_ns != null && ["mean", `${mean(f)} of CPU for each call`],
    f.wall_ns > 0 && ["wall", listed(wall, ["in all", f.wall_ns], ["running", f.running_ns], ["runnable", f.runnable_ns], ["blocked", f.blocked_ns, f.blocked_error_ns], ["syscall", f.syscall_ns], ["GC", f.gc_ns])],
    f.max_ns != null && ["one call", listed(latency, ["p50", f.p50_ns], ["p99", f.p99_ns], ["max", f.max_ns])],
    f.total_alloc_bytes > 0 && ["heap", `~${bytes(f.alloc_bytes)} in ~${count(f.alloc_objects)} objects, ~${bytes(f.total_alloc_bytes)} with callees`],
  ].filter(Boolean));
}

const definitions = (pairs) => element("dl", {}, pairs.map(([name, text]) => [element("dt", {}, name), element("dd", {}, text)]));

function histogram(f) {
  const width = 560, bottom = 70, binsPerOctave = 4;
  const start = (bin) => 2 ** (bin / binsPerOctave);
  const x = d3.scaleLog([start(f.histogram[0][0] - 4), start(f.histogram.at(-1)[0] + 5)], [24, width - 24]);
  const most = extent(f.histogram.map(([, calls]) => calls))[1];
  return plot(width, bottom + 18, "Histogram of one call's wall time", xAxis(x, logTicks(x), duration, 0, bottom), f.histogram.map(([bin, calls]) => {
    const height = Math.max((bottom * calls) / most, 2); // a rare slow call must stay visible
    const left = x(start(bin)), right = x(start(bin + 1));
    return shape("rect", { class: "mark", x: left, width: Math.max(right - left - 1, 1), y: bottom - height, height },
      shape("title", {}, `${duration(start(bin))} to ${duration(start(bin + 1))}: ${estimate(count(calls), f.partly_timed)} calls`));
  }));
}

const slowCall = (call) =>
  element("details", { class: "slow" }, element("summary", {}, call.heading), definitions(call.story.map((fact) => [fact.name, fact.text])));

function neighbours(title, edges, end) {
  if (edges.length === 0) return null;
  return element("div", { id: end + "s" }, part(title, table([
    { title: "calls", cell: (e) => estimate(count(e.calls), !e.exact) },
    { title: "total", cell: (e) => duration(e.cpu ?? 0) },
    { title: "wall", cell: (e) => duration(e.wall) },
    { title: "function", class: "name", cell: (e) => [link(data.functions[e[end]]), e.inlined_calls > 0 ? remark(`${count(e.inlined_calls)} inlined calls`) : e.inlined && remark("inlined call")] },
  ], edges.toSorted((a, b) => (b.cpu ?? 0) - (a.cpu ?? 0)), { page: 8 })));
}

function source(f) {
  const ifAny = (value, format) => (value ? format(value) : "");
  const rows = f.lines.flatMap((line, i) => (line.text != null && f.lines[i - 1]?.line > 0 && f.lines[i - 1].line < line.line - 1 ? [{}, line] : [line]));
  return element("div", { id: "source", class: "scrolls" }, table([
    ...(data.blocks ? [
      { title: "count", hint: "how often the line ran", cell: (l) => (l.work?.count == null ? "" : estimate(count(l.work.count), l.work.count_error > 0)) },
      { title: "instructions", cell: (l) => ifAny(l.work?.instructions, (n) => estimate(count(n), l.work.count_error > 0)) },
    ] : []),
    { title: "calls", hint: data.blocks ? "made from this line, and not inlined" : "made from this line to probed functions", cell: (l) => ifAny(l.calls, (n) => estimate(count(n), !l.exact)) },
    { title: "self", cell: (l) => ifAny(l.self, duration) },
    { title: "total", cell: (l) => ifAny(l.total, duration) },
    { title: "wall", cell: (l) => ifAny(l.wall, duration) },
    { title: "line", class: "faint", cell: (l) => (l.line === 0 ? unknown : l.file ? place(l) : String(l.line ?? "…")) },
    { title: "source", class: "code", cell: (l) => (l.line === 0 ? "(no sample says which line)" : [l.text, l.work?.note && remark(l.work.note)]) },
  ], rows, { page: 400, rowClass: (l) => (l.total > f.total_ns / 5 ? "hot" : null) }));
}

function details(f) {
  const index = data.functions.indexOf(f);
  return element("div", {},
    element("h2", {}, f.name, inlining(f)),
    f.file && note(`${f.file}:${f.line}`),
    figures(f),
    f.histogram && part("Wall time of one call", histogram(f)),
    f.slowest && part("Slowest calls", f.slowest.map(slowCall)),
    neighbours("Callers", data.edges.filter((e) => e.callee === index), "caller"),
    neighbours("Callees", data.edges.filter((e) => e.caller === index), "callee"),
    f.file && part("Source", f.note && note(`Note: ${f.note}.`), f.lines && source(f)));
}
