// Timelines: tracks of spans over one axis of time. A span has a start, a length, a colour, a text
// and a title, and perhaps a depth within its track and a change of state that a click makes.
// A track may have stretches that are marked with a line below it, and a listener for a click on it.

import { element } from "../shared/dom.js";
import { duration, extent } from "../shared/numbers.js";
import { linearScale } from "../shared/plot.js";
import { linkTo } from "./links.js";
import { go } from "./state.js";

// A narrower span, in percent, has no text, and takes a click but is no link: hundreds of them would each be a stop for the Tab key.
const narrowestLabel = 3;

export const rowHeight = 20;

export function timeline(label, [from, to], tracks) {
  const x = linearScale([from, Math.max(to, from + 1)], [0, 100], 6);
  function draw(span) {
    const left = Math.max(x(span.start), 0), right = Math.min(x(span.start + span.length), 100);
    const attributes = { class: "span", title: span.title, style: `top: ${(span.depth ?? 0) * rowHeight}px; left: ${left}%; width: ${right - left}%; background: ${span.colour}` };
    if (right - left < narrowestLabel) return element("div", { ...attributes, click: span.changes && (() => go(span.changes)) });
    return span.changes ? linkTo(span.changes, { ...attributes, "aria-label": span.title }, span.text) : element("div", attributes, span.text);
  }
  const underline = ([start, end]) => element("div", { class: "on-path", style: `left: ${x(start)}%; width: ${x(end) - x(start)}%` });
  const rows = (track) => extent([0, ...track.spans.map((span) => span.depth ?? 0)])[1] + 1;
  return element("div", { class: "timeline", role: "group", "aria-label": label },
    tracks.map((track) => [track.label, element("div", { class: "track", click: track.click, style: `height: ${rows(track) * rowHeight + (track.marked ? 4 : -1)}px` }, track.spans.map(draw), track.marked?.map(underline))]),
    element("div", {}),
    element("div", { class: "axis" }, x.ticks.map((tick) => element("span", { class: x(tick) > 90 && "last", style: `left: ${x(tick)}%` }, tick === 0 ? "0" : duration(tick)))));
}
