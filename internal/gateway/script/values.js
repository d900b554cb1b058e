// How values enter and leave a script. This file and prelude.js run as one.

const host = {};
for (const name of Object.getOwnPropertyNames(globalThis).filter(name => name.startsWith("host_"))) {
  host[name.slice("host_".length)] = globalThis[name];
  delete globalThis[name];
}

const { parse, stringify, rawJSON } = JSON;

// An integer that a number would round is a BigInt, and is written with all its digits.
const exact = (value, source) =>
  typeof value === "number" && !Number.isSafeInteger(value) && /^-?\d+$/.test(source) ? BigInt(source) : value;

const parseExactly = text => parse(text, (key, value, context) => exact(value, context.source));

BigInt.prototype.toJSON = function () { return rawJSON(String(this)); };

JSON.parse = (text, reviver) => {
  if (typeof text === "object" && text !== null && (Array.isArray(text) || text.toString === Object.prototype.toString)) {
    throw new TypeError("JSON.parse was given an object, and not text. A tool's result is parsed already");
  }
  text = String(text);
  if (!host.hasLongNumber(text)) return parse(text, reviver);
  if (typeof reviver !== "function") return parseExactly(text);
  return parse(text, function (key, value, context) { return reviver.call(this, key, exact(value, context.source), context); });
};

const kindOf = value => Object.prototype.toString.call(value).slice("[object ".length, -1);

const remedies = { Promise: "await it", Map: "use Object.fromEntries(map)", Set: "use [...set]", Uint8Array: "use [...bytes]" };

// encode is JSON.stringify, but it refuses what that would turn into {} or null, or leave out.
function encode(whole, what) {
  const refuse = (key, kind) => {
    throw new TypeError(`JSON cannot hold the ${kind} in ${what}${key ? ` (at "${key}")` : ""}${remedies[kind] ? "; " + remedies[kind] : ""}`);
  };
  try {
    return stringify(whole, function (key, value) {
      const type = typeof value;
      if (type === "number" && !Number.isFinite(value)) refuse(key, String(value));
      if (type === "function" || type === "symbol") refuse(key, type);
      if (value === null && this[key] instanceof Date) refuse(key, "invalid Date");
      if (type !== "object" || value === null || Array.isArray(value)) return value;
      if (value instanceof Error) return { name: value.name, message: value.message, ...value };
      return kindOf(value) === "Object" ? value : refuse(key, kindOf(value));
    });
  } catch (error) {
    if (error?.message?.includes("circular")) error.message = `JSON cannot hold the circular reference in ${what}`;
    throw error;
  }
}

// show is for console.log, which takes anything.
function show(whole) {
  if (typeof whole !== "object" || whole === null || whole instanceof Error) return String(whole);
  const path = [];
  return stringify(whole, function (key, value) {
    const type = typeof value;
    if (type === "function" || type === "symbol" || (type === "number" && !Number.isFinite(value))) return String(value);
    if (type !== "object" || value === null) return value;
    while (path.length > 0 && path.at(-1).shown !== this) path.pop();
    if (path.some(step => step.value === value)) return "[circular]";
    let shown = value;
    if (value instanceof Error || value instanceof RegExp || value instanceof Promise) shown = String(value);
    else if (!Array.isArray(value) && Symbol.iterator in value) shown = [...value];
    path.push({ value, shown });
    return shown;
  });
}

function format(values) {
  if (typeof values[0] !== "string" || values.length === 1) return values.map(show).join(" ");
  const first = values.shift().replace(/%[sdifoOj]/g, mark => (values.length > 0 ? show(values.shift()) : mark));
  return [first, ...values.map(show)].join(" ");
}
