// The run period by period. A range that is dragged on a chart becomes that of every view.

import { $, code, data, element, filled, note, part, refill } from "../shared/dom.js";
import { bytes, count, duration, extent, percent, unknown } from "../shared/numbers.js";
import { shape } from "../shared/plot.js";
import { table } from "../shared/table.js";
import { deeperThan } from "./findings.js";
import { empty, linkTo } from "./links.js";
import { isServed, load } from "./server.js";
import { go, state } from "./state.js";

const histories = data.histories ?? [];
const shownHistory = () => histories.find((h) => h.process === state.get("process")) ?? histories[0];
const timeOfDay = (past, ms) => new Date(Math.round(ms / 1000) * 1000 + past.offset_ms).toISOString().slice(11, 19);
const seriesFormats = { cpu: (x) => percent(x, 1), heap: bytes, goroutines: count, rate: (x) => `${count(x)}/s`, p99: duration };
const seriesValue = (series, x) => (x == null ? unknown : (seriesFormats[series.metric] ?? ((share) => `${duration(share * 1e9)}/s`))(x));

// A file cannot work out other sums, so it gives the command that does.
function chooseRange([from, to], view) {
  const [since, until] = [from, to].map((ms) => new Date(ms).toISOString());
  if (isServed) load({ since, until }, view);
  else go({ view: "history", range: `-since=${since} -until=${until}` });
}

// dragListeners choose the steps between a press and its release.
function dragListeners(steps, band) {
  let first = null;
  const stepAt = ({ clientX, currentTarget }) => {
    const { left, width } = currentTarget.getBoundingClientRect();
    return Math.min(Math.max(Math.floor(((clientX - left) / width) * steps.length), 0), steps.length - 1);
  };
  function mark(event) {
    const [low, high] = extent([first, stepAt(event)]);
    filled(band, { x: low, width: high + 1 - low }, []);
    return [steps[low][0], steps[high][1]];
  }
  const end = () => {
    first = null;
    band.setAttribute("width", 0);
  };
  return {
    pointerdown(event) {
      if (event.button !== 0) return;
      first = stepAt(event);
      event.currentTarget.setPointerCapture(event.pointerId);
      mark(event);
    },
    pointermove: (event) => first != null && mark(event),
    pointercancel: end,
    pointerup(event) {
      if (first == null) return;
      const range = mark(event);
      end();
      chooseRange(range);
    },
  };
}

function chart(past, series) {
  const top = extent([1e-12, ...series.values.map((x) => x ?? 0)])[1], band = shape("rect", { class: "band", height: 1 }), outliers = new Set(series.outliers);
  const bar = (x, i) => shape("rect", { class: outliers.has(i) ? "mark outlier" : "mark", x: i, width: 1, y: 1 - x / top, height: x / top },
    shape("title", {}, `${timeOfDay(past, past.steps[i][0])}: ${seriesValue(series, x)}`));
  return shape("svg", { class: "chart", viewBox: `0 0 ${past.steps.length} 1`, preserveAspectRatio: "none", role: "img", "aria-label": series.title + " by period", ...dragListeners(past.steps, band) }, series.values.map(bar), band);
}

// showStrip puts one chart above every view.
export function showStrip() {
  const past = histories[0], series = past?.series?.[0];
  if (!series) return;
  const time = (ms) => element("span", { class: "faint" }, timeOfDay(past, ms));
  refill($("strip"), element("span", { title: "Drag on the chart to choose a range" }, series.title), time(past.steps[0][0]), chart(past, series), time(past.steps.at(-1)[1])).hidden = false;
}

// rangeForm does with keys what a drag does.
function rangeForm(past) {
  const times = (id, side, chosen) => element("select", { id, "data-key": id }, past.steps.map((step, i) => element("option", { value: i, selected: i === chosen && "" }, timeOfDay(past, step[side]))));
  const from = times("since", 0, 0), to = times("until", 1, past.steps.length - 1);
  function submit(event) {
    event.preventDefault();
    const [low, high] = extent([from.selectedIndex, to.selectedIndex]);
    chooseRange([past.steps[low][0], past.steps[high][1]]);
  }
  return element("form", { class: "actions", submit }, element("label", {}, "Drag on a chart, or take ", from), element("label", {}, "to ", to), element("button", { "data-key": "range" }, "Show this range"));
}

export function historyView() {
  const past = shownHistory();
  if (!past) return empty(data.is_window || data.is_range ? "This part of the run is too short for a chart. The whole run has one." : "A history needs two periods of ten seconds, recorded by this release.");
  const choice = ({ process }) => linkTo({ process }, { class: "button", "data-key": "process " + process, "aria-current": process === past.process && "true" }, process);
  const spike = (s) => element("li", {}, element("button", { type: "button", class: "link wrap", click: () => chooseRange(s.range, deeperThan(s)) }, `${s.topic} ${s.text}`));
  return [
    histories.length > 1 && element("div", { class: "actions" }, histories.map(choice)),
    rangeForm(past),
    state.has("range") && element("p", { id: "range", class: "warning" }, "A file has the sums of one range. ", code(`latecc export ${state.get("range")} -o range.html`), " writes this one, and ", code("latecc serve"), " shows any."),
    past.spikes.length > 0 && part("What stands out", element("ul", { id: "spikes" }, past.spikes.map(spike))),
    element("div", { id: "charts" }, table([
      { title: "usual", hint: "the median", cell: (series) => series.usual },
      { title: "most", cell: (series) => series.most },
      { title: "series", class: "text wrap value", cell: (series) => series.title },
      { title: `${timeOfDay(past, past.steps[0][0])} to ${timeOfDay(past, past.steps.at(-1)[1])}`, class: "name", cell: (series) => chart(past, series) },
    ], past.series ?? [])),
    note("CPU is of one core. Waits are summed over goroutines. The heap is that in use at the last collection."),
  ];
}
