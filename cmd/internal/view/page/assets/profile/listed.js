import { $, element, filled } from "../shared/dom.js";
import { count } from "../shared/numbers.js";
import { sorted, table } from "../shared/table.js";
import { empty, sentence } from "./links.js";
import { noMatch, searched } from "./search.js";
import { go, selected, state } from "./state.js";

// A listed table keeps its order and its length in the state, under its id. Rows come a page at
// a time, since thousands would stall the browser, but the selected function's is always there.
// lead gives a row's function.
export function listed(id, allColumns, rows, { order: usual, page = 200, lead, tall } = {}) {
  const columns = allColumns.filter(Boolean), asked = state.get("sort." + id), chosen = selected();
  const order = columns.some((c) => c.key && c.title === asked?.replace(/^-/, "")) ? asked : usual;
  const inOrder = sorted(columns, rows, order), isChosen = (row) => chosen != null && lead?.(row) === chosen;
  const shown = Math.max(Number(state.get("rows." + id)) || 0, page, inOrder.findIndex(isChosen) + 1);
  function more() {
    go({ ["rows." + id]: shown * 5 }, { replace: true });
    const firstNew = $(id).querySelector("tbody").rows[shown];
    (firstNew.querySelector("a") ?? filled(firstNew, { tabindex: -1 }, [])).focus();
  }
  return element("div", { id, class: tall && "tall" },
    table(columns, inOrder.slice(0, shown), {
      order,
      onSort: (next) => go({ ["sort." + id]: next }),
      rowAttributes: (row) => ({ class: isChosen(row) && "selected" }),
    }),
    rows.length > shown && element("button", { type: "button", class: "more", "data-key": "more", click: more }, `Show more of ${count(rows.length)}`));
}

// shortList has the first few rows by a column, of those that have something in it.
export const shortList = (id, columns, rows, most) =>
  element("div", { id }, table(columns, sorted(columns, rows.filter((row) => columns[0].key(row) > 0), "-" + columns[0].title).slice(0, most)));

// sectionView shows the rows of a view that the search keeps, or why there are none.
export function sectionView(section, rows, named, show) {
  if (section.unknown) return empty(sentence(section.unknown));
  const kept = searched(rows, named);
  return [section.notes?.length > 0 && element("p", { id: "facts" }, section.notes.join(" ")), kept.length > 0 ? show(kept) : rows.length > 0 ? noMatch() : empty("The profile has none.")];
}
