// What changed since the base, on a page that was written with -diff_base.

import { code, data, element, note } from "../shared/dom.js";
import { fixed, percent, unknown } from "../shared/numbers.js";
import { state } from "./state.js";

export const comparing = (metric) => Boolean(metric.graph.boxes.base) && state.get("compare") !== "off";

// A service's work is compared for the same number of requests. What is held at one moment, or is of one call, needs no scale.
export const baseScale = (column) => (/inuse|goroutines|critical|p50|p99/.test(column.field) ? 1 : data.base.scale);

// A function that one profile lacks did nothing there.
export const valueIn = (row, column) => column.key(row) ?? (row.absent && !column.ofOneCall ? 0 : null);
export const before = (f, column) => (valueIn(f.base, column) == null ? null : valueIn(f.base, column) * baseScale(column));
export const changeOf = (f, column) => (before(f, column) == null || valueIn(f, column) == null ? null : valueIn(f, column) - before(f, column));

// verdictOf is latecc diff's: 1 or -1 for a change beyond noise, and else 0.
export const verdictOf = (f, column) => data.base.verdicts[column?.field]?.[f.id] ?? 0;
export const verdictClass = (verdict) => (verdict > 0 ? "worse" : verdict < 0 ? "better" : "faint");

const signed = (change, format) => (change > 0 ? "+" : change < 0 ? "−" : "") + format(Math.abs(change));

function relativeChange(from, to) {
  return from === 0 ? "new" : to === 0 ? "gone" : to >= 3 * from ? `×${fixed(to / from, 1)}` : signed(to - from, (change) => percent(change, from));
}

export const beforeAndAfter = (from, to, format) => `${format(from)} → ${format(to)}` + (from === to ? "" : ` (${signed(to - from, format)}, ${relativeChange(from, to)})`);

// changeText leaves a change uncoloured unless it is real.
export function changeText(change, error, format, verdict = Math.abs(change) > error ? change : 0) {
  if (change == null) return unknown;
  return element("span", { class: verdictClass(verdict), title: error > 0 && `± ${format(error)} from sampling` }, signed(change, format));
}

// changeColumns sort by the size of a change, whatever its sign, and put noise last.
export function changeColumns(column, format) {
  const side = (title, value) => ({ title: `${column.title} ${title}`, key: value, cell: (f) => format(value(f)) });
  const error = (f) => Math.hypot(column.error?.(f) ?? 0, (column.error?.(f.base) ?? 0) * baseScale(column));
  const rank = (f) => (verdictOf(f, column) ? 1 + Math.abs(changeOf(f, column)) : 1 - 1 / (1 + Math.abs(changeOf(f, column))));
  return [
    side("before", (f) => before(f, column)),
    side("after", (f) => valueIn(f, column)),
    { title: column.title + " change", key: (f) => (changeOf(f, column) == null ? null : rank(f)), cell: (f) => changeText(changeOf(f, column), error(f), format, verdictOf(f, column)) },
  ];
}

export const comparisonNote = () =>
  note("Grey is within noise, by the rule of ", code("latecc diff"), ".", data.base.is_service && ` The base's work is multiplied by ${data.base.scale.toFixed(2)}, to be that of as many requests.`);
