// The flame graph.

import { $, aside, data, definitions, element, note, refill, warning } from "../shared/dom.js";
import { extent, sum } from "../shared/numbers.js";
import { isInverted, zoomedBox } from "./boxes.js";
import { boxColour, changeColour, colours, isFolded, legend, origins } from "./colours.js";
import { beforeAndAfter, comparisonNote } from "./compare.js";
import { empty } from "./links.js";
import { amount, currentMetric } from "./metrics.js";
import { matching } from "./search.js";
import { choosing, go, selected, state } from "./state.js";
import { rowHeight } from "./timeline.js";

const leastPixels = 3, mostBoxes = 3000;
const isFunction = (box) => box.frame != null && !box.frame.mark;
const boxName = (box) => box.frame?.name ?? (data.filtered ? "all that the filters keep" : "all");

// boxFacts says what a box's width is, and what the function has in the table.
function boxFacts(box, metric) {
  const f = box.frame, inverted = isInverted() && f;
  const width = !f ? "sum" : !inverted ? "with callees" : box.depth === 1 ? "self" : "through this caller";
  const everywhere = f && !f.mark && !f.absent && [metric.self, metric.total].filter(Boolean).map((c) => `${c.title} ${c.cell(f)}`).join(", ");
  return [
    [width, box.tree.base ? beforeAndAfter(box.base, box.value, metric.format) : amount(metric, box.value)],
    f && !inverted && !box.tree.base && box.below.length > 0 && metric.self && ["self", amount(metric, box.own)],
    everywhere && ["in all stacks", everywhere],
    f && isFolded(f) && ["holds", "boxes too narrow for the page to keep"],
  ].filter(Boolean);
}

function showTip(box, x, y) {
  const tip = refill($("tip"), element("b", {}, boxName(box)), box.inlined && aside("inlined"), definitions(boxFacts(box, currentMetric())));
  tip.hidden = false;
  tip.style.left = tip.style.top = 0; // its width depends on the room
  const { width, height } = tip.getBoundingClientRect();
  tip.style.left = Math.max(Math.min(x + 12, innerWidth - width - 8), 0) + "px";
  tip.style.top = (y + 18 + height > innerHeight ? y - height - 24 : y + 18) + "px";
}

export const hideTip = () => ($("tip").hidden = true);

// layOut places the zoomed box, those above it, and those below it that are wide enough to see.
// left and width are shares of the graph. Neighbours that are too narrow get a place with no box:
// one for those that hide a match of the search, and one for the others.
function layOut(zoomed, pixels) {
  let least = (zoomed.width * leastPixels) / pixels;
  const boxes = (box) => box.below.reduce((n, b) => n + (b.width >= least ? boxes(b) : 0), 1);
  while (boxes(zoomed) > mostBoxes) least *= 1.3;

  const found = matching(), has = found && zoomed.tree.having((frame) => found.has(frame)), places = [];
  const underMatch = (box) => box != null && (found.has(box.frame) || underMatch(box.above));
  const hidesMatch = (box) => found != null && !underMatch(box.above) && box.stacks.some((node) => has[node]);
  for (let box = zoomed.above; box; box = box.above) places.unshift({ box, depth: box.depth, left: 0, width: 1 });
  (function place(box, left) {
    places.push({ box, depth: box.depth, left, width: box.width / zoomed.width });
    for (const below of box.below.filter((b) => b.width >= least)) {
      place(below, left);
      left += below.width / zoomed.width;
    }
    for (const [matches, slivers] of Map.groupBy(box.below.filter((b) => b.width < least), hidesMatch)) {
      const rest = sum(slivers.map((b) => b.width));
      if (rest >= least || matches) places.push({ depth: box.depth + 1, left, width: rest / zoomed.width, matches });
      left += rest / zoomed.width;
    }
  })(zoomed, 0);
  return places;
}

// nameWithin drops the package and then the receiver where room is short, since neighbours mostly share those.
function nameWithin(room, f) {
  if (f.mark || !f.package || f.short.length <= room) return f.short;
  const local = f.name.slice(f.package.length + 1);
  return local.length <= room ? local : local.replace(/^\(.*?\)\./, "");
}

