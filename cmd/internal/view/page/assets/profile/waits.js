// The waits, by kind and line, and who ended them.

import { data, element, note } from "../shared/dom.js";
import { count, duration, estimate, percent, unknown } from "../shared/numbers.js";
import { placeOf } from "./data.js";
import { measured } from "./figures.js";
import { lineLink, link, placeLinks, toFlameGraph } from "./links.js";
import { listed, sectionView } from "./listed.js";

// The kind of some waits already says what ended them.
export const namesWaker = (kind, waker) => kind !== "sleep" && !["[poller]", "[gc]"].includes(waker.f.name);
export const wakerVerb = (kind) => (kind === "lock" ? "held by" : "woken by");
const wakerOf = (waker) => ({ ...waker, ...placeOf(waker.at), caller: waker.caller && placeOf(waker.caller) });
export const waits = (data.waits.rows ?? []).map((wait) => ({ ...wait, ...placeOf(wait.at), woken_by: wait.woken_by.map(wakerOf).filter((waker) => namesWaker(wait.kind, waker)) }));

export const waitTime = { title: "wall", key: (wait) => wait.wall_ns, cell: (wait) => measured(wait.wall_ns, wait.error_ns) };
export const waitKind = { title: "kind", class: "text", key: (wait) => wait.kind, cell: (wait) => wait.kind };

export function waitsView() {
  const waker = (wait) => (w) => element("div", {}, element("span", { class: "faint" }, estimate(percent(w.wall_ns, wait.wall_ns), w.error_ns > wait.wall_ns / 100), w.error_ns > wait.wall_ns / 100 && " ±" + percent(w.error_ns, wait.wall_ns), " "),
    w.caller ? [placeLinks(w.caller), element("span", { class: "faint" }, " in "), link(w.f, { lead: false })] : placeLinks(w));
  const where = (wait) => [
    element("div", {}, link(wait.f), wait.line > 0 && [" ", lineLink(wait)], wait.in && element("span", { class: "faint" }, " in " + wait.in)),
    wait.woken_by.length > 0 && element("dl", { class: "wakers" }, element("dt", {}, "↳ " + wakerVerb(wait.kind)), element("dd", {}, wait.woken_by.map(waker(wait)))),
  ];
  return sectionView(data.waits, waits, (wait) => [wait.f, ...wait.woken_by.flatMap((w) => [w.f, w.caller?.f])], (rows) => [
    listed("waits", [
      { title: "count", key: (wait) => wait.count, cell: (wait) => estimate(count(wait.count), wait.error_ns > 0) },
      { title: "±", hint: "half the count's 95% interval", cell: (wait) => count(wait.count_error) },
      { ...waitTime, bar: (wait) => wait.wall_ns / waits[0].wall_ns },
      { title: "mean", key: (wait) => (wait.count ? wait.wall_ns / wait.count : null), cell: (wait) => (wait.count ? estimate(duration(wait.wall_ns / wait.count), wait.error_ns > 0) : unknown) },
      waitKind,
      { title: "where", class: "name", key: (wait) => wait.f.name, cell: where },
    ], rows, { order: "-wall", lead: (wait) => wait.f, tall: true }),
    note("Times are summed over goroutines, idle ones too. ", toFlameGraph("wall", "The flame graph of wall time"), " has their stacks."),
  ]);
}
