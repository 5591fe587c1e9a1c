// The keys that work everywhere, and the focus that a new rendering must not lose.

import { $, filled } from "../shared/dom.js";
import { choosing, go, state } from "./state.js";

export const keyHelp = [
  ["Tab", "Goes to the next control."],
  ["/", "Goes to the search."],
  ["↑ ↓", "Go from row to row in a table. In the flame graph, all four arrows go from box to box."],
  ["Enter", "Selects a row's function, or zooms to a box."],
  ["Esc", "Clears the search while in it. Elsewhere it resets the zoom, and then the selection."],
];

export function onKey(event) {
  const { key, target } = event;
  if (event.defaultPrevented || event.altKey || event.ctrlKey || event.metaKey || target.matches("input:not([type=checkbox]), select")) return;
  if (key === "/" && !$("search").hidden) {
    $("search").focus();
  } else if (key === "Escape") {
    go($("reset").checkVisibility() && state.has("zoom") ? { zoom: null } : choosing(null));
  } else if ((key === "ArrowDown" || key === "ArrowUp") && target.closest("tbody tr")) {
    const next = target.closest("tr")[key === "ArrowDown" ? "nextElementSibling" : "previousElementSibling"];
    if (next) (next.querySelector("a") ?? filled(next, { tabindex: -1 }, [])).focus();
  } else {
    return;
  }
  event.preventDefault();
}

// keepingFocus runs draw, which replaces elements. The focus goes to the new element with
// the old one's data-key under the same id, or else to the pane that it was in.
export function keepingFocus(draw) {
  const old = document.activeElement, scope = old.parentElement?.closest("[id]")?.id, pane = old.closest("#view, #panel");
  const twins = () => [...($(scope)?.querySelectorAll("[data-key]") ?? [])].filter((e) => e.dataset.key === (old.box ? "zoomed" : old.dataset.key));
  const nth = Math.max(twins().indexOf(old), 0);
  draw();
  if (!old.isConnected) (twins()[nth] ?? (pane?.checkVisibility() ? pane : $("view"))).focus({ preventScroll: true });
}
