// The run itself: its processes, what measuring cost, and what the page leaves out.

import { data, definitions, element } from "../shared/dom.js";
import { duration, estimate, percent } from "../shared/numbers.js";
import { keyHelp } from "./keys.js";
import { listed } from "./listed.js";
import { amount, metrics } from "./metrics.js";

export const leftOut = [
  ...metrics.filter((m) => m.graph.folded > 0).map((m) => `In the flame graph "${m.title}", boxes of up to ${amount(m, m.graph.folded)} are folded.`),
  ...(data.cuts ?? []),
];

export function runView() {
  const o = data.overhead, whole = data.program_cpu_ns + o.total_ns;
  const causes = [
    ["counting calls", o.counting_ns], ["timing calls", o.timing_ns], ["sampling and folding", o.sampling_ns],
    ["scheduler hooks", o.switching_ns], ["set-up", o.setup_ns], ["in all", o.total_ns],
  ];
  const text = (title, cell) => ({ title, class: "text", cell });
  return [
    leftOut.length > 0 && [element("h2", {}, "What this page leaves out"), element("ul", { id: "left-out" }, leftOut.map((cut) => element("li", {}, cut)))],
    element("h2", {}, "Processes"),
    listed("processes", [
      data.processes?.some((p) => p.replica) && text("replica", (p) => p.replica),
      { title: "PID", cell: (p) => String(p.pid) },
      text("started", (p) => p.started.slice(0, 19).replace("T", " ")), text("mode", (p) => p.mode), text("Go", (p) => p.go_version), text("ending", (p) => p.ending),
      { title: "command", class: "name wrap", cell: (p) => p.arguments.join(" ") },
    ], data.processes ?? [], { page: 20 }),
    element("h2", {}, "What measuring cost"),
    listed("overhead", [
      { title: "CPU", cell: ([, ns]) => estimate(duration(ns)) },
      { title: "CPU%", cell: ([, ns]) => percent(ns, whole) },
      { title: "cause", class: "name", cell: ([cause]) => cause },
    ], causes),
    element("h2", {}, "Keys"),
    definitions(keyHelp),
  ];
}
