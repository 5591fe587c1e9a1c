// The critical path: what the wall time of the run, or of one slow call, depended on.

import { data, element, note, part, warning } from "../shared/dom.js";
import { counted, duration, percent, unknown } from "../shared/numbers.js";
import { table } from "../shared/table.js";
import { placeOf } from "./data.js";
import { figure, shareOf, timeFigure } from "./figures.js";
import { linkTo, placeLinks, toFlameGraph } from "./links.js";
import { listed, sectionView } from "./listed.js";
import { waitKind } from "./waits.js";

const pathRows = (critical) => (critical.rows ?? []).map((row) => ({ ...row, ...placeOf(row.at) }));
const coveredTime = (path) => path.wall_ns - path.uncovered_ns;

function pathFacts(path) {
  const part = (ns) => `${duration(ns)} of ${duration(path.wall_ns)} (${percent(ns, path.wall_ns)})`;
  const kinds = Object.entries(path.kinds).sort(([, a], [, b]) => b - a).map(([kind, ns]) => `${kind} ${duration(ns)}`).join(", ");
  return [
    `Known: ${part(path.known_ns)}, in ${counted(path.goroutines, "goroutine")}${kinds && ": " + kinds}.`,
    path.unknown_ns > path.wall_ns / 1000 && `Not known: ${part(path.unknown_ns)}: ${path.gaps}.`,
  ].filter(Boolean);
}

function pathColumns(path, options) {
  const wall = timeFigure("wall", "wall_ns", "error_ns", "time on the path, with callees");
  return [
    wall,
    { ...shareOf(wall, coveredTime(path)), hint: "of what the timeline covers" },
    figure("±", "error_ns", "half the 95% interval", duration),
    figure("self", "self_ns", "in its own code, and in the runtime, sync and time", duration),
    { ...waitKind, title: "mostly" },
    { title: "function", class: "name", key: (row) => row.f.name, cell: (row) => placeLinks(row, options) },
  ];
}

export function criticalView() {
  const { path, notes, unknown: missing } = data.critical;
  const process = data.processes?.length > 1 && `This is the path of process ${path.pid}, which ran longest.`;
  return sectionView({ unknown: missing, notes: missing ? [] : [process, ...pathFacts(path), ...notes].filter(Boolean) }, pathRows(data.critical), (row) => row.f, (rows) => [
    path.note && warning(`No goroutine ended the process, so the path ends in goroutine ${path.goroutine}. For a service, see the path of one of `, linkTo({ view: "latency" }, {}, "the slow calls"), "."),
    listed("critical", pathColumns(path, { lead: true }), rows, { order: "-wall", lead: (row) => row.f }),
    note("The path goes back from the end of the run, from each goroutine to the one that woke it. ", path.unlisted, " ",
      toFlameGraph("critical", "The flame graph of the critical path"), " has the stacks."),
  ]);
}

// callPath shows a slow call's path: its longest steps in order, and its functions.
export function callPath(critical) {
  const steps = table([
    { title: "from", cell: (step) => duration(step.start_ns) },
    { title: "for", cell: (step) => duration(step.wall_ns), bar: (step) => step.wall_ns / critical.path.wall_ns },
    { title: "goroutine", cell: (step) => (step.goroutine ? String(step.goroutine) : unknown) },
    waitKind,
    { title: "longest steps", class: "name", cell: (step) => step.at && placeLinks(placeOf(step.at)) },
  ], critical.steps);
  return part("Its critical path",
    element("p", { id: "path-facts" }, [...pathFacts(critical.path), critical.path.note].filter(Boolean).join(" ")),
    critical.steps.length > 0 && element("div", { id: "steps" }, steps),
    critical.rows.length > 0 && element("div", { id: "call-path" }, table(pathColumns(critical.path), pathRows(critical))));
}
