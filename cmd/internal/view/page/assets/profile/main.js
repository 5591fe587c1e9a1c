// The views, and the rendering of the state. Every change draws the whole page anew.

// A view names the controls that bear on it. One that is ofFunction shows the selected function.
// In a narrow window, one that wantsRoom has no side panel.
const views = [
  { name: null, title: "Flame graph", draw: flameView, controls: ["metric", "inverted", "zoom", "search"] },
  { name: "functions", title: "Functions", draw: functionsView, controls: ["metric", "search"] },
  { name: "source", title: "Source", draw: sourceView, controls: ["metric"], ofFunction: true },
  { name: "latency", title: "Slow calls", draw: latencyView, controls: ["search"], ofFunction: true, wantsRoom: true },
  { name: "waits", title: "Waits", draw: waitsView, controls: ["search"] },
  { name: "critical", title: "Critical path", draw: criticalView, controls: ["search"] },
  { name: "heap", title: "Heap", draw: heapView, controls: ["search"] },
  { name: "goroutines", title: "Goroutines", draw: goroutinesView, controls: ["search"] },
  { name: "groups", title: "Packages", draw: groupsView, controls: [] },
  { name: "run", title: "Run", draw: runView, controls: [] },
];
if (data.labels.some((g) => g.name.includes("="))) views.find((v) => v.name === "groups").title = "Labels, packages";

function showControls(view) {
  const metric = currentMetric(), has = (control) => view.controls.includes(control);
  refill($("tabs"), views.map((v) => linkTo({ view: v.name }, { "data-key": v.title, "aria-current": v === view && "page" }, v.title)));
  $("controls").hidden = view.controls.length === 0;
  $("metric-control").hidden = !has("metric");
  $("metric").value = metric.name;
  $("inverted-control").hidden = !has("inverted");
  $("inverted").checked = isInverted();
  $("compare-control").hidden = !has("metric") || !metric.graph.boxes.base;
  $("compare").checked = comparing(metric);
  $("reset").hidden = !has("zoom");
  $("reset").ariaDisabled = !state.has("zoom"); // a disabled button would drop the focus
  $("search").hidden = !has("search");
  if ($("search").value !== (state.get("search") ?? "")) $("search").value = state.get("search") ?? "";
  $("matched").textContent = has("search") && has("metric") ? matchSummary(has("zoom") && zoomedBox()) : "";
}

// render shows the state. What shows the same thing as before, or is returned to, is scrolled to where it was.
function render(before) {
  const view = views.find((v) => v.name === state.get("view")) ?? views[0];
  const same = (...keys) => before && keys.every((key) => before.get(key) === state.get(key));
  const scroller = () => $("flame-window") ?? $("view");
  const stays = same("view", "metric", "inverted", "search") && (!view.ofFunction || same("func", "line"));
  if (before) scrolledTo.set(String(before), scroller().scrollTop);
  const returnsTo = scrolledTo.get(String(state));
  const tops = [returnsTo ?? (stays ? scroller().scrollTop : 0), same("func") ? $("panel").scrollTop : 0];
  hideTip();
  keepingFocus(() => {
    showControls(view);
    $("panes").classList.toggle("alone", view.wantsRoom || !state.has("func"));
    refill($("view"), view.draw());
    refill($("panel"), panel());
  });
  [scroller().scrollTop, $("panel").scrollTop] = tops;
  if (returnsTo == null && (!stays || !same("zoom"))) $("view").querySelector("#source .selected, [data-key=zoomed]")?.scrollIntoView({ block: stays ? "nearest" : "center" });
  document.title = [selected()?.short, view.title, data.title].filter(Boolean).join(" – ");
}

// The keys of one search make one step of the history.
function search() {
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
showLive();
filled($("metric"), { change: () => go({ metric: $("metric").value }) }, metrics.map((m) => element("option", { value: m.name }, m.title)));
filled($("inverted"), { change: () => go({ inverted: $("inverted").checked && "1", zoom: null }) });
filled($("compare"), { change: () => go({ compare: !$("compare").checked && "off" }) });
filled($("reset"), { click: () => go({ zoom: null }) });
filled($("search"), { input: search, blur: () => history.replaceState(null, "") });
filled($("skip"), { click: () => ($("panel").querySelector("a") ?? $("panel")).focus() });
filled($("panes"), { click: followRow });
addEventListener("click", onSecondClick, { capture: true });
addEventListener("click", (event) => forgetScroll(event.target.closest("a")?.getAttribute("href")));
addEventListener("keydown", onKey);
addEventListener("hashchange", follow);
addEventListener("resize", () => render(state));
render(null);
