// The user's functions, each with the library and runtime code that it calls, as the report leads with.

import { aside, data, element, part } from "../shared/dom.js";
import { bytes, estimate, fixed, percent } from "../shared/numbers.js";
import { table } from "../shared/table.js";
import { changeText, comparing } from "./compare.js";
import { functionNamed, placeOf } from "./data.js";
import { figure } from "./figures.js";
import { link, nameColumn } from "./links.js";
import { currentMetric } from "./metrics.js";
import { searched } from "./search.js";

const heldByOwn = (data.heap.functions ?? []).map((row) => ({ ...row, ...placeOf(row.at) }));

function ownList(id, rows, metric) {
  const largest = (row) => [row.largest === row.function ? "itself" : link(functionNamed.get(row.largest), { lead: false }), aside(`${fixed((100 * row.largest_amount) / row.amount, 0)}%`)];
  return element("div", { id }, table([
    { title: metric.name === "cpu" ? "CPU" : "allocated", cell: (row) => estimate(metric.format(row.amount)) },
    { title: "share", cell: (row) => percent(row.amount, metric.whole), bar: (row) => row.amount / metric.whole },
    { title: "±", cell: (row) => percent(row.error, metric.whole) },
    nameColumn((row) => functionNamed.get(row.function)),
    id === "own" && { title: "largest part", class: "text wrap", cell: largest },
  ].filter(Boolean), rows));
}

export const growthColumn = (rows, field, format, error = () => 0) => rows.some((row) => row[field] != null) && {
  title: "change", hint: data.base ? "since the base" : "during the window, or the later part of the run", key: (row) => row[field],
  cell: (row) => (row[field] == null ? "" : changeText(row[field], error(row), format)),
};

function heldList(id, rows) {
  const growth = growthColumn(rows, "growth_bytes", bytes, (row) => row.growth_error_bytes);
  return element("div", { id }, table([growth, figure("in use", "inuse_bytes", null, bytes), nameColumn((row) => row.f)].filter(Boolean), rows));
}

// yourFunctions is false for a metric that has no such list.
export function yourFunctions(id, most) {
  const metric = currentMetric(), all = { cpu: data.own.cpu_ns, bytes: data.own.alloc_bytes, inuse: heldByOwn.filter((row) => row.inuse_bytes > 0) }[metric.name] ?? [];
  const rows = searched(all, (row) => row.f ?? functionNamed.get(row.function)).slice(0, most);
  return rows.length > 0 && !comparing(metric) &&
    part("Your functions, with the libraries that they call", metric.name === "inuse" ? heldList(id, rows) : ownList(id, rows, metric));
}
