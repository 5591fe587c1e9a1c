// Where to look first. The side panel shows this until a function is selected.

import { element, part } from "../shared/dom.js";
import { changeColumns, comparing } from "./compare.js";
import { ofNewRun } from "./data.js";
import { columnOf, shareOf } from "./figures.js";
import { tableRows } from "./functions.js";
import { hasTail, timedFunctions } from "./latency.js";
import { linkTo, nameColumn } from "./links.js";
import { shortList } from "./listed.js";
import { currentMetric } from "./metrics.js";
import { yourFunctions } from "./own.js";
import { searched } from "./search.js";
import { state } from "./state.js";
import { waitKind, waitTime, waits } from "./waits.js";

export function heaviestList(most) {
  const metric = currentMetric(), main = metric.self ?? metric.total, rows = tableRows(metric), name = nameColumn((f) => f);
  if (comparing(metric)) return part(`${metric.title}: largest changes`, shortList("heaviest", [changeColumns(main, metric.format).at(-1), name], rows, most));
  return part(`${metric.title}: heaviest`, shortList("heaviest", [main, shareOf(main, metric.whole), name], rows, most));
}

export function overview() {
  // The program's own code goes first, as a library's calls are mostly slow because of it, or idle.
  const preferOwn = (rows, of) => (rows.some((row) => of(row).origin === 0) ? rows.filter((row) => of(row).origin === 0) : rows);
  const slow = preferOwn(searched(timedFunctions, (f) => f).filter(hasTail), (f) => f);
  const waiting = preferOwn(searched(waits, (wait) => wait.f), (wait) => wait.f);
  const all = (view, text) => element("p", {}, linkTo({ view }, {}, text));
  return [
    state.get("view") !== "functions" && yourFunctions("own-first", 5),
    heaviestList(8), all("functions", "All functions"),
    slow.length > 0 && part("Slow calls" + ofNewRun, shortList("slow", [columnOf.p99, columnOf.p50, nameColumn((f) => f, { view: "latency" })], slow, 5), all("latency", "All histograms and slowest calls")),
    waiting.length > 0 && part("Waits" + ofNewRun, shortList("waiting", [waitTime, waitKind, nameColumn((wait) => wait.f)], waiting, 5), all("waits", "All waits")),
  ];
}
