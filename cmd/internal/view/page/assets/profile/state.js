// The state of the page is the part of its URL after the #, and nothing else. So a reload,
// Back and a new tab all show the same. It holds names, which stay true of a later profile.

let state = new URLSearchParams(location.hash.slice(1));

// urlWith returns the URL of the state with some changes. An empty value removes its key.
function urlWith(changes) {
  const next = new URLSearchParams(state);
  for (const [key, value] of Object.entries(changes)) {
    if (value) next.set(key, value);
    else next.delete(key);
  }
  return "#" + next;
}

// scrolledTo has how far each state was scrolled when it was left. Only Back and Forward
// return there: a state that is asked for anew starts at its top.
const scrolledTo = new Map();
const forgetScroll = (url) => scrolledTo.delete(url?.slice(1));

// go changes the state. Back passes over a change that replaces the last.
function go(changes, { replace = false } = {}) {
  const url = urlWith(changes);
  if (url === "#" + state) return;
  forgetScroll(url);
  history[replace ? "replaceState" : "pushState"](null, "", url);
  follow();
}

function follow() {
  const before = state;
  state = new URLSearchParams(location.hash.slice(1));
  render(before);
}

const selected = () => functionNamed.get(state.get("func"));

// choosing is the change that selects a function, and drops what belonged to the last one.
const choosing = (f) => ({ func: f?.name, line: null, call: null, "rows.callers": null, "rows.callees": null });

// A listed table keeps its order and its length in the state, under its id. Rows come a
// page at a time, since thousands would stall the browser. lead gives a row's function.
function listed(id, columns, rows, { order, page = 200, lead, tall } = {}) {
  columns = columns.filter(Boolean);
  const asked = state.get("sort." + id), chosen = selected();
  if (columns.some((c) => c.key && c.title === asked?.replace(/^-/, ""))) order = asked;
  const shown = Math.max(Number(state.get("rows." + id)) || 0, page);
  const more = () => go({ ["rows." + id]: shown * 5 }, { replace: true });
  return element("div", { id, class: tall && "tall" },
    table(columns, sorted(columns, rows, order).slice(0, shown), {
      order,
      onSort: (next) => go({ ["sort." + id]: next }),
      rowAttributes: (row) => ({ class: chosen && lead?.(row) === chosen && "selected" }),
    }),
    rows.length > shown && element("button", { type: "button", class: "more", "data-key": "more", click: more }, `Show more of ${count(rows.length)}`));
}
