// Sums by package, or by label.

import { data } from "../shared/dom.js";
import { bytes, count, duration, estimate } from "../shared/numbers.js";
import { shareOf } from "./figures.js";
import { linkTo } from "./links.js";
import { listed } from "./listed.js";
import { escapeRegExp } from "./search.js";

export function groupTable(id, groups, name) {
  const column = (title, field, spell) => groups.some((g) => g[field] != null) && { title, key: (g) => g[field], cell: (g) => spell(g[field], g) };
  const sampled = (ns) => estimate(duration(ns)), self = column("self", "self_ns", sampled), total = column("total", "total_ns", sampled);
  return listed(id, [
    column("calls", "calls", (n, g) => estimate(count(n), !g.exact)),
    self, self && shareOf(self, data.program_cpu_ns), total, total && shareOf(total, data.program_cpu_ns),
    column("wall", "wall_ns", sampled), data.timed && column("allocated", "alloc_bytes", bytes),
    { title: id.slice(0, -1), class: "name wrap", key: (g) => g.name, cell: name },
  ], groups, { page: 40 });
}

export function packagesView() {
  const packageLink = ({ name }) => (name.startsWith("[") ? name : linkTo({ view: "functions", search: `^${escapeRegExp(name).replace(/\\\.(?=[^/]*$)/g, "%2e")}\\.` }, { class: "lead" }, name));
  return groupTable("packages", data.packages, packageLink);
}
