// The controls of a served page, and what has become of its processes.

import { $, code, data, element, filled, note, refill } from "../shared/dom.js";
import { duration } from "../shared/numbers.js";
import { sentence } from "./links.js";
import { cancelLoad, isServed, keepQuery, leaving, load } from "./server.js";

const wholeRun = { since: null, until: null };

// fateOf takes the processes that are running now, or null if the server did not say.
function fateOf(running) {
  if (!running) return "The server does not answer. The page keeps what it shows.";
  if (running.some((p) => data.identities.includes(p.identity))) return "";
  return running.length > 0 ? `The process has ended, and PID ${running[0].pid} has replaced it. The page still shows the old one.` : "The process has ended.";
}

export function showLive() {
  const form = $("live");
  if (!isServed) {
    form.hidden = !data.running;
    return refill(form, note("The process was running. For a few seconds of it, use ", code("latecc export -for=5s"), " or ", code("latecc serve"), "."));
  }
  const seconds = element("input", { id: "seconds", type: "number", required: "", min: 1, max: data.max_seconds, value: Math.min(5, data.max_seconds) });
  const collect = element("input", { id: "gc", type: "checkbox" }), status = element("p", { class: "faint", role: "status" }), fate = element("p", { id: "fate", role: "status" });
  const recorder = element("span", {}, element("label", {}, "The next ", seconds, " s "), element("label", { title: "at both ends, so that Heap shows what grew" }, collect, "collect garbage "), element("button", { id: "record" }, "Record"));
  const button = (id, click, text) => element("button", { id, type: "button", click }, text);
  const isPart = data.is_window || data.is_range;
  const what = data.is_window ? `This is a window of ${duration(data.wall_ns)}. ` : isPart ? "This is a part of the run. " : data.running ? "This is the whole run so far. " : "This is the whole run. ";
  const describe = (failure) => refill(status, failure && element("span", { id: "failure", class: "worse" }, sentence(failure), " "), what, button("whole", () => load(wholeRun), isPart ? "Whole run" : "Refresh"));

  let countdown = null;
  addEventListener("loading", ({ detail }) => {
    clearInterval(countdown);
    if ("failure" in detail) return describe(detail.failure);
    const end = Date.now() + 1000 * detail.seconds, left = element("span", { id: "countdown" });
    const tick = () => refill(left, end > Date.now() ? `Recording: ${Math.ceil((end - Date.now()) / 1000)} s left. ` : "Loading… ");
    refill(status, tick(), button("cancel", cancelLoad, "Cancel"));
    countdown = setInterval(tick, 250);
  });

  async function check() {
    const running = await fetch("running.json", { signal: leaving.signal }).then((response) => response.json()).catch(() => null);
    if (leaving.signal.aborted) return;
    if (fate.textContent !== fateOf(running)) refill(fate, fateOf(running));
    recorder.hidden = running?.length === 0;
  }
  const checking = setInterval(() => document.hidden || check(), 1000);
  leaving.signal.addEventListener("abort", () => [checking, countdown].forEach(clearInterval));

  function record(event) {
    event.preventDefault();
    load({ ...wholeRun, request: null, seconds: seconds.valueAsNumber, gc: collect.checked && 1 });
  }
  filled(form, { submit: record }, [recorder, status, fate]).hidden = false;
  recorder.hidden = !data.running;
  describe();
  keepQuery();
}
