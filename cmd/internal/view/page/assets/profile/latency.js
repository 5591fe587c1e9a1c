// How long calls took: the timed functions, and the selected one's histogram and slowest calls.

import { $, code, data, definitions, element, note, part } from "../shared/dom.js";
import { counted, duration, sum, unknown } from "../shared/numbers.js";
import { sorted } from "../shared/table.js";
import { callParts, legend } from "./colours.js";
import { callPath } from "./critical.js";
import { functions, placeOf } from "./data.js";
import { columnOf } from "./figures.js";
import { histogram } from "./histogram.js";
import { labelsOf } from "./labels.js";
import { empty, link, linkTo, nameColumn, placeLinks, sentence, stackList } from "./links.js";
import { listed } from "./listed.js";
import { matching, noMatch, searched } from "./search.js";
import { go, selected, state } from "./state.js";
import { timeline } from "./timeline.js";
import { callTimeline } from "./tracks.js";
import { wakerVerb } from "./waits.js";

export const slowCallsOf = (f) => f.latency?.slowest ?? [];
export const callLength = (call) => (call.lower_bound ? "≥" : "") + duration(call.wall_ns);
export const timedFunctions = functions.filter((f) => f.latency);
export const manyCalls = 10, hasTail = (f) => f.p99_ns > 0 && f.calls >= manyCalls;

// slowCallBars sets the calls side by side, each split by what it did, and says when each ran.
function slowCallBars(calls, chosen) {
  const label = (call, i) => linkTo({ call: i + 1 }, { class: "label", "data-key": "call " + i, "aria-current": call === chosen && "true" }, `${callLength(call)} at ${call.started}`);
  const spans = (call) => callParts.map(([name, colour], i) =>
    ({ start: sum(call.parts.slice(0, i)), length: call.parts[i], colour, text: `${name} ${duration(call.parts[i])}`, title: `${name} ${duration(call.parts[i])}` })).filter((span) => span.length > 0);
  return [
    timeline("The slowest calls, by what they did", [0, calls[0].wall_ns], calls.map((call, i) => ({ label: label(call, i), spans: spans(call), click: () => go({ call: i + 1 }) }))),
    legend(callParts, element("span", {}, "Each part is a sum.")),
  ];
}

// slowCall takes the flags with which export finds the same call.
export function slowCall(call, flags) {
  const wait = call.wait;
  const callees = call.callees.map(([f, ns]) => element("div", {}, `${duration(ns)} in `, link(functions[f], { lead: false })));
  return element("div", { id: "slow-call" },
    element("h2", {}, sentence(call.heading).slice(0, -1)),
    definitions([
      ...call.story.map((fact) => [fact.name, fact.text]),
      wait && ["waited", [`${duration(wait.wall_ns)} in ${wait.in}, called by `, placeLinks(placeOf(wait.caller))]],
      wait?.woken_by.length > 0 && [wakerVerb(wait.kind), stackList(wait.woken_by.map(placeOf))],
      callees.length > 0 && ["callees", callees],
    ]),
    !data.critical.unknown && part("Timeline", callTimeline(call, flags)),
    call.timeline && callPath(call.timeline.critical),
    call.callers.length > 0 && part("Callers", stackList(call.callers.map(placeOf)), call.more_callers > 0 && note(`… and ${call.more_callers} more`)));
}

// whyNoLatency says how to get what a function lacks.
function whyNoLatency(f) {
  if (f.latency && !f.latency.histogram && !f.latency.slowest) return ["The page has those of heavier functions only. ", code("latecc report -slowest"), " shows any."];
  if (f.calls == null) return f.inlined === "always" ? "It ran only inlined, so it has no calls to time. Choose its caller." : "It has no probes, or was not called, so no call of it was timed.";
  if (data.filtered) return "Histograms are kept by function and label, so a filter on stacks hides them.";
  if (!f.partly_timed && f.timed_calls > f.open_calls) return ["Its calls are too short to tell from the probes. ", code("-time=FUNCS"), " shows them all the same."];
  if (!f.partly_timed) return "No call of it has returned.";
  return ["A histogram needs every call timed. Name the function in ", code("-time=FUNCS"), " of run, serve or a window."];
}

function latencyOf(f) {
  const calls = slowCallsOf(f), chosen = calls[Number(state.get("call")) - 1] ?? calls[0], c = columnOf;
  return [
    element("h2", {}, f.name),
    f.latency?.histogram
      ? [note(`${counted(f.calls, "call")}: `, [c.p50, c.p99, c.max].map((column) => `${column.title} ${column.cell(f)}`).join(", "), ". Heights go by the square root of the calls."),
        histogram(f, Math.min($("view").clientWidth - 48, 900), 110)]
      : note(whyNoLatency(f)),
    labelsOf(f),
    calls.length > 0 && [part("Slowest calls", f.latency.common?.map((text) => element("p", {}, text)), slowCallBars(calls, chosen)), slowCall(chosen, `-slowest=FUNC -rank=${calls.indexOf(chosen) + 1}`)],
  ];
}

export function latencyView() {
  if (!data.timed) return empty("Calls were only counted; run with LATECC_MODE=auto for times.");
  const c = columnOf, rows = searched(timedFunctions, (f) => f);
  const longest = (f) => slowCallsOf(f)[0];
  const slowest = { title: "slowest", hint: "the longest call that was kept", key: (f) => longest(f)?.wall_ns, cell: (f) => (longest(f) ? callLength(longest(f)) : unknown) };
  // A function that was called once, such as main, has the highest percentiles and the least to tell.
  const byTail = sorted([c.p99], sorted([slowest], rows, "-slowest"), "-p99").toSorted((a, b) => hasTail(b) - hasTail(a));
  return [
    selected() ? [latencyOf(selected()), element("h3", { id: "all-timed" }, "All timed functions")] : note("Select a function to see its histogram and its slowest calls."),
    rows.length === 0 && matching() ? noMatch() :
      listed("timed", [c.calls, c.p50, c.p99, c.max, slowest, c.wall, nameColumn((f) => f)], byTail, { lead: (f) => f }),
    note(`Unless sorted otherwise, functions with ${manyCalls} calls or more come first, by p99. `, data.time_hint),
  ];
}
