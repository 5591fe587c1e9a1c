// Getting other data from the page's server. The page is replaced only once its successor has come whole.

import { data } from "../shared/dom.js";
import { urlWith, withChanges } from "./state.js";

export const isServed = data.max_seconds > 0 && location.protocol.startsWith("http");

// A load is told to the listeners of "loading", with its seconds or its failure.
const tell = (detail) => dispatchEvent(new CustomEvent("loading", { detail }));

// leaving ends this page's timers and requests.
export const leaving = new AbortController();
let underWay = null;
export const cancelLoad = () => underWay?.abort();

// queryWith changes the page's query. An empty value removes its key.
const queryWith = (changes) => String(withChanges(data.query, changes));

async function fetchPage(query) {
  cancelLoad();
  const { signal } = (underWay = new AbortController());
  tell({ seconds: Number(new URLSearchParams(query).get("seconds")) });
  try {
    const response = await fetch(`${location.pathname}?${query}`, { signal }), text = await response.text();
    if (response.ok) return text;
    tell({ failure: text.replace(/^latecc: /, "").trim() });
  } catch {
    if (underWay.signal === signal) tell({ failure: signal.aborted ? "" : "the server does not answer" });
  }
}

function replacePage(html, beforeDrawing) {
  leaving.abort();
  document.open();
  beforeDrawing?.();
  document.write(html);
  document.close();
}

// load makes a step of the browser's history. The view carries over, unless a whole other one is given.
export async function load(changes, view = {}) {
  const html = await fetchPage(queryWith(changes));
  if (html) replacePage(html, () => history.pushState(null, "", typeof view === "string" ? view : urlWith(view)));
}

// keepQuery has the URL name what the page shows, and brings another page when Back or Forward goes to that.
export function keepQuery() {
  const shown = data.query && "?" + data.query;
  history.replaceState(null, "", location.pathname + shown + location.hash);
  addEventListener("popstate", async () => {
    const html = location.search !== shown && (await fetchPage(location.search.slice(1)));
    if (html) replacePage(html);
  });
}
