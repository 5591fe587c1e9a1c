// What a search adds up to.

import { data } from "../shared/dom.js";
import { counted, extent, sum } from "../shared/numbers.js";
import { rootOf } from "./boxes.js";
import { isFolded } from "./colours.js";
import { before, beforeAndAfter, comparing } from "./compare.js";
import { marks } from "./data.js";
import { tableRows } from "./functions.js";
import { amount, currentMetric } from "./metrics.js";
import { matching } from "./search.js";

// matchedIn sums a box's stacks that have a match, each once. That is
// a lower bound if others are folded, since they may hide one.
function matchedIn(box, found) {
  const has = box.tree.having((frame) => found.has(frame)), folded = box.tree.having(isFolded);
  return {
    value: box.tree.sum(box.stacks.filter((node) => has[node])),
    base: box.tree.sum(box.stacks.filter((node) => has[node]), box.tree.base),
    partial: box.stacks.some((node) => !has[node] && folded[node] && box.tree.own[node] > 0),
  };
}

// matchedInAll takes what it can from the table's figures, which no folding touches.
function matchedInAll(metric, found, rows, self) {
  const { value, base, partial } = matchedIn(rootOf(metric, false), found);
  if (!partial || comparing(metric)) return { value, base, partial };
  const totals = rows.map((f) => metric.total?.key(f) ?? 0);
  if (metric.total && found.size === 1 && rows.length === 1) return { value: totals[0] };
  return { value: extent([value, self ?? 0, ...totals])[1], partial };
}

export function matchSummary(zoomed) {
  const found = matching(), metric = currentMetric();
  if (!found) return "";
  const rows = tableRows(metric), inGraph = new Set(rootOf(metric, false).tree.frame), matchedMarks = marks.filter((mark) => found.has(mark) && inGraph.has(mark));
  const among = data.lacks_functions ? ", of those that the page has" : "";
  if (rows.length + matchedMarks.length === 0) return "No function matches" + among;
  const spell = ({ value, base, partial }) => (partial ? "at least " : "") + (comparing(metric) ? beforeAndAfter(base, value, metric.format) : amount(metric, value));
  const self = metric.self && rows.length > 0 && { value: sum(rows.map((f) => metric.self.key(f) ?? 0)), base: comparing(metric) && sum(rows.map((f) => before(f, metric.self) ?? 0)) };
  const what = [rows.length > 0 && counted(rows.length, "function") + among, ...matchedMarks.map((mark) => mark.name)].filter(Boolean).join(", ");
  return `${what}: ` + [
    self && `self ${spell(self)}`,
    (rows.length > 0 ? "with callees " : "") + spell(matchedInAll(metric, found, rows, self?.value)),
    zoomed?.above && `in the zoomed box ${spell(matchedIn(zoomed, found))}`,
  ].filter(Boolean).join(", ");
}
