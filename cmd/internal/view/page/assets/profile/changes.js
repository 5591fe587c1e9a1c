// What latecc diff leads with, and its tables of causes and latencies.

import { data, element, note, part } from "../shared/dom.js";
import { verdictClass } from "./compare.js";
import { placeOf } from "./data.js";
import { lineLink, linkTo } from "./links.js";
import { listed } from "./listed.js";
import { choosing } from "./state.js";

function changeTable(id, title, rows) {
  const cell = (heading, i) => ({ title: heading, cell: (row) => row.cells[i] });
  const subject = (row) => {
    const at = placeOf(row.at);
    return at.f.name.startsWith("[") ? row.cells[3] : [linkTo(choosing(at.f), { class: "lead" }, row.cells[3]), at.line > 0 && [" ", lineLink(at)]];
  };
  return rows.length > 0 && listed(id, [
    cell("before", 0), cell("after", 1), { title: "change", cell: (row) => element("span", { class: verdictClass(row.verdict) }, row.cells[2]) },
    { title, class: "name wrap", cell: subject },
  ], rows, { page: 20 });
}

export const changesView = () => [
  element("h2", {}, data.base.lead || "The tables of functions have the changes."),
  changeTable("causes", "CPU and waits, by your nearest function" + (data.base.is_service ? ", for each request" : ""), data.base.causes),
  data.base.latencies.length > 0 && part("Latency", changeTable("latencies", "latency of one call", data.base.latencies)),
  note("These are the changes beyond noise. ", linkTo({ view: "functions" }, {}, "Functions"), " and ", linkTo({ view: null }, {}, "the flame graph"), " compare everything else."),
];
