// Links. Each is the URL of a whole state, so it can be opened in a new tab.

import { aside, element } from "../shared/dom.js";
import { unknown } from "../shared/numbers.js";
import { lastElement } from "./data.js";
import { choosing, urlWith } from "./state.js";

export const linkTo = (changes, attributes, ...text) => element("a", { href: urlWith(changes), ...attributes }, text);

// A link with the class lead is also followed by a click anywhere in its row.
export const link = (f, { lead = true, view } = {}) =>
  linkTo({ ...choosing(f), ...(view && { view }) }, { class: lead && "lead", title: f.name, "data-key": f.name }, f.short);

export const inlining = (f) => f.inlined !== "never" && aside(f.inlined === "always" ? "inlined" : "partly inlined");
export const fileAndLine = ({ file, line }) => `${lastElement(file)}:${line}`;

const hasLine = (at) => at.line > 0 && at.f.listing?.lines.some((l) => l.line === at.line);
export const toSource = (at) => ({ ...choosing(at.f), view: "source", line: hasLine(at) && at.line });

// lineLink leads to a place's line in the source view, if the page has it.
export function lineLink(at) {
  if (!(at.line > 0)) return unknown;
  const title = `${at.file}:${at.line}`;
  if (!hasLine(at)) return element("span", { class: "faint", title }, fileAndLine(at));
  return linkTo(toSource(at), { class: "faint", title, "data-key": title }, fileAndLine(at));
}

// A name in brackets, such as [timer], stands for what is no function.
export const placeLinks = (at, options) => (at.f.absent && at.f.name.startsWith("[") ? at.f.name : [link(at.f, { lead: false, ...options }), at.line > 0 && [" ", lineLink(at)]]);
export const stackList = (places, options) => element("ol", { class: "stack" }, places.map((at) => element("li", {}, placeLinks(at, options))));
export const nameColumn = (of, options) => ({ title: "function", class: "name", key: (row) => of(row).name, cell: (row) => [link(of(row), options), inlining(of(row))] });

export const toFlameGraph = (metric, text) => linkTo({ view: null, metric, zoom: null }, {}, text);

// empty stands in for a view that has nothing to show, and says why.
export const empty = (...text) => element("p", { class: "empty" }, text);
export const sentence = (text) => text[0].toUpperCase() + text.slice(1) + (text.endsWith(".") ? "" : ".");

export function followRow(event) {
  if (event.target.closest("a, button, summary") || !getSelection().isCollapsed) return;
  event.target.closest("tr")?.querySelector("a.lead")?.click();
}