function drawBox({ box, depth, left, width, matches }, zoomed, metric, pixels) {
  const style = `top: ${depth * rowHeight}px; left: ${100 * left}%; width: ${100 * width}%;`;
  if (!box) return element("div", { class: "slivers", style: style + (matches ? `--stripe: ${colours.match} 0 2px` : ""), title: `Boxes too narrow to draw${matches ? ", each with a match in its stacks" : ""}. Zoom in, or look under Functions.` });
  const [[, value]] = boxFacts(box, metric), found = matching();
  const classes = {
    frame: true, inlined: box.inlined, above: box.depth < zoomed.depth, selected: box.frame && box.frame === selected(),
    match: found?.has(box.frame), unmatched: found && !found.has(box.frame),
  };
  const room = (width * pixels) / 7; // in characters
  const name = box.frame ? nameWithin(room, box.frame) : boxName(box);
  return Object.assign(element("div", {
    class: Object.keys(classes).filter((c) => classes[c]).join(" "), style: `${style} --colour: ${boxColour(box)}`,
    role: "button", tabindex: box === zoomed ? 0 : -1, "data-key": box === zoomed && "zoomed", "aria-label": `${boxName(box)}${box.inlined ? " (inlined)" : ""}: ${value}`,
  }, room > 4 && name, room > name.length + value.length + 2 && element("span", {}, value)), { box });
}

// choose zooms to a box, and selects its function.
const choose = (box) => go({ zoom: box.path, ...(isFunction(box) && choosing(box.frame)) });

// The first click of two zooms, which can move the graph or put the side panel under the pointer.
// So the second is caught wherever it lands.
let firstClicked = null;

export function onSecondClick(event) {
  if (event.detail <= 1) firstClicked = event.target.closest(".frame")?.box;
  if (event.detail <= 1 || !firstClicked) return;
  event.preventDefault();
  event.stopPropagation();
  getSelection().removeAllRanges();
  if (isFunction(firstClicked)) go({ view: "source" });
}

// moveFocus walks the graph as a tree: up to the box above, down to the widest below, and along a row.
function moveFocus(event) {
  const box = event.target.box, drawn = [...$("flame").querySelectorAll(".frame")];
  const row = drawn.filter((e) => e.box.depth === box.depth), at = row.indexOf(event.target);
  const moves = {
    ArrowUp: drawn.find((e) => e.box === box.above), ArrowDown: drawn.find((e) => e.box.above === box),
    ArrowLeft: row[at - 1], ArrowRight: row[at + 1], Home: row[0], End: row.at(-1),
  };
  if (event.altKey || event.ctrlKey || event.metaKey) return;
  if (event.key === "Enter" || event.key === " ") choose(box);
  else if (event.key in moves) moves[event.key]?.focus();
  else return;
  event.preventDefault();
}

const flameListeners = {
  click: ({ target }) => target.closest(".frame") && choose(target.closest(".frame").box),
  mousemove: ({ target, clientX, clientY }) => (target.closest(".frame") ? showTip(target.closest(".frame").box, clientX, clientY) : hideTip()),
  mouseleave: hideTip,
  keydown: moveFocus,
  focusout: hideTip,
  focusin: ({ target }) => {
    const { left, top } = target.getBoundingClientRect();
    if (target.matches(":focus-visible")) showTip(target.box, left, top + 6);
  },
};

function flameNotes(metric, zoomed) {
  const compared = zoomed.tree.base;
  const key = compared
    ? [["grew", changeColour(0, 1)], ["within noise", colours.plain], ["shrank", changeColour(1, 0)]]
    : [...origins.map(([name, colour]) => [name, colour(0.5)]), ["wall", "critical"].includes(metric.name) && ["waiting", colours.waiting]];
  return element("div", { id: "flame-notes" },
    legend([...key, matching() && ["match", colours.match]], element("em", {}, "inlined"), element("span", { class: "wide" }, "Click to zoom, twice for source. Keys: arrows, Enter, Esc.")),
    compared && [note("A box is as wide as its values in both profiles together."), comparisonNote()],
    metric.about && note(metric.about),
    metric.graph.folded > 0 && note(`Boxes of up to ${metric.format(metric.graph.folded)} are folded into [folded], to keep the page small. The others keep their true width.`),
    zoomed.path !== (state.get("zoom") ?? "") && warning("The box that was zoomed to has nothing in this graph, so this is the nearest above it."));
}

export function flameView() {
  const metric = currentMetric(), zoomed = zoomedBox(), pixels = Math.max($("view").clientWidth - 48, 100);
  if (!(zoomed.width > 0)) return empty("Nothing of this kind was recorded.");
  const places = layOut(zoomed, pixels), rows = extent(places.map((p) => p.depth))[1] + 1;
  return [
    element("div", { id: "flame-window" },
      element("div", { id: "flame", role: "group", "aria-label": "Flame graph", style: `height: ${rows * rowHeight}px`, ...flameListeners },
        places.map((place) => drawBox(place, zoomed, metric, pixels)))),
    flameNotes(metric, zoomed),
  ];
}
