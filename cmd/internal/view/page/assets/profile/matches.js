// What a search adds up to.

// matchedIn sums a box's stacks that have a match, each once. That is
// a lower bound if others are folded, since they may hide one.
function matchedIn(box, found) {
  const has = box.tree.having((frame) => found.has(frame)), folded = box.tree.having(isFolded);
  return {
    value: box.tree.sum(box.stacks.filter((node) => has[node])),
    partial: box.stacks.some((node) => !has[node] && folded[node] && box.tree.own[node] > 0),
  };
}

// matchedInAll takes what it can from the table's figures, which no folding touches.
function matchedInAll(metric, found, rows, self) {
  const { value, partial } = matchedIn(rootOf(metric, false), found);
  if (!partial) return { value };
  const totals = rows.map((f) => metric.total?.key(f) ?? 0);
  if (metric.total && found.size === 1 && rows.length === 1) return { value: totals[0] };
  return { value: extent([value, self ?? 0, ...totals])[1], partial };
}

function matchSummary(zoomed) {
  const found = matching(), metric = currentMetric();
  if (!found) return "";
  const rows = tableRows(metric), bounded = ({ value, partial }) => (partial ? "at least " : "") + amount(metric, value);
  const among = data.lacks_functions ? ", of those that the page has" : "";
  if (rows.length === 0 && !marks.some((mark) => found.has(mark))) return "No function matches" + among;
  const self = metric.self && sum(rows.map((f) => metric.self.key(f) ?? 0));
  return `${counted(rows.length, "function")}${among}: ` + [
    metric.self && `self ${amount(metric, self)}`,
    `with callees ${bounded(matchedInAll(metric, found, rows, self))}`,
    zoomed?.above && `in the zoomed box ${bounded(matchedIn(zoomed, found))}`,
  ].filter(Boolean).join(", ");
}
