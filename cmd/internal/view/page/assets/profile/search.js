// Which functions the search matches. Every view asks here, so that all agree.

import { functions, marks } from "./data.js";
import { empty, linkTo } from "./links.js";
import { state } from "./state.js";

let lastSearch = { term: "", found: null };

// matching returns the set of functions, or null without a search. A term is plain text
// if a name has it, and else a regular expression. Case and the space around it do not matter.
export function matching() {
  const term = state.get("search")?.trim() ?? "";
  if (term !== lastSearch.term) {
    const pattern = patternOf(term), all = [...functions, ...marks], plain = all.filter((f) => f.name.toLowerCase().includes(term.toLowerCase()));
    lastSearch = { term, found: term ? new Set(plain.length > 0 ? plain : all.filter((f) => pattern?.test(f.name))) : null };
  }
  return lastSearch.found;
}

export const escapeRegExp = (text) => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");

// As in the terminal, (*T), [...] and marks such as [waiting: lock] stand for themselves, so that names can be pasted.
function patternOf(term) {
  try {
    return new RegExp(term.replace(/(?<!\\)(\(\*[^()]*\)|\[\.\.\.\]|\[(?:go\.shape\.|waiting|folded|not known)[^\]]*\])/g, escapeRegExp), "i");
  } catch {
    return null; // half typed
  }
}

// searched keeps the rows in which the search matches one of the functions that named returns.
export function searched(rows, named) {
  const found = matching();
  return found ? rows.filter((row) => [named(row)].flat().some((f) => found.has(f))) : rows;
}

export const noMatch = () => empty("Nothing here matches the search. ", linkTo({ search: null }, {}, "Clear it"));
