// The views, and the rendering of the state. Every change draws the whole page anew.

import { $, data, element, filled, note, refill, showHeader } from "../shared/dom.js";
import { isInverted, zoomedBox } from "./boxes.js";
import { changesView } from "./changes.js";
import { comparing } from "./compare.js";
import { criticalView } from "./critical.js";
import { showFindings } from "./findings.js";
import { flameView, hideTip, onSecondClick } from "./flame.js";
import { functionsView } from "./functions.js";
import { packagesView } from "./groups.js";
import { historyView, showStrip } from "./history.js";
import { keepingFocus, onKey } from "./keys.js";
import { labelKeys, labelsView } from "./labels.js";
import { latencyView } from "./latency.js";
import { followRow, linkTo } from "./links.js";
import { showLive } from "./live.js";
import { matchSummary } from "./matches.js";
import { currentMetric, metrics } from "./metrics.js";
import { panel } from "./panel.js";
import { remarksView } from "./remarks.js";
import { requestView } from "./request.js";
import { goroutinesView, heapView } from "./resources.js";
import { leftOut, runView } from "./run.js";
import { sourceView } from "./source.js";
import { follow, forgetScroll, go, scrolledTo, selected, state } from "./state.js";
import { waitsView } from "./waits.js";

// A view names the controls that bear on it. One that is ofFunction shows the selected function.
// In a narrow window, one that wantsRoom has no side panel. Only one that compares has the base.
const views = [
  { name: null, title: "Flame graph", draw: flameView, controls: ["metric", "inverted", "zoom", "search"], compares: true },
  data.base && { name: "changes", title: "Changes", draw: changesView, controls: [], compares: true },
  { name: "functions", title: "Functions", draw: functionsView, controls: ["metric", "search"], compares: true },
  { name: "source", title: "Source", draw: sourceView, controls: ["metric"], ofFunction: true },
  { name: "remarks", title: "Remarks", draw: remarksView, controls: ["search"] },
  { name: "latency", title: "Slow calls", draw: latencyView, controls: ["search"], ofFunction: true, wantsRoom: true },
  { name: "labels", title: labelKeys.some(({ key }) => key === "process") ? "Labels, replicas" : "Labels", draw: labelsView, controls: ["search"] },
  { name: "request", title: "Request", draw: requestView, controls: [], wantsRoom: true },
  { name: "history", title: "History", draw: historyView, controls: [], wantsRoom: true },
  { name: "waits", title: "Waits", draw: waitsView, controls: ["search"] },
  { name: "critical", title: "Critical path", draw: criticalView, controls: ["search"] },
  { name: "heap", title: "Heap", draw: heapView, controls: ["search"], compares: true },
  { name: "goroutines", title: "Goroutines", draw: goroutinesView, controls: ["search"], compares: true },
  { name: "groups", title: "Packages", draw: packagesView, controls: [] },
  { name: "run", title: "Run", draw: runView, controls: [] },
].filter(Boolean);

function showControls(view) {
  const metric = currentMetric(), has = (control) => view.controls.includes(control);
  refill($("tabs"), views.map((v) => linkTo({ view: v.name }, { "data-key": v.title, "aria-current": v === view && "page" }, v.title)));
  $("controls").hidden = view.controls.length === 0;
  $("metric-control").hidden = !has("metric");
  $("metric").value = metric.name;
  $("inverted-control").hidden = !has("inverted");
  $("inverted").checked = isInverted();
  $("compare-control").hidden = !has("metric") || !view.compares || !metric.graph.boxes.base;
  $("compare").checked = comparing(metric);
  $("reset").hidden = !has("zoom");
  $("reset").ariaDisabled = !state.has("zoom"); // a disabled button would drop the focus
  $("search").hidden = !has("search");
  if ($("search").value !== (state.get("search") ?? "")) $("search").value = state.get("search") ?? "";
  $("matched").textContent = has("search") && has("metric") ? matchSummary(has("zoom") && zoomedBox()) : "";
}

// reveal scrolls to what a view is about, unless that shows already. Slow calls have it at the top.
function reveal(view, stays) {
  const target = view.name !== "latency" && ["tr.selected", ".hottest", "[data-key=zoomed]"].map((selector) => $("view").querySelector(selector)).find(Boolean);
  if (!target) return;
  const { top, bottom } = target.getBoundingClientRect(), pane = ($("flame-window") ?? $("view")).getBoundingClientRect();
  if (top < pane.top + 30 || bottom > pane.bottom) target.scrollIntoView({ block: stays ? "nearest" : "center" });
}

// render shows the state. What shows the same thing as before, or is returned to, is scrolled to where it was.
function render(last) {
  const view = views.find((v) => v.name === state.get("view")) ?? views[0];
  const same = (...keys) => last && keys.every((key) => last.get(key) === state.get(key));
  const scroller = () => $("flame-window") ?? $("view");
  const stays = same("view", "metric", "inverted", "search") && (!view.ofFunction || same("func", "line"));
  if (last) scrolledTo.set(String(last), scroller().scrollTop);
  const returnsTo = scrolledTo.get(String(state));
  const tops = [returnsTo ?? (stays ? scroller().scrollTop : 0), same("func") ? $("panel").scrollTop : 0];
  hideTip();
  keepingFocus(() => {
    showControls(view);
    $("panes").classList.toggle("alone", view.wantsRoom || !state.has("func"));
    refill($("view"), data.base && !view.compares && element("p", { id: "new-only", class: "warning" }, "This view is of the new run alone."), view.draw());
    refill($("panel"), panel());
  });
  [scroller().scrollTop, $("panel").scrollTop] = tops;
  if (returnsTo == null && (!stays || !same("zoom", "func"))) reveal(view, stays);
  document.body.dataset.drawn = state; // for whatever drives the page
  document.title = [selected()?.short, view.title, data.title].filter(Boolean).join(" – ");
}

// The keys of one search make one step of the history.
function onSearch() {
  go({ search: $("search").value }, { replace: history.state === "typing" });
  history.replaceState("typing", "");
  $("all-timed")?.scrollIntoView(); // what the search cuts lies below the selected function
}

showHeader();
if (data.base) $("header").querySelector("h1").after(element("p", {}, `Compared with ${data.base.title}`));
filled($("header"), {}, [
  leftOut.length > 0 && note("To keep this page small, what is too small to see is folded or left out. ",
    element("button", { type: "button", class: "link", click: () => go({ view: "run" }) }, "See what")),
]);
showFindings();
showStrip();
showLive();
filled($("metric"), { change: () => go({ metric: $("metric").value }) }, metrics.map((m) => element("option", { value: m.name }, m.title)));
filled($("inverted"), { change: () => go({ inverted: $("inverted").checked && "1", zoom: null }) });
filled($("compare"), { change: () => go({ compare: !$("compare").checked && "off" }) });
filled($("reset"), { click: () => go({ zoom: null }) });
filled($("search"), { input: onSearch, blur: () => history.replaceState(null, "") });
filled($("skip"), { click: () => ($("panel").querySelector("a") ?? $("panel")).focus() });
filled($("panes"), { click: followRow });
addEventListener("click", onSecondClick, { capture: true });
addEventListener("click", (event) => forgetScroll(event.target.closest("a")?.getAttribute("href")));
addEventListener("keydown", onKey);
addEventListener("hashchange", follow);
addEventListener("state", ({ detail }) => render(detail));
addEventListener("resize", () => render(state));
render(null);
