// What the processes held at one moment: memory in use, and goroutines.

import { code, data, element, note, warning } from "../shared/dom.js";
import { bytes, count, duration, sum } from "../shared/numbers.js";
import { placeOf } from "./data.js";
import { figure } from "./figures.js";
import { placeLinks, toFlameGraph } from "./links.js";
import { listed, sectionView } from "./listed.js";
import { growthColumn } from "./own.js";
import { isServed, load } from "./server.js";

export const heapLines = (data.heap.rows ?? []).map((row) => ({ ...row, ...placeOf(row.at) }));
const goroutineGroups = (data.goroutines.rows ?? []).map((g) => ({ ...g, frames: g.frames.map(placeOf), creator: g.created_at && placeOf(g.created_at) }));

function collectControl() {
  if (!isServed || !data.running || data.is_range) return data.heap.stale && warning("No garbage collection finished in between, so no change can show. ", code("-gc"), " has the process run one.");
  return data.heap.stale
    ? warning("No garbage collection finished in the window, so no change can show. Record again, with \"collect garbage\".")
    : !data.is_window && element("p", {}, element("button", { id: "collect", type: "button", click: () => load({ gc: 1 }) }, "Collect garbage now"));
}

export const heapView = () => [collectControl(), heapTable()];

// The lines come in the report's order: by what has surely grown, and then by size.
function heapTable() {
  return sectionView(data.heap, heapLines, (row) => row.f, (rows) => {
    const growth = growthColumn(rows, "growth_bytes", bytes, (row) => row.growth_error_bytes), whole = sum(heapLines.map((row) => row.inuse_bytes));
    return [
      listed("heap", [
        growth,
        { ...figure("in use", "inuse_bytes", "as of the last garbage collection", bytes), bar: (row) => row.inuse_bytes / whole },
        figure("±", "error_bytes", "half the 95% interval", bytes),
        figure("objects", "inuse_objects", null, count),
        figure("recent", "recent_bytes", "allocated since that collection, and perhaps garbage", bytes),
        { title: "allocated by", class: "name wrap", key: (row) => row.f.name, cell: (row) => [placeLinks(row, { lead: true }), row.in && element("span", { class: "faint" }, " in " + row.in)] },
      ], rows, { lead: (row) => row.f }),
      note("Memory goes to your code that allocated it or had a library do so, by the runtime's heap samples. ", toFlameGraph("inuse", "The flame graph of memory in use"), " has the callers."),
    ];
  });
}

export function goroutinesView() {
  const stack = (g) => [
    g.frames.map((at, i) => element("div", { class: i > 0 && "caller" }, placeLinks(at, { lead: i === 0 }))),
    g.more_frames > 0 && element("div", { class: "caller faint" }, `… and ${g.more_frames} more`),
    g.creator && element("div", { class: "caller" }, element("span", { class: "faint" }, "created by "), placeLinks(g.creator)),
  ];
  return sectionView(data.goroutines, goroutineGroups, (g) => [...g.frames, g.creator].map((at) => at?.f), (rows) => {
    const growth = growthColumn(rows, "growth", count);
    return [
      listed("goroutines", [
        growth,
        figure("count", "count", null, count),
        figure("oldest", "oldest_ns", "the time since it first ran", duration),
        figure("waited", "longest_wait_ns", "the longest of their present waits", duration),
        { title: "state", class: "text", key: (g) => g.state, cell: (g) => g.state },
        { title: "stack", class: "name", cell: stack },
      ], rows, { page: 50, tall: true, lead: (g) => g.frames[0]?.f }),
      note(toFlameGraph("goroutines", "The flame graph of goroutines"), " has their whole stacks."),
    ];
  });
}
