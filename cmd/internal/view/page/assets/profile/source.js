// The source of the selected function, with what each line cost, the remarks on it, and its instructions.

import { aside, code, data, element, note, warning } from "../shared/dom.js";
import { bytes, count, duration, estimate, extent, sum, unknown } from "../shared/numbers.js";
import { table } from "../shared/table.js";
import { functions, lastElement, placeOf, rowsOf } from "./data.js";
import { empty, fileAndLine, sentence } from "./links.js";
import { currentMetric } from "./metrics.js";
import { heaviestList } from "./overview.js";
import { askCompiler, remarks } from "./remarks.js";
import { heapLines } from "./resources.js";
import { go, selected, state } from "./state.js";

const instructionsOf = Map.groupBy(rowsOf(data.instructions).map((row) => ({ ...row, ...placeOf(row.at) })), (row) => row.f);

// linesOf adds what other views know to a function's lines.
function linesOf(f) {
  const at = (l, rows) => rows.filter((row) => row.f === f && row.line === l.line && lastElement(row.file) === lastElement(l.file ?? f.file));
  const held = heapLines.filter((row) => row.f === f);
  return f.listing.lines.map((l) => ({
    ...l, inUse: sum(at(l, held).map((row) => row.inuse_bytes)) || null, inUse_error: Math.hypot(...at(l, held).map((row) => row.error_bytes)) || null,
    remarks: at(l, remarks), code: at(l, instructionsOf.get(f) ?? []),
  }));
}

// lineField is the figure of a line that is nearest to the metric.
const lineField = () => ({ cpu: "total", wall: "wall", critical: "wall", goroutines: "wall", bytes: "bytes", objects: "bytes", inuse: "inUse" })[currentMetric().name] ?? currentMetric().name;

function sourceText(l) {
  const beside = (text) => element("div", { class: "faint" }, l.text?.match(/^\s*/)[0], "  ↳ ", text);
  if (l.instruction) return element("span", { class: "faint" }, `    +${l.instruction.offset} ${l.instruction.text}`, l.within && aside("in " + l.within.short));
  if (l.line === 0) return aside("at no known line");
  return [l.text, l.note && beside(l.note), l.remarks?.map((r) => beside([element("b", {}, `${r.kind}, ~${duration(r.cost_ns)}`), `: ${r.reason} ${r.remedy}`]))];
}

function sourceColumns(lines) {
  const barred = lineField(), top = extent([1, ...lines.map((l) => l[barred] ?? 0)])[1];
  const cost = (title, field, hint, spell) => lines.some((l) => l[field] != null) &&
    { title, hint, cell: (l) => (l[field] == null ? "" : spell(l[field], l)), bar: field === barred && ((l) => l[field] / top) };
  // Every estimate is marked, and the one with the bars has its error beside it.
  const sampled = (title, field, hint, format) => [
    cost(title, field, hint, (n, l) => estimate(format(n), l[field + "_error"] > n / 100)),
    field === barred && cost("±", field + "_error", "half the 95% interval", (n) => format(n)),
  ];
  const blockCount = (n, l) => estimate(count(n), l.count_error > 0);
  return [
    cost("count", "count", "how often the line ran", blockCount),
    cost("instructions", "instructions", "that the compiler made of the line", blockCount),
    cost("calls", "calls", data.blocks ? "made from this line, and not inlined" : "made from this line to probed functions", (n, l) => estimate(count(n), !l.exact)),
    barred === "calls" && cost("±", "calls_error", "half the 95% interval", (n) => count(n)),
    ...sampled("self", "self", "CPU in the line's own code", duration),
    ...sampled("total", "total", "CPU with callees", duration),
    ...sampled("wall", "wall", "running and waiting, with callees", duration),
    ...sampled("allocated", "bytes", "with callees", bytes),
    ...sampled("in use", "inUse", "of what the line allocated, or had a library allocate", bytes),
    { title: "line", class: "faint", cell: (l) => (l.instruction ? "" : l.line === 0 ? unknown : l.file ? fileAndLine(l) : String(l.line ?? "…")) },
    { title: "source", class: "code", cell: sourceText },
  ].filter(Boolean);
}

// lineClass marks the line that was asked for, the hottest, and those with a fifth of the function's part of the metric.
function lineClass(lines) {
  const field = lineField(), whole = sum(lines.map((l) => l[field] ?? 0)), asked = Number(state.get("line") ?? Number.NaN);
  // Line 0 has what no sample placed, which is nowhere to scroll to.
  const values = lines.map((l) => (l.line && l[field]) || 0), most = extent([0, ...values])[1];
  const hottest = most > 0 && lines[values.indexOf(most)];
  return (l) => (l.line === asked ? "selected" : l === hottest ? "hot hottest" : l[field] > whole / 5 && !l.instruction && "hot");
}

function instructionsControl(f) {
  if (!instructionsOf.has(f)) return askCompiler();
  const change = ({ target }) => go({ code: target.checked && "1" });
  return element("p", {}, element("label", {}, element("input", { id: "code", type: "checkbox", "data-key": "code", checked: state.has("code") && "", change }), "Instructions of the plain build"));
}

export function sourceView() {
  const f = selected();
  if (!f) return [empty("Select a function to see its source."), heaviestList(20)];
  const heading = [element("h2", {}, f.name), f.file && note(f.file)];
  if (!f.listing) return [heading, empty(f.absent ? "This profile has nothing of it." : ["The page has the source of heavier functions only. ", code("latecc report -list"), " shows any."])];
  const lines = linesOf(f), caveat = f.listing.note, classOf = lineClass(lines);
  const instructionRow = (i) => ({ instruction: i, self: i.self_ns || null, self_error: i.error_ns, count: i.count, within: functions[i.within] !== f && functions[i.within] });
  const rows = lines.flatMap((l, i) => [l.text != null && lines[i - 1]?.line > 0 && lines[i - 1].line < l.line - 1 ? {} : [], l, state.has("code") ? l.code.map(instructionRow) : []].flat());
  return [
    heading,
    caveat && warning(sentence(caveat)),
    instructionsControl(f),
    rows.length > 0 && element("div", { id: "source" }, table(sourceColumns(lines), rows, { rowAttributes: (l) => ({ class: classOf(l) }) })),
  ];
}
