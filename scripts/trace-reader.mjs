// Loads a trace with the engine of Chrome's performance panel. It prints each name with
// its count of spans, and how many arrows the engine could tie to spans at both ends.
import {analyzeTrace} from '@paulirish/trace_engine/analyze-trace.mjs';

const {data} = (await analyzeTrace(process.argv[2])).parsedTrace;
const spans = new Map();
for (const process of data.Renderer.processes.values()) {
  for (const thread of process.threads.values()) {
    for (const {name} of thread.entries.filter(entry => entry.cat === 'call')) {
      spans.set(name, (spans.get(name) ?? 0) + 1);
    }
  }
}
for (const [name, count] of spans) {
  console.log(name, count);
}
console.log('arrows', data.Flows.flows.length);
