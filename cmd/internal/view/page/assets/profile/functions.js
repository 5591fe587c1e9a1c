// The table of functions.

import { element, note } from "../shared/dom.js";
import { changeColumns, comparing, comparisonNote } from "./compare.js";
import { functions } from "./data.js";
import { columnOf } from "./figures.js";
import { empty, nameColumn } from "./links.js";
import { listed } from "./listed.js";
import { currentMetric, hasLatencies } from "./metrics.js";
import { yourFunctions } from "./own.js";
import { matching, noMatch, searched } from "./search.js";

export function tableRows(metric) {
  const has = (row) => (metric.sparse ? metric.total.key(row) > 0 : !row.absent), compared = comparing(metric);
  return searched(functions.filter((f) => has(f) || (compared && has(f.base))), (f) => f);
}

export function functionsView() {
  const metric = currentMetric(), rows = tableRows(metric), main = [metric.self, metric.total].filter(Boolean);
  if (rows.length === 0) return matching() ? noMatch() : empty("No function has any of this.");
  const compared = comparing(metric);
  const columns = compared ? main.map((c) => changeColumns(c, metric.format)) : metric.columns(columnOf, metric.whole);
  const own = !matching() && yourFunctions("own", 5);
  return [
    own && [own, element("h3", {}, "All functions")],
    listed("functions", [...columns.flat(), nameColumn((f) => f)], rows, { order: `-${main[0].title}${compared ? " change" : ""}`, lead: (f) => f }),
    compared ? comparisonNote() : note("~ marks an estimate, and - an unknown value. Calls leave out inlined copies."),
    !hasLatencies && note("Means and percentiles are kept by function and label, so a filter on stacks hides them."),
  ];
}
