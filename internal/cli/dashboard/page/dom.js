// Builds elements. Strings only ever become text nodes, so what servers and models wrote stays text.

export const byId = (id) => document.getElementById(id);

export function el(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children.filter(Boolean));
  return node;
}

export function svg(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

export const fill = (id, ...children) => byId(id).replaceChildren(...children.filter(Boolean));

// Isolated, so that a right-to-left mark in foreign text cannot reorder what is around it.
export const name = (text) => el("bdi", "name", text);
export const prose = (text) => el("bdi", "prose", text);
export const empty = (...text) => el("p", "empty", ...text);
export const code = (text) => el("code", "", text);

const minus = (text) => text.replace("-", "−");
export const number = (n) => minus(n.toLocaleString("en-US"));
export const compact = (n) => minus(n.toLocaleString("en-US", { notation: "compact", maximumSignificantDigits: 3 }));
export const count = (n, one, many = one + "s") => `${number(n)} ${n === 1 ? one : many}`;
export const signed = (n) => el("span", n < 0 ? "loss" : "", number(n));

export function duration(ms) {
  if (ms >= 1000) return `${compact(ms / 1000)} s`;
  return `${ms >= 10 ? Math.round(ms) : Math.round(ms * 10) / 10} ms`;
}

export function bar(value, most) {
  const filled = el("span");
  filled.style.width = `${(100 * value) / Math.max(most, 1)}%`;
  return el("span", "bar", filled);
}

export function table(headings, rows) {
  const row = (tag, cells) => el("tr", "", ...cells.map((cell) => el(tag, "", ...[cell].flat())));
  return el("table", "", el("thead", "", row("th", headings)), el("tbody", "", ...rows.map((cells) => row("td", cells))));
}

// Shows the first few items, and the rest behind a disclosure.
export function some(items, few, render) {
  if (items.length <= few + 1) return [render(items)];
  const more = el("details", "", el("summary", "", `${number(items.length - few)} more`));
  more.addEventListener("toggle", () => more.append(render(items.slice(few))), { once: true });
  return [render(items.slice(0, few)), more];
}
