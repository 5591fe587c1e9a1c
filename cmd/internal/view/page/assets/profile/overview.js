// Where to look first. The side panel shows this until a function is selected.

// shortList has the first few rows by a column, of those that have something in it.
const shortList = (id, columns, rows, most) =>
  element("div", { id }, table(columns, sorted(columns, rows.filter((row) => columns[0].key(row) > 0), "-" + columns[0].title).slice(0, most)));

function heaviestList(most) {
  const metric = currentMetric(), main = metric.self ?? metric.total, rows = tableRows(metric), name = nameColumn((f) => f);
  if (comparing(metric)) return part(`${metric.title}: largest changes`, shortList("heaviest", [changeColumns(main, metric.format).at(-1), name], rows, most));
  return part(`${metric.title}: heaviest`, shortList("heaviest", [main, shareOf(main, metric.whole), name], rows, most));
}

function overview() {
  // The program's own code goes first, as a library's calls are mostly slow because of it, or idle.
  const preferOwn = (rows, of) => (rows.some((row) => of(row).origin === 0) ? rows.filter((row) => of(row).origin === 0) : rows);
  const slow = preferOwn(searched(timedFunctions, (f) => f).filter(hasTail), (f) => f);
  const waiting = preferOwn(searched(waits, (wait) => wait.f), (wait) => wait.f);
  const all = (view, text) => element("p", {}, linkTo({ view }, {}, text));
  return [
    heaviestList(8), all("functions", "All functions"),
    slow.length > 0 && part("Slow calls", shortList("slow", [columnOf.p99, columnOf.p50, nameColumn((f) => f, { view: "latency" })], slow, 5), all("latency", "All histograms and slowest calls")),
    waiting.length > 0 && part("Waits", shortList("waiting", [waitTime, waitKind, nameColumn((wait) => wait.f)], waiting, 5), all("waits", "All waits")),
  ];
}
