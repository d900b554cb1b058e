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

// Replaces what is in an element. What was open stays open, and the focus stays where it was.
export function fill(id, ...children) {
  const parent = byId(id);
  const all = (selector) => [...parent.querySelectorAll(selector)];
  const open = all("details").map((details) => details.open);
  const focus = all("button, summary, [tabindex]").indexOf(document.activeElement);
  parent.replaceChildren(...children.filter(Boolean));
  all("details").forEach((details, i) => (details.open = open[i] ?? details.open));
  all("button, summary, [tabindex]")[focus]?.focus({ preventScroll: true });
}

const shown = new Map();

// Renders the element of that id if its data has changed, but not while the reader is selecting text in it.
export function refresh(id, render, ...data) {
  const json = JSON.stringify(data);
  const selection = getSelection();
  if (shown.get(id) === json || (selection.type === "Range" && byId(id).contains(selection.anchorNode))) return;
  shown.set(id, json);
  render(...data);
}

// Gives a menu these options after its first. The chosen one stays, and so do the elements, in case the menu is open.
export function offer(id, values, title = (value) => value) {
  const menu = byId(id);
  const options = () => [...menu.options].slice(1);
  for (const option of options()) if (!values.includes(option.value) && !option.selected) option.remove();
  for (const value of values) {
    if (!options().some((option) => option.value === value)) menu.add(new Option(title(value), value), options().find((option) => option.value > value));
  }
}

export async function copy(button, text) {
  const title = (button.dataset.title ??= button.textContent);
  const copied = await navigator.clipboard?.writeText(text).then(() => true, () => false);
  button.textContent = byId("said").textContent = copied ? "Copied" : "Not allowed; select the text";
  setTimeout(() => ((button.textContent = title), fill("said")), 2000);
}

export async function fetchJSON(path, parameters) {
  let response;
  try {
    response = await fetch(`api/${path}?${new URLSearchParams(parameters)}`);
  } catch {
    throw new Error("mcpack does not answer, so this is how things last were. Start it again with: mcpack dashboard");
  }
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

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

// The time of day, with the date unless that is today.
export function clock(time) {
  const at = new Date(time);
  const day = at.toDateString() === new Date().toDateString() ? "" : at.toLocaleDateString("en-US", { month: "short", day: "numeric" }) + " ";
  return day + at.toLocaleTimeString("en-GB");
}

export function bar(value, most) {
  const filled = el("span");
  filled.style.width = `${(100 * value) / Math.max(most, 1)}%`;
  return el("span", "bar", filled);
}

// A state, in words beside a dot of its colour: good, busy, warn, bad or off.
export const state = (tone, text) => el("span", `state ${tone}`, text);

export function table(headings, rows) {
  const row = (tag, cells) => el("tr", "", ...cells.map((cell) => el(tag, "", ...[cell].flat())));
  return el("table", "", el("thead", "", row("th", headings)), el("tbody", "", ...rows.map((cells) => row("td", cells))));
}

// Shows the first few items, and the rest behind a disclosure.
export function some(items, few, render) {
  if (items.length <= few + 1) return [render(items)];
  return [render(items.slice(0, few)), el("details", "", el("summary", "", `${number(items.length - few)} more`), render(items.slice(few)))];
}
