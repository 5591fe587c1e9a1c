// What the processes held at one moment: memory in use, and goroutines.

const heapLines = (data.heap.rows ?? []).map((row) => ({ ...row, ...placeOf(row.at) }));
const goroutineGroups = (data.goroutines.rows ?? []).map((g) => ({ ...g, frames: g.frames.map(placeOf), creator: g.created_at && placeOf(g.created_at) }));

const growthColumn = (rows, field, format, error = () => 0) => rows.some((row) => row[field] != null) && {
  title: "change", hint: data.base ? "since the base" : "during the window, or the later part of the run", key: (row) => row[field],
  cell: (row) => (row[field] == null ? "" : changeText(row[field], error(row), format)),
};

function heapView() {
  return sectionView(data.heap, heapLines, (row) => row.f, (rows) => {
    const growth = growthColumn(rows, "growth_bytes", bytes, (row) => row.growth_error_bytes), whole = sum(heapLines.map((row) => row.inuse_bytes));
    return [
      listed("heap", [
        growth,
        { ...figure("in use", "inuse_bytes", "as of the last garbage collection", bytes), bar: (row) => row.inuse_bytes / whole },
        figure("±", "error_bytes", "half the 95% interval", bytes),
        figure("objects", "inuse_objects", null, count),
        figure("recent", "recent_bytes", "allocated since that collection, and perhaps garbage", bytes),
        { title: "allocated by", class: "name", key: (row) => row.f.name, cell: (row) => placeLinks(row, { lead: true }) },
      ], rows, { order: growth ? "-change" : "-in use", lead: (row) => row.f }),
      note("These are estimates from the runtime's heap samples. ", toFlameGraph("inuse", "The flame graph of memory in use"), " has the callers."),
    ];
  });
}

function goroutinesView() {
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
      ], rows, { order: growth ? "-change" : "-count", page: 50, tall: true }),
      note(toFlameGraph("goroutines", "The flame graph of goroutines"), " has their whole stacks."),
    ];
  });
}
