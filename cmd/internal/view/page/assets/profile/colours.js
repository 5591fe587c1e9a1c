// The colours of boxes and spans. Each is pale under dark text, and deep under light text.

const tone = (hue, saturation, shift = 0) => `light-dark(hsl(${hue} ${saturation}% ${77 + shift}%), hsl(${hue} ${saturation * 0.62}% ${27 + shift / 2}%))`;

// origins are in the order of their numbers. shade, from 0 to 1, sets packages apart.
const origins = [
  ["your code", (shade) => tone(16 + 16 * shade, 95, -1)],
  ["dependencies", (shade) => tone(115 + 45 * shade, 48, -2)],
  ["standard library", (shade) => tone(42 + 12 * shade, 82, 6 * shade - 6)],
  ["runtime", (shade) => tone(30, 14, 4 * shade)],
];
const colours = { plain: tone(210, 12, 9), waiting: tone(208, 80, 2), match: tone(292, 85, 2) };

const functionColour = (f) => origins[f.origin][1]((hashOf(f.package) % 101) / 100);
const isFolded = (frame) => frame.name === "[folded]";

// changeColour is red for growth and blue for shrinking, the deeper the larger the change is in proportion.
function changeColour(before, after) {
  const change = (after - before) / Math.max(before, after), hue = change > 0 ? 4 : 214;
  return `color-mix(in oklab, light-dark(hsl(${hue} 95% 72%), hsl(${hue} 80% 37%)) ${Math.round(100 * Math.sqrt(Math.abs(change)))}%, ${colours.plain})`;
}

function boxColour(box) {
  if (matching()?.has(box.frame)) return colours.match;
  if (box.tree.base) return changeColour(box.base, box.value);
  if (!box.frame || isFolded(box.frame) || box.frame.name === "[not known]") return colours.plain;
  return box.frame.mark ? colours.waiting : functionColour(box.frame);
}

const legend = (entries, ...more) =>
  element("div", { class: "legend" }, entries.filter(Boolean).map(([name, colour]) => element("span", {}, element("i", { style: `background: ${colour}` }), name)), more);
