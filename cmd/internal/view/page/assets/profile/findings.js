// The findings of the report's summary. Each links to the view that goes deeper.

import { $, data, element, refill } from "../shared/dom.js";
import { functions, ofNewRun } from "./data.js";

// deeperThan returns a whole state, so that no earlier search or zoom hides what was found.
export function deeperThan(finding) {
  const view = {
    "-waits": { view: "waits" },
    "-slowest": { view: "latency" },
    "-alloc": { view: "functions", metric: "bytes" },
    "-wall": { view: "functions", metric: "wall", "sort.functions": "-no core" },
    "-heap": { view: "heap" },
    "-goroutines": { view: "goroutines" },
    "-explain": { view: "remarks" },
    "-by": { view: "labels", by: "process" },
  }[finding.view];
  return "#" + new URLSearchParams({ ...view, ...(finding.function != null && { func: functions[finding.function].name }) });
}

export function showFindings() {
  const item = (topic, href, text) => element("li", {}, element("b", {}, topic), " ", element("a", { href }, text));
  const found = data.findings.map((finding) => item(finding.topic, deeperThan(finding), finding.text + ofNewRun));
  refill($("findings"), data.base?.lead && item("", "#view=changes", data.base.lead), found).hidden = !data.base?.lead && found.length === 0;
}
