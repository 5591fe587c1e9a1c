// The timeline of one slow call: a track for its goroutine, and for each that it waited on.

import { code, element, note } from "../shared/dom.js";
import { counted, duration } from "../shared/numbers.js";
import { callParts, colours, functionColour, legend, origins, partColours } from "./colours.js";
import { functions, placeOf } from "./data.js";
import { fileAndLine, toSource } from "./links.js";
import { timeline } from "./timeline.js";
import { namesWaker, wakerVerb } from "./waits.js";

const spanColours = { runnable: partColours.runnable, syscall: partColours.syscall, gc: partColours.GC };
const spellPlace = (at) => at.f.name + (at.line > 0 ? " at " + fileAndLine(at) : "");

function describeSpan(span) {
  const at = span.at && placeOf(span.at), by = span.woken_by && placeOf(span.woken_by);
  const length = duration(span.length) + (span.cut ? " of this timeline" : "");
  if (!span.name) return { ...span, colour: functionColour(at.f), text: at.f.short, title: `${at.f.name}: ${length}`, changes: toSource(at) };
  const ending = by && namesWaker(span.name, by) && `${wakerVerb(span.name)} `;
  return {
    ...span,
    colour: spanColours[span.name] ?? colours.waiting,
    changes: at && toSource(at),
    text: span.name + (ending ? `, ${ending}${by.f.short}` : ""),
    title: [`${span.name}: ${length}`, at && "in " + spellPlace(at), ending && ending + spellPlace(by), span.waker && `made runnable by goroutine ${span.waker}`].filter(Boolean).join("\n"),
  };
}

export function callTimeline(call, flags) {
  const t = call.timeline, f = functions[call.function], command = code("latecc export -format=trace " + flags);
  if (!call.has_timeline) return note("The flight recorder does not have this call. A short window, or a larger LATECC_RING, keeps more.");
  if (!t) return note("The page has no room for this call's timeline. ", command, " writes it for Perfetto.");
  const label = (title, ...more) => element("div", { class: "label" }, title, more);
  const tracks = (t.tracks ?? []).map((track) => ({
    label: label(`goroutine ${track.goroutine}`, track.function != null && element("div", { class: "faint", title: functions[track.function].name }, functions[track.function].short)),
    spans: track.spans.map(describeSpan), marked: track.path,
  }));
  if (t.phases.length > 0) tracks.push({ label: label("collector"), spans: t.phases.map((phase) => ({ ...describeSpan(phase), colour: partColours.GC })) });
  return element("div", { id: "call-timeline" },
    timeline(`Timeline of a call of ${f.name}`, [0, call.wall_ns], tracks),
    legend([...origins.slice(0, 3).map(([name, colour]) => [name, colour(0.5)]), ...callParts.slice(1), ["critical path", "var(--text)"]]),
    note("Only timed calls have spans. ",
      t.least_ns > 0 && `Those under ${duration(t.least_ns)} are left out. `,
      t.more_tracks > 0 && `Left out: ${counted(t.more_tracks, "goroutine")} with less of the path. `,
      command, " writes all of it for Perfetto."));
}
