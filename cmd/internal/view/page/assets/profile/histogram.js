// The histogram of one call's wall time.

import { counted, duration, estimate, extent } from "../shared/numbers.js";
import { logScale, plot, shape, xAxis } from "../shared/plot.js";

const binsPerOctave = 4;
const binStart = (bin) => 2 ** (bin / binsPerOctave);

// Heights go by the square root of the calls, so that a rare slow call stays visible.
export function histogram(f, width, height) {
  const bins = f.latency.histogram, top = 16, bottom = top + height;
  const x = logScale([binStart(bins[0][0] - 3), binStart(bins.at(-1)[0] + 4)], [22, width - 22], width / 56);
  const most = extent(bins.map(([, calls]) => calls))[1];
  const bars = bins.map(([bin, calls]) => {
    const tall = Math.max(height * Math.sqrt(calls / most), 2), left = x(binStart(bin)), right = x(binStart(bin + 1));
    return shape("rect", { class: "mark", x: left, width: Math.max(right - left - 1, 1), y: bottom - tall, height: tall },
      shape("title", {}, `${duration(binStart(bin))} to ${duration(binStart(bin + 1))}: ${estimate(counted(calls, "call"), f.partly_timed)}`));
  });
  const marker = (name, ns, anchor) => ns > 0 && [
    shape("line", { class: "reference", x1: x(ns), x2: x(ns), y1: top - 3, y2: bottom }),
    shape("text", { x: x(ns), dx: anchor === "end" ? -2 : 2, y: 10, "text-anchor": anchor }, name),
  ];
  return plot(width, bottom + 18, "Histogram of one call's wall time", xAxis(x, x.ticks, duration, top, bottom), bars, marker("p50", f.p50_ns, "end"), marker("p99", f.p99_ns, "start"));
}
