// One request, by any value of its labels. A server finds any that was kept. A file has the slowest.

import { code, data, element, note, part } from "../shared/dom.js";
import { duration, unknown } from "../shared/numbers.js";
import { functions } from "./data.js";
import { callLength, slowCall, slowCallsOf, timedFunctions } from "./latency.js";
import { empty, fileAndLine, link, nameColumn, sentence } from "./links.js";
import { listed } from "./listed.js";
import { isServed, load } from "./server.js";
import { go, state } from "./state.js";

function findRequest(id) {
  if (data.request?.id === id) return data.request;
  const calls = timedFunctions.flatMap(slowCallsOf).filter((call) => Object.values(call.labels ?? {}).includes(id));
  const isOwn = (call) => functions[call.function].origin === 0;
  return { calls: calls.toSorted((a, b) => isOwn(b) - isOwn(a) || b.wall_ns - a.wall_ns), partial: true };
}

const childrenTable = (children) => listed("children", [
  { title: "from", cell: (child) => duration(child.start_ns) },
  { title: "for", cell: (child) => duration(child.wall_ns) },
  { title: "goroutine", cell: (child) => String(child.goroutine) },
  { title: "longest wait", class: "text", cell: ({ longest_wait: w }) => w && `${duration(w.wall_ns)} ${w.kind}${w.line > 0 ? " at " + fileAndLine(w) : ""}` },
  { title: "function", class: "name wrap", cell: (child) => child.function ?? unknown },
], children, { page: 20 });

function requestOf(id) {
  const { calls, children, partial, unknown: missing } = findRequest(id);
  const elsewhere = partial && note("This page has only each function's slowest calls. ", code("latecc export -request=ID -o request.html"), " finds any that was kept.");
  if (missing) return element("p", { class: "empty lines" }, sentence(missing));
  if (calls.length === 0) return [empty("No call on this page has a label with that value."), elsewhere];
  return [
    note(link(functions[calls[0].function], { lead: false })),
    slowCall(calls[0], "-request=ID"),
    children?.length > 0 && part("Goroutines that it started", childrenTable(children)),
    calls.length > 1 && part("The longest kept calls with that label", listed("request-calls", [
      { title: "from", cell: (call) => call.started }, { title: "for", cell: callLength }, nameColumn((call) => functions[call.function]),
    ], calls)),
    elsewhere,
  ];
}

export function requestView() {
  const id = state.get("id") ?? data.request?.id ?? "";
  const input = element("input", { id: "request-id", value: id, required: "", "data-key": "id", spellcheck: "false", autocomplete: "off" });
  function submit(event) {
    event.preventDefault();
    if (isServed) load({ request: input.value.trim() }, { id: null });
    else go({ id: input.value.trim() });
  }
  return [
    element("form", { class: "actions", submit }, element("label", {}, "A trace ID, or any label's value ", input), element("button", { "data-key": "find" }, "Find")),
    id && requestOf(id),
  ];
}
