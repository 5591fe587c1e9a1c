// The table of functions.

function tableRows(metric) {
  const has = (row) => (metric.sparse ? metric.total.key(row) > 0 : !row.absent), compared = comparing(metric);
  return searched(functions.filter((f) => has(f) || (compared && has(f.base))), (f) => f);
}

function functionsView() {
  const metric = currentMetric(), rows = tableRows(metric), main = [metric.self, metric.total].filter(Boolean);
  if (rows.length === 0) return matching() ? noMatch() : empty("No function has any of this.");
  const compared = comparing(metric);
  const columns = compared ? main.map((c) => changeColumns(c, metric.format)) : metric.columns(columnOf, metric.whole);
  return [
    listed("functions", [...columns.flat(), nameColumn((f) => f)], rows, { order: `-${main[0].title}${compared ? " change" : ""}`, lead: (f) => f }),
    compared && note("A grey change is within the samples' error. Two runs also differ by chance: ", code("latecc diff"), " judges that from repeats."),
    !compared && note("~ marks an estimate, and - an unknown value. Calls leave out inlined copies."),
    data.filtered && note("Means and percentiles are kept by function, so a filter on stacks or labels hides them."),
  ];
}
