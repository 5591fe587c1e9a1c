// Building the document. Data reaches it through append and setAttribute alone, so it stays text.

export const data = JSON.parse(document.getElementById("data").textContent);
export const $ = (id) => document.getElementById(id);

// filled adds attributes, listeners and children to a node. It skips what is null or false.
export function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else if (value != null && value !== false) node.setAttribute(name, value);
  }
  for (const child of [children].flat(Infinity)) if (child) node.append(child);
  return node;
}

export function refill(node, ...children) {
  node.replaceChildren();
  return filled(node, {}, children);
}

export const element = (tag, attributes, ...children) => filled(document.createElement(tag), attributes, children);
export const note = (...text) => element("p", { class: "faint" }, text);
export const aside = (text) => element("span", { class: "faint" }, ` (${text})`);
export const warning = (...text) => element("p", { class: "warning" }, text);
export const code = (text) => element("code", {}, text);
export const part = (title, ...content) => [element("h3", {}, title), content];
export const definitions = (pairs) => element("dl", {}, pairs.filter(Boolean).map(([name, text]) => [element("dt", {}, name), element("dd", {}, text)]));

export function showHeader() {
  filled($("header"), {}, [
    element("h1", {}, data.title),
    (data.facts ?? []).map((fact) => note(fact)),
    (data.warnings ?? []).map((text) => warning(text)),
  ]);
}
