// What the compiler could not do for the code that ran, as report -explain has it.

import { data, element, note } from "../shared/dom.js";
import { count, duration, estimate } from "../shared/numbers.js";
import { placeOf } from "./data.js";
import { figure } from "./figures.js";
import { placeLinks, sentence } from "./links.js";
import { listed, sectionView } from "./listed.js";
import { isServed, load } from "./server.js";

export const remarks = (data.remarks.rows ?? []).map((row) => ({ ...row, ...placeOf(row.at) }));

export const askCompiler = () => isServed && data.can_compile &&
  element("p", {}, element("button", { id: "explain", type: "button", click: () => load({ explain: 1 }) }, "Ask the compiler"), " for its reasons and the instructions. That compiles the source, where the server runs.");

export const remarksView = () => [
  askCompiler(),
  sectionView({ ...data.remarks, notes: data.remarks.notes?.map(sentence) }, remarks, (row) => row.f, (rows) => listed("remarks", [
    { ...figure("cost", "cost_ns", "CPU, with the collector's share", (ns) => estimate(duration(ns))), bar: (row) => row.cost_ns / data.program_cpu_ns },
    figure("±", "error_ns", "half the 95% interval", duration),
    figure("count", "count", "how often it ran", (n, row) => estimate(count(n), !row.exact)),
    { title: "kind", class: "text", key: (row) => row.kind, cell: (row) => row.kind },
    { title: "where and why", class: "name wrap", cell: (row) => [element("div", {}, placeLinks(row, { lead: true })), element("div", {}, row.reason), note(row.remedy)] },
  ], rows, { lead: (row) => row.f, tall: true })),
];
