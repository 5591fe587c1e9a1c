// Numbers, spelled as in the terminal.

export const unknown = "-";

const scaled = (step, ...units) => (x) => {
  if (x == null) return unknown;
  let unit = 0;
  for (; Math.abs(x) >= 999.5 && unit < units.length - 1; unit++) x /= step;
  return fixed(x, unit === 0 || Math.abs(x) >= 99.95 ? 0 : Math.abs(x) >= 9.995 ? 1 : 2) + units[unit];
};

// Go rounds an exact half to the even digit, and toFixed away from zero.
export function fixed(x, digits) {
  const halves = x * 2 ** (digits + 1), isHalf = Number.isInteger(halves) && halves % 2 !== 0;
  return (isHalf ? (2 * Math.round((x * 10 ** digits) / 2)) / 10 ** digits : x).toFixed(digits);
}

export const duration = scaled(1000, "ns", "µs", "ms", "s");
export const bytes = scaled(1024, "B", "KiB", "MiB", "GiB", "TiB");
const wholeNumbers = new Intl.NumberFormat("en-US", { maximumFractionDigits: 0 });
export const count = (n) => (n == null ? unknown : wholeNumbers.format(n));
export const counted = (n, noun) => `${count(n)} ${noun}${Math.round(n) === 1 ? "" : "s"}`;
export const percent = (part, whole) => (part == null || !whole ? unknown : fixed((100 * part) / whole, 1) + "%");
export const estimate = (text, estimated = true) => (estimated && text !== unknown ? "~" + text : text);
export const sum = (values) => values.reduce((a, b) => a + b, 0);
export const extent = (values) => [values.reduce((a, b) => Math.min(a, b)), values.reduce((a, b) => Math.max(a, b))];
