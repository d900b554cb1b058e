// The globals of the web that scripts reach for, as the body of a function of host.
"use strict";

class TextEncoder {
  encoding = "utf-8";
  encode(text = "") {
    const chars = host.encodeUTF8(String(text));
    const bytes = new Uint8Array(chars.length);
    for (let i = 0; i < chars.length; i++) bytes[i] = chars.charCodeAt(i);
    return bytes;
  }
}

class TextDecoder {
  encoding = "utf-8";
  constructor(label = "utf-8") {
    if (!/^utf-?8$/i.test(label)) throw new RangeError("TextDecoder reads only UTF-8 here");
  }
  decode(data = new Uint8Array()) {
    const bytes = ArrayBuffer.isView(data) ? new Uint8Array(data.buffer, data.byteOffset, data.byteLength) : new Uint8Array(data);
    const parts = [];
    const step = 8192; // well under the most arguments that a call takes
    for (let i = 0; i < bytes.length; i += step) parts.push(String.fromCharCode.apply(null, bytes.subarray(i, i + step)));
    return host.decodeUTF8(parts.join("")).replace(/^\ufeff/, "");
  }
}

const formEncode = text =>
  encodeURIComponent(text.toWellFormed()).replace(/[!'()~]/g, c => "%" + c.charCodeAt(0).toString(16).toUpperCase()).replaceAll("%20", "+");

const formDecode = text => text.replaceAll("+", " ").replace(/(%[\da-f]{2})+/gi, run => host.decodeUTF8(unescape(run)));

const pairsOf = query =>
  query.replace(/^\?/, "").split("&").filter(Boolean).map(pair => {
    const [name, ...value] = pair.split("=");
    return [formDecode(name), formDecode(value.join("="))];
  });

// The URL that some parameters belong to, which holds them as its search.
const owners = new WeakMap();

class URLSearchParams {
  #own;
  constructor(init = "") {
    const pairs = typeof init !== "object" ? pairsOf(String(init)) : Symbol.iterator in init ? [...init] : Object.entries(init);
    this.#own = pairs.map(([name, value]) => [String(name), String(value)]);
  }
  get #pairs() { return owners.has(this) ? pairsOf(owners.get(this).search) : this.#own; }
  set #pairs(pairs) {
    if (owners.has(this)) owners.get(this).search = new URLSearchParams(pairs);
    else this.#own = pairs;
  }
  get size() { return this.#pairs.length; }
  get(name) { return this.getAll(name)[0] ?? null; }
  getAll(name) { return this.#pairs.filter(pair => pair[0] === String(name)).map(pair => pair[1]); }
  has(name) { return this.getAll(name).length > 0; }
  append(name, value) { this.#pairs = [...this.#pairs, [String(name), String(value)]]; }
  delete(name) { this.#pairs = this.#pairs.filter(pair => pair[0] !== String(name)); }
  set(name, value) {
    const at = this.#pairs.findIndex(pair => pair[0] === String(name));
    this.delete(name);
    this.#pairs = this.#pairs.toSpliced(at < 0 ? Infinity : at, 0, [String(name), String(value)]);
  }
  sort() { this.#pairs = this.#pairs.toSorted(([a], [b]) => (a > b) - (a < b)); }
  forEach(callback) { for (const [name, value] of this) callback(value, name, this); }
  keys() { return this.#pairs.map(pair => pair[0]).values(); }
  values() { return this.#pairs.map(pair => pair[1]).values(); }
  entries() { return this.#pairs.map(pair => [...pair]).values(); }
  [Symbol.iterator]() { return this.entries(); }
  toString() { return this.#pairs.map(pair => pair.map(formEncode).join("=")).join("&"); }
  get [Symbol.toStringTag]() { return "URLSearchParams"; }
}

const escaped = text => String(text).replace(/[^!#-;=?-~]+/g, run => encodeURIComponent(run.toWellFormed()));

function marked(mark, value) {
  const text = escaped(value);
  const bare = text.startsWith(mark) ? text.slice(1) : text;
  return bare && mark + bare;
}

class URL {
  #search; #hash; #pathname;
  constructor(address, base = "") {
    Object.assign(this, JSON.parse(host.parseURL(String(address), String(base))));
    this.searchParams = new URLSearchParams();
    owners.set(this.searchParams, this);
  }
  static parse(address, base) {
    try { return new URL(address, base); } catch { return null; }
  }
  static canParse(address, base) { return URL.parse(address, base) !== null; }
  get search() { return this.#search; }
  set search(value) { this.#search = marked("?", value).replaceAll("#", "%23"); }
  get hash() { return this.#hash; }
  set hash(value) { this.#hash = marked("#", value); }
  get pathname() { return this.#pathname; }
  set pathname(value) { this.#pathname = escaped(value).replace(/[?#]/g, encodeURIComponent).replace(/^(?=[^/])/, this.hostname ? "/" : ""); }
  get host() { return this.hostname + (this.port && ":" + this.port); }
  set host(value) { [, this.hostname, this.port = this.port] = /^(.*?)(?::(\d+))?$/.exec(value); }
  get origin() { return this.hostname ? `${this.#scheme}//${this.host}` : "null"; }
  get #scheme() { return this.protocol.replace(/:?$/, ":"); }
  get href() {
    const user = this.username + (this.password && ":" + this.password);
    const authority = this.hostname || this.protocol === "file:" ? `//${user && user + "@"}${this.host}` : "";
    return this.#scheme + authority + this.pathname + this.search + this.hash;
  }
  set href(address) { Object.assign(this, JSON.parse(host.parseURL(String(address), ""))); }
  toString() { return this.href; }
  toJSON() { return this.href; }
}

function clone(value, seen) {
  if (typeof value === "function" || typeof value === "symbol") throw new TypeError(`a ${typeof value} cannot be cloned`);
  if (typeof value !== "object" || value === null) return value;
  if (seen.has(value)) return seen.get(value);
  if (value instanceof Date || value instanceof RegExp) return new value.constructor(value);
  if (value instanceof ArrayBuffer || ArrayBuffer.isView(value)) return value.slice();
  if (value instanceof Error) return Object.assign(new Error(value.message), { name: value.name });
  const copy = value instanceof Map ? new Map() : value instanceof Set ? new Set() : Array.isArray(value) ? new Array(value.length) : {};
  seen.set(value, copy);
  if (value instanceof Map) for (const [key, item] of value) copy.set(clone(key, seen), clone(item, seen));
  if (value instanceof Set) for (const item of value) copy.add(clone(item, seen));
  for (const key of Object.keys(value)) {
    Object.defineProperty(copy, key, { value: clone(value[key], seen), writable: true, enumerable: true, configurable: true });
  }
  return copy;
}

return {
  URL, URLSearchParams, TextEncoder, TextDecoder,
  btoa: text => host.btoa(String(text)),
  atob: text => host.atob(String(text)),
  structuredClone: value => clone(value, new Map()),
};
