// The findings of the report's summary. Each links to the view that goes deeper.

// deeperThan returns a whole state, so that no earlier search or zoom hides what was found.
function deeperThan(finding) {
  const f = functions[finding.function], func = f && { func: f.name };
  return {
    "-waits": { view: "waits", ...(f && { search: f.name }), ...func },
    "-slowest": { view: "latency", ...func },
    "-alloc": { view: "functions", metric: "bytes" },
    "-wall": { view: "functions", metric: "wall" },
    "-heap": { view: "heap" },
    "-goroutines": { view: "goroutines" },
  }[finding.view];
}

function showFindings() {
  $("findings").hidden = data.findings.length === 0;
  refill($("findings"), data.findings.map((finding) =>
    element("li", {}, element("b", {}, finding.topic), " ", element("a", { href: "#" + new URLSearchParams(deeperThan(finding)) }, finding.text))));
}
