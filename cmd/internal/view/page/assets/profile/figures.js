// A function's figures, marked as the terminal marks them, and the columns that show them.

import { data, definitions } from "../shared/dom.js";
import { bytes, count, counted, duration, estimate, percent } from "../shared/numbers.js";

export const measured = (time, error) => estimate(duration(time), error > time / 100);
const meanTime = (f) => estimate(duration(f.mean_ns), f.total_error_ns > f.total_ns / 100);
const callCount = (f) => estimate(count(f.calls), f.calls_estimated);
const inlinedCount = (f) => estimate(count(f.inlined_calls), f.inlined_calls_error > 0);
const instructionCount = (f, n = f.instructions) => estimate(count(n), f.unplaced_calls > 0);
const percentile = (f, ns) => estimate(duration(ns), f.partly_timed);

// figure makes the column of a field of report -json.
export const figure = (title, field, hint, spell) => ({ title, field, hint, key: (f) => f[field], cell: (f) => spell(f[field], f) });
export const timeFigure = (title, field, errorField, hint) =>
  ({ ...figure(title, field, hint, (ns, f) => measured(ns, f[errorField])), error: (f) => f[errorField] });
const latencyFigure = (title) => ({ ...figure(title, title + "_ns", "wall time of one call", (ns, f) => percentile(f, ns)), ofOneCall: true });
export const shareOf = (column, whole) =>
  ({ title: column.title + "%", hint: "of the whole run", cell: (row) => percent(column.key(row), whole), bar: (row) => column.key(row) / whole });

export const columnOf = {
  calls: figure("calls", "calls", "inlined copies are left out", (_, f) => callCount(f)),
  inlined: figure("inlined", "inlined_calls", "calls that ran as inlined copies", (_, f) => inlinedCount(f)),
  instructions: figure("instructions", "instructions", "that a plain build runs for its own lines", (n, f) => instructionCount(f, n)),
  compiled: figure("compiled", "compiled_instructions", "instructions of its compiled body, whatever was inlined there", (n, f) => instructionCount(f, n)),
  self: timeFigure("self", "self_ns", "self_error_ns", "CPU in its own code"),
  total: timeFigure("total", "total_ns", "total_error_ns", "CPU with callees"),
  mean: figure("mean", "mean_ns", "total CPU for each call", (_, f) => meanTime(f)),
  wall: timeFigure("wall", "wall_ns", "wall_error_ns", "running and waiting, summed over goroutines"),
  running: timeFigure("running", "running_ns", "wall_error_ns"),
  runnable: timeFigure("runnable", "runnable_ns", "wall_error_ns", "waiting for a P or a core"),
  offCPU: timeFigure("no core", "off_cpu_ns", "wall_error_ns", "the part of runnable in which the kernel ran something else"),
  blocked: timeFigure("blocked", "blocked_ns", "blocked_error_ns", "channel, lock, sleep or network"),
  syscall: timeFigure("syscall", "syscall_ns", "wall_error_ns", "in the kernel or in C"),
  gc: timeFigure("GC", "gc_ns", "wall_error_ns"),
  critical: timeFigure("critical", "critical_ns", "critical_error_ns", "time on the run's critical path, with callees"),
  p50: latencyFigure("p50"),
  p99: latencyFigure("p99"),
  max: latencyFigure("max"),
  bytes: figure("bytes", "alloc_bytes", "allocated by its own code", bytes),
  objects: figure("objects", "alloc_objects", "allocated by its own code", count),
  totalBytes: figure("total bytes", "total_alloc_bytes", "allocated, with callees", bytes),
  totalObjects: figure("total objects", "total_alloc_objects", "allocated, with callees", count),
  inUse: figure("in use", "inuse_bytes", "of what its own code allocated", bytes),
  inUseObjects: figure("objects", "inuse_objects", "in use, of what its own code allocated", count),
  totalInUse: figure("total in use", "total_inuse_bytes", "with callees", bytes),
  goroutines: figure("goroutines", "goroutines", "that have it on their stacks", count),
};

// allFigures lists what is known of a function.
export function allFigures(f) {
  const c = columnOf, some = (...columns) => columns.filter((column) => column.key(f) > 0).map((column) => `${column.title}\u00a0${column.cell(f)}`).join(", ");
  const memory = (own, objects, total) =>
    [own > 0 && `~${bytes(own)} in ~${counted(objects, "object")}`, total > own && `~${bytes(total)} with callees`].filter(Boolean).join(", ");
  const withError = (time, error) => `${duration(time)} ± ${duration(error)} (${percent(time, data.program_cpu_ns)})`;
  return definitions([
    f.calls != null && ["calls", callCount(f) + (data.timed && f.timed_calls != null ? `, ${count(f.timed_calls)} timed, ${count(f.open_calls)} open` : "")],
    f.inlined_calls > 0 && ["inlined calls", inlinedCount(f)],
    f.instructions != null && ["instructions", `${instructionCount(f)} for its own lines, ${instructionCount(f, f.compiled_instructions)} in its compiled body`],
    f.self_ns != null && ["self CPU", withError(f.self_ns, f.self_error_ns)],
    f.total_ns != null && ["total CPU", withError(f.total_ns, f.total_error_ns)],
    f.mean_ns != null && ["mean", `${meanTime(f)} of CPU for each call`],
    f.wall_ns > 0 && ["wall", `${c.wall.cell(f)}: ${some(c.running, c.runnable, c.blocked, c.syscall, c.gc)}`],
    f.critical_ns > 0 && ["critical path", c.critical.cell(f)],
    f.max_ns != null && ["one call", some(c.p50, c.p99, c.max)],
    f.total_alloc_bytes > 0 && ["allocated", memory(f.alloc_bytes, f.alloc_objects, f.total_alloc_bytes)],
    f.total_inuse_bytes > 0 && ["in use", memory(f.inuse_bytes, f.inuse_objects, f.total_inuse_bytes)],
    f.goroutines > 0 && ["goroutines", count(f.goroutines)],
  ]);
}
