// The state of the page is the part of its URL after the #, and nothing else. So a reload,
// Back and a new tab all show the same. It holds names, which stay true of a later profile.

import { functionNamed } from "./data.js";

export let state = new URLSearchParams(location.hash.slice(1));

// withChanges returns a copy. An empty value removes its key.
export function withChanges(parameters, changes) {
  const next = new URLSearchParams(parameters);
  for (const [key, value] of Object.entries(changes)) {
    if (value) next.set(key, value);
    else next.delete(key);
  }
  return next;
}

export const urlWith = (changes) => "#" + withChanges(state, changes);

// scrolledTo has how far each state was scrolled when it was left. Only Back and Forward
// return there: a state that is asked for anew starts at its top.
export const scrolledTo = new Map();
export const forgetScroll = (url) => scrolledTo.delete(url?.slice(1));

// go changes the state. Back passes over a change that replaces the last.
export function go(changes, { replace = false } = {}) {
  const url = urlWith(changes);
  if (url === "#" + state) return;
  forgetScroll(url);
  history[replace ? "replaceState" : "pushState"](null, "", url);
  follow();
}

// follow takes up the URL, and tells the listeners of "state" what there was before.
export function follow() {
  const before = state;
  state = new URLSearchParams(location.hash.slice(1));
  dispatchEvent(new CustomEvent("state", { detail: before }));
}

export const selected = () => functionNamed.get(state.get("func"));

// choosing is the change that selects a function, and drops what belonged to the last one.
export const choosing = (f) => ({ func: f?.name, line: null, call: null, "rows.callers": null, "rows.callees": null });

