// Plots. A scale is a function from a value to a position, with the round values in its domain as ticks.

import { filled } from "./dom.js";

export const shape = (tag, attributes, ...children) => filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
export const plot = (width, height, label, ...children) =>
  shape("svg", { class: "plot", width, height, viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": label }, children);

// between returns the whole numbers from low to high.
const between = (low, high) => Array.from({ length: Math.floor(high) - Math.ceil(low) + 1 }, (_, i) => Math.ceil(low) + i);

export function linearScale([low, high], [from, to], mostTicks = 8) {
  const least = (high - low) / mostTicks, decade = 10 ** Math.floor(Math.log10(least));
  const step = decade * [1, 2, 5, 10].find((n) => n * decade >= least);
  const scale = (value) => from + ((value - low) / (high - low)) * (to - from);
  return Object.assign(scale, { ticks: between(low / step, high / step).map((n) => n * step) });
}

export function logScale([low, high], [from, to], mostTicks = 8) {
  const decades = between(Math.log10(low) - 1, Math.log10(high));
  const ticks = (leading, every) =>
    decades.filter((d) => d % every === 0).flatMap((d) => leading.map((n) => n * 10 ** d)).filter((t) => t >= low && t <= high);
  const scale = (value) => from + (Math.log(value / low) / Math.log(high / low)) * (to - from);
  return Object.assign(scale, { ticks: [ticks([1, 2, 5], 1), ticks([1], 1)].find((t) => t.length <= mostTicks) ?? ticks([1], 3) });
}

// xAxis draws a grid line and a label at each tick.
export const xAxis = (x, ticks, format, top, bottom) =>
  ticks.map((tick) => [
    shape("line", { class: "grid", x1: x(tick), x2: x(tick), y1: top, y2: bottom }),
    shape("text", { x: x(tick), y: bottom + 14, "text-anchor": "middle" }, format(tick)),
  ]);
