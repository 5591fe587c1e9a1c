// Latency by the values of a label, as report -by has it. The key "process" compares replicas.

import { code, data, element, note, part } from "../shared/dom.js";
import { count, duration, estimate } from "../shared/numbers.js";
import { functions } from "./data.js";
import { figure, measured, timeFigure } from "./figures.js";
import { groupTable } from "./groups.js";
import { empty, linkTo, nameColumn, sentence } from "./links.js";
import { listed, sectionView } from "./listed.js";
import { state } from "./state.js";

export const labelKeys = (data.by_label.rows ?? []).map(({ key, rows }) => ({ key, groups: rows.map((g) => ({ ...g, f: functions[g.function] })) }));

function byLabelTable(id, key, groups, withFunction) {
  const latency = (title) => figure(title, title + "_ns", "wall time of one call", (ns, g) => estimate(duration(ns), !g.exact));
  const wait = (title, field, time = (g) => g[field]) => ({ title, key: time, cell: (g) => measured(time(g), Math.min(g.wall_error_ns, time(g))) });
  return listed(id, [
    figure("calls", "calls", "that had the value, and returned", (n, g) => estimate(count(n), !g.exact)),
    latency("p50"), latency("p99"), latency("max"),
    timeFigure("CPU", "total_ns", "total_error_ns", "with callees"),
    wait("blocked", "", (g) => g.blocked_ns + g.syscall_ns), wait("runnable", "runnable_ns"),
    { title: key, class: withFunction ? "text wrap value" : "name wrap", key: (g) => g.value, cell: (g) => g.value },
    withFunction && nameColumn((g) => g.f),
  ], groups, { page: 50, lead: withFunction ? (g) => g.f : undefined });
}

// labelsOf shows one function by each key that parts its calls.
export const labelsOf = (f) => labelKeys.map(({ key, groups }, i) => {
  const own = groups.filter((g) => g.f === f);
  return own.length > 1 && part(`By ${key}`, byLabelTable("by-" + i, key, own, false));
});

export function labelsView() {
  if (data.by_label.unknown) return empty(sentence(data.by_label.unknown));
  const chosen = labelKeys.find(({ key }) => key === state.get("by")) ?? labelKeys[0];
  const choice = ({ key }) => linkTo({ by: key }, { class: "button", "data-key": "by " + key, "aria-current": key === chosen.key && "true" }, key);
  return [
    labelKeys.length > 1 && element("div", { class: "actions" }, labelKeys.map(choice)),
    chosen && sectionView(data.by_label, chosen.groups, (g) => g.f, (groups) => [
      byLabelTable("by-label", chosen.key, groups, true),
      note("Handlers come first. ", code("latecc export -tagfocus=KEY=VALUE"), " makes a page of one label."),
    ]),
    part("All time by label", groupTable("labels", data.labels, (g) => g.name)),
  ];
}
