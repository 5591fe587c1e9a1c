// The page of an experiment: ratios with their intervals, single runs, paired times and tables.

import { $, data, element, filled, showHeader } from "../shared/dom.js";
import { duration, extent } from "../shared/numbers.js";
import { linearScale, logScale, plot, shape, xAxis } from "../shared/plot.js";
import { table } from "../shared/table.js";

const plotWidth = 900, labelWidth = 250, rowHeight = 26;

// rowPlot draws a labelled row for each item over one axis, with a caption at its end.
function rowPlot(label, items, domain, format, marks, caption, reference) {
  const margin = (domain[1] - domain[0]) * 0.05 || Math.abs(domain[0]) * 0.05 || 1;
  const x = linearScale([domain[0] - margin, domain[1] + margin], [labelWidth, plotWidth - 170]);
  const bottom = items.length * rowHeight;
  const shortened = (text) => (text.length > 40 ? "…" + text.slice(-39) : text);
  return plot(plotWidth, bottom + 20, label,
    xAxis(x, x.ticks, format, 0, bottom),
    reference != null && shape("line", { class: "reference", x1: x(reference), x2: x(reference), y1: 0, y2: bottom }),
    items.map((item, i) => shape("g", { transform: `translate(0 ${(i + 0.5) * rowHeight})` },
      shape("text", { x: labelWidth - 12, y: 4, "text-anchor": "end" }, shortened(item.label), shape("title", {}, item.label)),
      marks(item, x),
      shape("text", { x: plotWidth - 158, y: 4 }, caption(item)))));
}

function ratioPlot(ratios) {
  return rowPlot("Ratios with their intervals", ratios, extent([1, ...ratios.flatMap((r) => [r.lo, r.value, r.hi])]), (x) => `${Number(x.toFixed(4))}×`,
    (r, x) => [shape("line", { class: "interval", x1: x(r.lo), x2: x(r.hi) }), shape("circle", { class: "mark", cx: x(r.value), r: 5 })],
    (r) => `${r.value.toFixed(3)}× (${r.lo.toFixed(3)} to ${r.hi.toFixed(3)})`, 1);
}

function median(values) {
  const sorted = values.toSorted((a, b) => a - b), middle = (sorted.length - 1) / 2;
  return (sorted[Math.floor(middle)] + sorted[Math.ceil(middle)]) / 2;
}

function runPlot(series) {
  return rowPlot("The time of each run", series, extent(series.flatMap((s) => s.ns)), duration,
    (s, x) => s.ns.map((ns, run) =>
      shape("circle", { class: "mark", cx: x(ns), cy: ((run % 5) - 2) * 3, r: 3 }, shape("title", {}, `run ${run + 1}: ${duration(ns)}`))),
    (s) => `median ${duration(median(s.ns))}, ${s.ns.length} runs`);
}

function pairPlot(pairs, points) {
  const left = 70, size = 380, top = 10, bottom = top + size;
  const [least, most] = extent(points.flatMap((p) => [p.x, p.y])), domain = [least / 1.5, most * 1.5];
  const x = logScale(domain, [left, left + size]), y = logScale(domain, [bottom, top]);
  return plot(left + size + 30, bottom + 36, `${pairs.y_label} against ${pairs.x_label}`,
    xAxis(x, x.ticks, duration, top, bottom),
    y.ticks.map((tick) => [
      shape("line", { class: "grid", x1: left, x2: left + size, y1: y(tick), y2: y(tick) }),
      shape("text", { x: left - 6, y: y(tick) + 4, "text-anchor": "end" }, duration(tick)),
    ]),
    shape("line", { class: "reference", x1: left, y1: bottom, x2: left + size, y2: top }),
    shape("text", { x: left + size / 2, y: bottom + 32, "text-anchor": "middle" }, pairs.x_label),
    shape("text", { transform: `translate(12 ${top + size / 2}) rotate(-90)`, "text-anchor": "middle" }, pairs.y_label),
    points.map((p) => shape("circle", { class: "mark", cx: x(p.x), cy: y(p.y), r: 4 }, shape("title", {}, `${p.label}: ${duration(p.x)} and ${duration(p.y)}`))));
}

function section({ heading, text, ratios, runs, pairs, table: grid }) {
  const series = (runs ?? []).filter((s) => s.ns?.length > 0);
  const points = (pairs?.points ?? []).filter((p) => p.x > 0 && p.y > 0);
  return element("section", {},
    heading && element("h2", {}, heading),
    text && element("p", {}, text),
    ratios?.length > 0 && ratioPlot(ratios),
    series.length > 0 && runPlot(series),
    points.length > 0 && pairPlot(pairs, points),
    grid?.rows && table(grid.columns.map((c, i) => ({ title: c.Title, class: c.Text ? "name wrap" : null, cell: (row) => row.Cells[i] })), grid.rows));
}

showHeader();
filled($("results"), {}, (data.sections ?? []).map(section));
