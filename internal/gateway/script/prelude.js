// A script's globals and its event loop. The value of this file is the function that takes the worker's messages.

let lastNumber = 0;
const calls = new Map(); // those that wait for an answer, by number
const timers = new Map();
const failures = [];
let outcome; // set when the script's function has returned
let raced = false;

// A Call knows whether anything waits for it, so that no failure goes unseen.
class Call extends Promise {
  static [Symbol.species] = Promise;
  #awaited = false;
  static awaited = call => call.#awaited;
  then(resolved, rejected) {
    this.#awaited = true;
    return super.then(resolved, rejected);
  }
}

function request(op, name, body) {
  const waiter = { name, error: new Error() }; // made here, it has the caller's line
  waiter.promise = new Call((resolve, reject) => Object.assign(waiter, { resolve, reject }));
  calls.set(++lastNumber, waiter);
  host.send(op, lastNumber, body);
  return waiter.promise;
}

function answer(op, number, body, hasLongNumber) {
  const waiter = calls.get(number);
  calls.delete(number);
  if (op !== "error") return waiter.resolve(op === "text" ? body : hasLongNumber ? parseExactly(body) : parse(body));
  waiter.error.message = body.includes(waiter.name) ? body : `${waiter.name}: ${body}`;
  failures.push({ ...waiter, late: outcome !== undefined });
  waiter.reject(waiter.error);
}

const made = Object.create(null);
const tool = name => (made[name] ??= newTool(name));

// A tool also answers to tools.server.name.
function newTool(name) {
  const call = args => request("call", name, stringify(name) + "\n" + encode(args ?? {}, `the arguments of ${name}`));
  return new Proxy(call, { get: (_, key) => (isName(key) && !(key in call) ? tool(`${name}__${key}`) : call[key]) });
}

const isName = key => typeof key === "string" && key !== "then" && key !== "toJSON";
let knownNames;
const names = () => (knownNames ??= new Set(host.toolNames().split("\n").filter(Boolean)));

// Any name can be called, since the gateway knows best what to say of a wrong one.
const tools = new Proxy({}, {
  get: (plain, key) => (key === "tools" ? tools : isName(key) && !(key in plain) ? tool(key) : plain[key]),
  has: (_, key) => names().has(key),
  ownKeys: () => [...names()],
  getOwnPropertyDescriptor: (_, key) => (names().has(key) ? { value: tool(key), enumerable: true, configurable: true } : undefined),
});

// A timer's id is no number, so that it is not taken for the value of a script that ends with setTimeout.
class Timeout {
  ref() { return this; }
  unref() { return this; }
}

function startTimer(timer, id = new Timeout()) {
  if (typeof timer.callback !== "function") throw new TypeError("a timer needs a function");
  const ms = Math.min(Math.max(Math.ceil(timer.ms) || 0, 0), 2 ** 31 - 1);
  timers.set(++lastNumber, { ...timer, id, due: Date.now() + ms });
  host.send("sleep", lastNumber, String(ms));
  return id;
}

function clearTimer(id) {
  for (const [number, timer] of timers) if (timer.id === id) timers.delete(number);
}

// Wake-ups that are close together can arrive in any order, so the timers due before this one go first.
function wake(number) {
  const { due } = timers.get(number);
  const ready = [...timers].filter(([n, timer]) => timer.due < due || (timer.due === due && n <= number));
  for (const [n, timer] of ready.sort((a, b) => a[1].due - b[1].due)) {
    if (!timers.delete(n)) continue;
    if (timer.repeats) startTimer(timer, timer.id);
    (async () => timer.callback(...timer.args))().catch(fail);
  }
}

// The engine does not tell of a rejection that nothing handles. This is how scripts most often leave one.
const { forEach } = Array.prototype;
Array.prototype.forEach = function (callback, self) {
  return forEach.call(this, kindOf(callback) === "AsyncFunction" ? (...args) => callback.apply(self, args).catch(fail) : callback, self);
};

// A script that races its calls means to leave the slower ones behind.
for (const name of ["race", "any"]) {
  const original = Promise[name];
  Promise[name] = function (promises) {
    raced = true;
    return original.call(this, promises);
  };
}

const print = (...values) => void host.send("print", 0, format(values));

const provided = {
  tools,
  result: id => request("stored", "result", String(id)),
  console: { log: print, info: print, warn: print, error: print, debug: print, table: print, dir: value => print(value) },
  setTimeout: (callback, ms, ...args) => startTimer({ callback, ms, args }),
  setInterval: (callback, ms, ...args) => startTimer({ callback, ms, args, repeats: true }),
  clearTimeout: clearTimer,
  clearInterval: clearTimer,
  queueMicrotask: callback => void Promise.resolve().then(callback).catch(fail),
};
Object.assign(globalThis, provided);

// Few scripts use these, so they are compiled at first use.
const webNames = ["URL", "URLSearchParams", "TextEncoder", "TextDecoder", "btoa", "atob", "structuredClone"];
let web;
for (const name of webNames) {
  Object.defineProperty(globalThis, name, {
    configurable: true,
    get: () => (web ??= Function("host", host.webSource())(host))[name],
    set: value => Object.defineProperty(globalThis, name, { value, writable: true }),
  });
}

function advice(error) {
  const message = String(error.message);
  if (message === "result is not initialized") return ". The variable hides the function result; give it another name.";
  if (message.includes("not initialized")) return "";
  if (message === "invalid string length") return ". A string cannot be longer than the memory limit (scripts.memoryMB) allows.";
  if (error instanceof ReferenceError) {
    return `. A script has no files, network, environment or modules. Beside the language it has: ${[...Object.keys(provided), ...webNames].join(", ")}. Call a tool as tools.NAME(arguments).`;
  }
  if (message === "stack overflow") return ". Calls are nested past the limit on recursion; use a loop.";
  if (error instanceof TypeError && /bigint/i.test(message)) return ". Integers past 2^53 are BigInts, to keep their digits. Compare them with < and >, or convert with Number() or String().";
  return "";
}

function fail(error) {
  // An engine that has no room for an error throws null.
  if (error === null) return host.send("memory", 0, "it threw null, most likely because");
  if (error instanceof InternalError && ["out of memory", "string too long"].includes(error.message)) return host.send("memory", 0, "");
  if (!(error instanceof Error)) return host.send("throw", 0, `it threw ${show(error)}`);
  const line = /<eval>:(\d+)/.exec(error.stack)?.[1] ?? 0;
  host.send("throw", Number(line), String(error) + advice(error));
}

// idle ends the script if nothing is left to wait for. Calls that it did not await
// are finished first, and so are its timers if it has no value to give.
function idle() {
  const waits = calls.size > 0 || (timers.size > 0 && outcome?.value === undefined);
  if (waits && !(outcome && raced)) return;
  if (!outcome) return host.send("throw", 0, "it awaits a promise that never settles: no call or timer is pending");
  const unseen = failures.find(failure => !Call.awaited(failure.promise));
  if (unseen) return fail(unseen.error);
  for (const { error, late } of failures) if (late) print(`A call failed after the script's end: ${error.message}`);
  const { value } = outcome;
  host.send("return", 0, value === undefined ? "" : typeof value === "string" ? value : encode(value, "the returned value"));
}

(op, number, body, hasLongNumber) => {
  try {
    if (op === "start") body().then(value => (outcome = { value: value instanceof Timeout ? undefined : value }), fail);
    else if (op === "idle") idle();
    else if (calls.has(number)) answer(op, number, body, hasLongNumber);
    else if (timers.has(number)) wake(number);
  } catch (error) {
    fail(error);
  }
};
