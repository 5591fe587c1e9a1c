// What the flame graph and the function table can show. self and total are the columns
// of a function without and with its callees, where there are such; the first is the main one.
// A sparse metric lists the functions that have some of it, whether or not they ran.

import { data } from "../shared/dom.js";
import { bytes, count, duration, estimate, percent } from "../shared/numbers.js";
import { functions } from "./data.js";
import { columnOf, shareOf } from "./figures.js";
import { state } from "./state.js";

const allTimed = functions.every((f) => f.calls == null || (f.timed_calls != null && !f.partly_timed));

export const hasLatencies = !data.filtered || functions.some((f) => f.p50_ns != null);

const metricKinds = {
  cpu: {
    title: "CPU", format: duration, self: columnOf.self, total: columnOf.total,
    columns: (c, whole) => [c.calls, data.blocks && c.instructions, c.self, shareOf(c.self, whole), c.total, shareOf(c.total, whole), hasLatencies && [c.mean, c.p50, c.p99]],
  },
  wall: {
    title: "Wall time", format: duration, total: columnOf.wall,
    about: "Wall time is running and waiting, summed over goroutines.",
    columns: (c) => [c.calls, c.wall, c.running, c.runnable, c.offCPU, c.blocked, c.syscall, c.gc, c.max],
  },
  critical: {
    title: "Critical path", format: duration, total: columnOf.critical, sparse: true,
    about: "This is what the run's wall time depended on, across goroutines. " + data.critical.notes?.[0],
    columns: (c, whole) => [c.calls, c.critical, shareOf(c.critical, whole), c.wall, c.total],
  },
  instructions: {
    title: "Instructions", format: count, self: columnOf.instructions, exact: functions.every((f) => !(f.unplaced_calls > 0)),
    about: "Instructions are counted by compiled function, so the boxes under one are only what was inlined into it.",
    columns: (c, whole) => [c.calls, c.inlined, c.instructions, shareOf(c.instructions, whole), c.compiled, data.timed && c.self],
  },
  calls: {
    title: "Calls", format: count, self: columnOf.calls, exact: !data.timed || allTimed,
    about: data.timed ? "A box is as wide as its calls and those of its callees. Calls whose callers are unknown stand at the top." : "Counts alone do not say who called.",
    columns: (c, whole) => [c.calls, shareOf(c.calls, whole), data.blocks && [c.inlined, c.instructions], data.timed && [c.self, c.total, hasLatencies && c.mean]],
  },
  bytes: {
    title: "Allocated bytes", format: bytes, self: columnOf.bytes, total: columnOf.totalBytes,
    about: "Allocations are estimates from the runtime's heap samples.",
    columns: (c, whole) => [c.calls, c.bytes, shareOf(c.bytes, whole), c.objects, c.totalBytes, c.totalObjects],
  },
  objects: {
    title: "Allocated objects", format: count, self: columnOf.objects, total: columnOf.totalObjects,
    about: "Allocations are estimates from the runtime's heap samples.",
    columns: (c, whole) => [c.calls, c.objects, shareOf(c.objects, whole), c.bytes, c.totalObjects, c.totalBytes],
  },
  inuse: {
    title: "Memory in use", format: bytes, self: columnOf.inUse, total: columnOf.totalInUse, sparse: true,
    about: data.heap.notes?.[0],
    columns: (c, whole) => [c.inUse, shareOf(c.inUse, whole), c.inUseObjects, c.totalInUse, shareOf(c.totalInUse, whole)],
  },
  goroutines: {
    title: "Goroutines", format: count, total: columnOf.goroutines, sparse: true, exact: true,
    about: data.goroutines.notes?.join(" "),
    columns: (c, whole) => [c.goroutines, shareOf(c.goroutines, whole)],
  },
};

export const metrics = data.graphs.map((graph) => ({ ...metricKinds[graph.metric], name: graph.metric, graph, whole: graph.whole }));
const usualMetric = data.base?.leads_with_wait ? metrics.find((m) => m.name === "wall") : metrics[0];
export const currentMetric = () => metrics.find((m) => m.name === state.get("metric")) ?? usualMetric;

// amount spells a value of a metric with its share of the run.
export const amount = (metric, value) => `${estimate(metric.format(value), !metric.exact)} (${percent(value, metric.whole)})`;
