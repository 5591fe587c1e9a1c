// The profile's data, with objects in place of columns and numbers.

import { data } from "../shared/dom.js";

export function rowsOf(columns) {
  const fields = Object.keys(columns);
  return (columns[fields[0]] ?? []).map((_, i) => Object.fromEntries(fields.map((field) => [field, columns[field][i]])));
}

export const functions = rowsOf(data.functions);
const baseFunctions = data.base ? rowsOf(data.base.functions) : [];
export const functionNamed = new Map(functions.map((f) => [f.name, f]));
export const edges = rowsOf(data.edges).map((e) => ({ ...e, caller: functions[e.caller], callee: functions[e.callee] }));
// ofNewRun follows the title of what does not compare.
export const ofNewRun = data.base ? ", in the new run" : "";

export const placeOf = ([f, file, line]) => ({ f: functions[f], file: data.files[file], line });

// A mark is a frame that is no function.
export const marks = (data.marks ?? []).map((name) => ({ name, short: name, mark: true }));
export const frameOf = (number) => (number < 0 ? marks[-1 - number] : functions[number]);

// A short name drops the folders of the import path, unless two packages would then look alike.
const packageOf = (name) => name.match(/^(?:[\w.~%+-]*\/)*[\w~%+-]*/)[0];
export const lastElement = (path) => path.slice(path.lastIndexOf("/") + 1);
const namesakes = Map.groupBy(new Set(functions.map((f) => packageOf(f.name))), lastElement);

functions.forEach((f, i) => {
  const path = packageOf(f.name), last = lastElement(path);
  Object.assign(f, {
    id: i,
    package: path,
    short: namesakes.get(last).length > 1 ? f.name : f.name.slice(path.length - last.length),
    file: data.files[f.file],
    base: baseFunctions[i],
    latency: data.latencies[i],
    listing: data.listings[i],
  });
});
