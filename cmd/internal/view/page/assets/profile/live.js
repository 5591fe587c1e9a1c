// The control that takes a window from a running process. The server makes a new page of it.

function showLive() {
  const form = $("live"), served = data.max_seconds > 0 && location.protocol.startsWith("http");
  if (!served) {
    form.hidden = !data.running;
    return refill(form, note("The process was running. For a few seconds of it, use ", code("latecc export -for=5s"), " or ", code("latecc serve"), "."));
  }
  const shown = new URLSearchParams(location.search).get("seconds");
  const seconds = element("input", { id: "seconds", type: "number", required: "", min: 1, max: data.max_seconds, value: shown ?? Math.min(5, data.max_seconds) });
  const status = element("p", { class: "faint", role: "status" });
  const describe = () => refill(status, shown ? `This is a window of ${shown} s. ` : data.running ? "This is the whole run so far. " : "The process has ended. ",
    element("button", { id: "whole", type: "button", click: () => load("") }, shown ? "Whole run" : "Refresh"));

  // The view carries over. Going to the URL that is shown would load nothing.
  function load(query) {
    if (query === location.search) location.reload();
    else location.assign(location.pathname + query + location.hash);
  }
  function record(event) {
    event.preventDefault();
    refill(status, `Recording for ${seconds.valueAsNumber} s…`);
    load("?seconds=" + seconds.valueAsNumber);
  }
  form.hidden = false;
  filled(form, { submit: record }, [(data.running || shown) && [element("label", {}, "The next ", seconds, " seconds "), element("button", { id: "record" }, "Record")], status]);
  addEventListener("pageshow", describe); // also after Back
  describe();
}
