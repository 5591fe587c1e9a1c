// The colours of boxes and spans. Each is pale under dark text, and deep under light text.

import { element } from "../shared/dom.js";
import { hashOf, isInverted } from "./boxes.js";
import { verdictOf } from "./compare.js";
import { currentMetric } from "./metrics.js";
import { matching } from "./search.js";

const tone = (hue, saturation, shift = 0) => `light-dark(hsl(${hue} ${saturation}% ${77 + shift}%), hsl(${hue} ${saturation * 0.62}% ${27 + shift / 2}%))`;

// origins are in the order of their numbers. shade, from 0 to 1, sets packages apart.
export const origins = [
  ["your code", (shade) => tone(16 + 16 * shade, 95, -1)],
  ["dependencies", (shade) => tone(115 + 45 * shade, 48, -2)],
  ["standard library", (shade) => tone(42 + 12 * shade, 82, 6 * shade - 6)],
  ["runtime", (shade) => tone(30, 14, 4 * shade)],
];
export const colours = { plain: tone(210, 12, 9), waiting: tone(208, 80, 2), match: tone(292, 85, 2) };

export const functionColour = (f) => origins[f.origin][1]((hashOf(f.package) % 101) / 100);
export const isFolded = (frame) => frame.name === "[folded]";

// changeColour is red for growth and blue for shrinking, the deeper the larger the change is in proportion.
export function changeColour(from, to) {
  const change = (to - from) / Math.max(from, to), hue = change > 0 ? 4 : 214;
  return `color-mix(in oklab, light-dark(hsl(${hue} 95% 72%), hsl(${hue} 80% 37%)) ${Math.round(100 * Math.sqrt(Math.abs(change)))}%, ${colours.plain})`;
}

// hasChanged takes a box's change for real if its function's is, and goes the same way. A mark is of the function beside it.
function hasChanged(box) {
  const metric = currentMetric(), direction = Math.sign(box.value - box.base);
  const owners = box.frame && !box.frame.mark ? [box] : isInverted() ? box.below : [box.above];
  return direction !== 0 && owners.some(({ frame }) => frame && [metric.total, metric.self].some((column) => verdictOf(frame, column) === direction));
}

export function boxColour(box) {
  if (matching()?.has(box.frame)) return colours.match;
  if (box.tree.base) return box.frame && hasChanged(box) ? changeColour(box.base, box.value) : colours.plain;
  if (!box.frame || isFolded(box.frame) || box.frame.name === "[not known]") return colours.plain;
  return box.frame.mark ? colours.waiting : functionColour(box.frame);
}

export const legend = (entries, ...more) =>
  element("div", { class: "legend" }, entries.filter(Boolean).map(([name, colour]) => element("span", {}, element("i", { style: `background: ${colour}` }), name)), more);

// The parts of a call's wall time.
export const partColours = { running: tone(24, 95), runnable: tone(338, 70, 4), blocked: colours.waiting, syscall: tone(178, 48), GC: tone(275, 55, 3) };
export const callParts = Object.entries(partColours);
