// Tables. A column has a title and a cell function, and perhaps a class, a hint, a sort key,
// and a bar: the share of the cell to shade. An order is a column's title, after "-" if it descends.

import { element } from "./dom.js";

export function sorted(columns, rows, order) {
  const column = columns.find((c) => c.key && c.title === order?.replace(/^-/, ""));
  if (!column) return rows;
  const sign = order.startsWith("-") ? -1 : 1;
  const compare = (a, b) => (a == null) - (b == null) || sign * ((a > b) - (a < b)); // unknown goes last
  return rows.map((row) => [column.key(row), row]).sort(([a], [b]) => compare(a, b)).map(([, row]) => row);
}

// table draws rows as they are. onSort is told the order that a click on a heading asks for.
export function table(columns, rows, { order, onSort, rowAttributes = () => ({}) } = {}) {
  function heading(c) {
    const direction = order === c.title ? "ascending" : order === "-" + c.title ? "descending" : null;
    const ascends = direction ? direction === "descending" : /name|text/.test(c.class);
    const sort = () => onSort(ascends ? c.title : "-" + c.title);
    return element("th", { scope: "col", class: c.class, title: c.hint, "aria-sort": direction },
      c.key && onSort ? element("button", { type: "button", "data-key": c.title, click: sort }, c.title) : c.title);
  }
  const shade = (share) => `--share: ${(100 * Math.min(share || 0, 1)).toFixed(1)}%`;
  const cell = (c, row) => element("td", { class: c.bar ? "bar" : c.class, style: c.bar && shade(c.bar(row)) }, c.cell(row));
  return element("table", {},
    element("thead", {}, element("tr", {}, columns.map(heading))),
    element("tbody", {}, rows.map((row) => element("tr", rowAttributes(row), columns.map((c) => cell(c, row))))));
}
