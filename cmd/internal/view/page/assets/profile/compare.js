// What changed since the base, on a page that was written with -diff_base.

const comparing = (metric) => Boolean(metric.graph.boxes.base) && state.get("compare") !== "off";

// A function that one profile lacks did nothing there.
const valueIn = (row, column) => column.key(row) ?? (row.absent ? 0 : null);

function changeOf(f, column) {
  const before = valueIn(f.base, column), after = valueIn(f, column);
  return before == null || after == null ? null : after - before;
}

const signed = (change, format) => (change > 0 ? "+" : change < 0 ? "−" : "") + format(Math.abs(change));

function relativeChange(before, after) {
  if (before == null || after == null || before === after) return "";
  return before === 0 ? "new" : after === 0 ? "gone" : signed(after - before, (change) => percent(change, before));
}

const beforeAndAfter = (before, after, format) =>
  `${format(before)} → ${format(after)}` + (before === after ? "" : ` (${signed(after - before, format)}, ${relativeChange(before, after)})`);

// isBeyondNoise gives latecc diff's verdict.
const changedSets = new Map(Object.entries(data.base?.changed ?? {}).map(([field, ids]) => [field, new Set(ids.map((id) => functions[id]))]));
const isBeyondNoise = (f, column) => changedSets.get(column.field).has(f);

// changeText leaves a change uncoloured unless it is real.
function changeText(change, error, format, real = Math.abs(change) > error) {
  if (change == null) return unknown;
  const title = error > 0 && `± ${format(error)} from sampling`;
  return element("span", { class: !real ? "faint" : change > 0 ? "worse" : "better", title }, signed(change, format));
}

// changeColumns sort by the size of a change, whatever its sign.
function changeColumns(column, format) {
  const side = (title, row) => ({ title: `${column.title} ${title}`, key: (f) => valueIn(row(f), column), cell: (f) => format(valueIn(row(f), column)) });
  const error = (f) => Math.hypot(column.error?.(f) ?? 0, column.error?.(f.base) ?? 0);
  return [
    side("before", (f) => f.base),
    side("after", (f) => f),
    { title: column.title + " change", key: (f) => (changeOf(f, column) == null ? null : Math.abs(changeOf(f, column))), cell: (f) => changeText(changeOf(f, column), error(f), format, isBeyondNoise(f, column)) },
  ];
}
