// The findings of the report's summary. Each links to the view that goes deeper.

// deeperThan returns a whole state, so that no earlier search or zoom hides what was found.
function deeperThan(finding) {
  const f = functions[finding.function], func = f && { func: f.name };
  // A function that waited in a library has no row of its own under Waits, but its source has the line.
  const waitedItself = () => sum(waits.filter((w) => w.f === f && !["runnable", "gc"].includes(w.kind)).map((w) => w.wall_ns)) > (f.blocked_ns + f.syscall_ns) / 2;
  if (finding.view === "-waits" && f && !waitedItself()) return { view: "source", metric: "wall", ...func };
  return {
    "-waits": { view: "waits", ...(f && { search: f.name }), ...func },
    "-slowest": { view: "latency", ...func },
    "-alloc": { view: "functions", metric: "bytes" },
    "-heap": { view: "heap" },
    "-goroutines": { view: "goroutines" },
  }[finding.view];
}

function showFindings() {
  $("findings").hidden = data.findings.length === 0;
  refill($("findings"), data.findings.map((finding) =>
    element("li", {}, element("b", {}, finding.topic), " ", element("a", { href: "#" + new URLSearchParams(deeperThan(finding)) }, finding.text))));
}
