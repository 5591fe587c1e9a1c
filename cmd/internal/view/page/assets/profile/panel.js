// The side panel: the selected function's figures, histogram, callers and callees.

import { $, aside, data, definitions, element, note, part } from "../shared/dom.js";
import { count, counted, duration, estimate } from "../shared/numbers.js";
import { rootOf } from "./boxes.js";
import { before, beforeAndAfter, changeOf, comparisonNote, valueIn, verdictClass, verdictOf } from "./compare.js";
import { edges, lastElement, ofNewRun } from "./data.js";
import { allFigures, columnOf } from "./figures.js";
import { histogram } from "./histogram.js";
import { empty, fileAndLine, inlining, link, linkTo } from "./links.js";
import { listed } from "./listed.js";
import { currentMetric } from "./metrics.js";
import { overview } from "./overview.js";
import { choosing, selected, state } from "./state.js";

// Calls know CPU and wall time. For other metrics the flame graph's stacks are summed, each once.
function neighboursInGraph(f, end, metric) {
  const { tree } = rootOf(metric, false), sums = new Map(), seen = [];
  for (const node of tree.nodes) {
    const pair = { caller: tree.frame[tree.parent[node]], callee: tree.frame[node] }, other = pair[end], above = seen[tree.parent[node]] ?? [];
    const isNeighbour = pair[end === "caller" ? "callee" : "caller"] === f && other && !other.mark && !above.includes(other);
    seen[node] = isNeighbour ? [...above, other] : above;
    for (const neighbour of seen[node]) sums.set(neighbour, (sums.get(neighbour) ?? 0) + tree.own[node]);
  }
  const spell = (value) => (metric.graph.folded > 0 ? "≥" + metric.format(value) : estimate(metric.format(value), !metric.exact));
  return sums.size > 0 && listed(end + "s", [
    { title: metric.total.title, key: ([, value]) => value, cell: ([, value]) => spell(value) },
    { title: "function", class: "name", cell: ([other]) => link(other) },
  ], [...sums], { order: "-" + metric.total.title, page: 8 });
}

function neighboursByCalls(f, end, metric) {
  const rows = edges.filter((e) => e[end === "caller" ? "callee" : "caller"] === f), time = metric.name === "wall" ? "wall" : "total";
  const inlined = (e) => (e.inlined_calls > 0 ? aside(counted(e.inlined_calls, "inlined call")) : e.inlined && aside("inlined call"));
  return rows.length > 0 && listed(end + "s", [
    { title: "calls", key: (e) => e.calls, cell: (e) => estimate(count(e.calls), !e.exact) },
    metric.total && { title: time, key: (e) => e[time + "_ns"], cell: (e) => estimate(duration(e[time + "_ns"])) },
    { title: "function", class: "name", cell: (e) => [link(e[end]), inlined(e)] },
  ], rows, { order: metric.total ? "-" + time : "-calls", page: 8 });
}

function neighbours(f, end) {
  const metric = currentMetric(), list = (["cpu", "wall", "calls", "instructions"].includes(metric.name) ? neighboursByCalls : neighboursInGraph)(f, end, metric);
  return list && part(end + "s" + ofNewRun, list);
}

// changes has time of every kind, whatever the metric, since a function that waits more often runs less.
function changes(f) {
  const metric = currentMetric(), c = columnOf, names = new Map([[c.self, "self CPU"], [c.total, "total CPU"]]);
  const formats = new Map([[c.wall, duration], [c.p50, duration], [c.p99, duration], [c.self, duration], [c.total, duration], [c.calls, count], [metric.self, metric.format], [metric.total, metric.format]]);
  const rows = [...formats].filter(([column]) => column && changeOf(f, column) != null).map(([column, format]) =>
    [names.get(column) ?? column.title, element("span", { class: verdictClass(verdictOf(f, column)) }, beforeAndAfter(before(f, column), valueIn(f, column), format))]);
  return element("div", { id: "since-base" }, part("Since the base", definitions(rows), comparisonNote()));
}

function details(f) {
  const action = (view, text) => state.get("view") !== view && linkTo({ view }, { class: "button", "data-key": view }, text);
  return [
    element("h2", {}, f.name, inlining(f)),
    f.file && note(element("span", { title: f.file }, f.line > 0 ? fileAndLine(f) : lastElement(f.file))),
    f.absent
      ? note(data.filtered ? "It did not run in what the filters keep." : "It was not seen to run in this profile.")
      : element("div", { class: "actions" }, action("source", "Source"), data.timed && action("latency", "Histogram and slowest calls")),
    data.base && [changes(f), element("h3", {}, "In the new run")],
    allFigures(f),
    f.latency?.histogram && state.get("view") !== "latency" && part("Wall time of one call", histogram(f, Math.max($("panel").clientWidth - 48, 280), 56)),
    neighbours(f, "caller"),
    neighbours(f, "callee"),
  ];
}

export function panel() {
  if (!state.has("func")) return overview();
  return [
    linkTo(choosing(null), { id: "close", class: "button", title: "Select nothing", "aria-label": "Select nothing" }, "×"),
    selected() ? details(selected()) : empty(`This page has no function named ${state.get("func")}.`),
  ];
}
