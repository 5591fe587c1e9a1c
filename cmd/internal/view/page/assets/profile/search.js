// Which functions the search matches. Every view asks here, so that all agree.

let lastSearch = { term: "", found: null };

// matching returns the set of functions, or null without a search. A term is taken
// as plain text, and also as a regular expression if it is one. Case does not matter.
function matching() {
  const term = state.get("search") ?? "";
  if (term !== lastSearch.term) {
    const pattern = patternOf(term), text = term.toLowerCase();
    lastSearch = { term, found: term ? new Set([...functions, ...marks].filter((f) => f.name.toLowerCase().includes(text) || pattern?.test(f.name))) : null };
  }
  return lastSearch.found;
}

const escapeRegExp = (text) => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");

// As in the terminal, (*T) and [...] stand for themselves, so that names can be pasted.
function patternOf(term) {
  try {
    return new RegExp(term.replace(/(?<!\\)(\(\*[^()]*\)|\[\.\.\.\]|\[go\.shape\.[^\]]*\])/g, escapeRegExp), "i");
  } catch {
    return null; // half typed
  }
}

// searched keeps the rows in which the search matches one of the functions that named returns.
function searched(rows, named) {
  const found = matching();
  return found ? rows.filter((row) => [named(row)].flat().some((f) => found.has(f))) : rows;
}

const noMatch = () => empty("Nothing here matches the search. ", linkTo({ search: null }, {}, "Clear it"));
