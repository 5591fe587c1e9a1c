// The profile by pprof label and by package.

function groupTable(id, groups, name) {
  const column = (title, field, spell) => groups.some((g) => g[field] != null) && { title, key: (g) => g[field], cell: (g) => spell(g[field], g) };
  const sampled = (ns) => estimate(duration(ns)), self = column("self", "self_ns", sampled), total = column("total", "total_ns", sampled);
  return listed(id, [
    column("calls", "calls", (n, g) => estimate(count(n), !g.exact)),
    self, self && shareOf(self, data.program_cpu_ns), total, total && shareOf(total, data.program_cpu_ns),
    column("wall", "wall_ns", sampled), data.timed && column("allocated", "alloc_bytes", bytes),
    { title: id.slice(0, -1), class: "name", key: (g) => g.name, cell: name },
  ], groups, { page: 40 });
}

function groupsView() {
  const hasLabels = data.labels.some((g) => g.name.includes("="));
  const packageLink = ({ name }) => (name.startsWith("[") ? name : linkTo({ view: "functions", search: `^${escapeRegExp(name).replace(/\\\.(?=[^/]*$)/g, "%2e")}\\.` }, { class: "lead" }, name));
  return [
    hasLabels && [element("h2", {}, "Labels"), groupTable("labels", data.labels, (g) => g.name), note(code("latecc export -tagfocus=KEY=VALUE"), " makes a page of one label.")],
    element("h2", {}, "Packages"),
    groupTable("packages", data.packages, packageLink),
  ];
}
