// The latest calls, newest first, with each script's own under it.

import { clock, code, duration, el, empty, fill, name, number, state, table } from "./dom.js";

const tones = { done: "good", "tool error": "warn", failed: "bad", "timed out": "bad", denied: "warn", declined: "off", held: "warn", cancelled: "off" };
const keyOf = (call) => call.time + call.tool;
let seen = new Set();
let lastAsked;

export function showCalls({ calls, more, problem }, asked) {
  const groups = [];
  for (const call of calls) {
    if (call.parent && call.parent === groups[0]?.[0].id) groups[0].push(call);
    else groups.unshift([call]);
  }
  const ordered = groups.flat();
  const list = table(["Tool", "Outcome", "Took", "Tokens", "Client", "Time"], groups.flatMap((group) => group.map(row)));
  const sameFilter = lastAsked === JSON.stringify(asked);
  groups.flatMap((group) => group.map((_, i) => i > 0)).forEach((inner, i) => {
    const { classList } = list.tBodies[0].rows[i];
    classList.toggle("inner", inner);
    classList.toggle("fresh", sameFilter && !seen.has(keyOf(ordered[i])));
  });
  seen = new Set(calls.map(keyOf));
  lastAsked = JSON.stringify(asked);

  const none = asked.tool || asked.errors ? "No recent call matches." : "Calls will show here as they happen.";
  fill(
    "calls",
    problem && el("p", "notice", problem),
    calls.length ? list : !problem && empty(none),
    more && el("p", "quiet", code("mcpack log"), " has the earlier ones."),
  );
}

function row(call, place) {
  const previewed = !call.parent && call.sent_tokens !== call.tokens;
  const note = [call.reason, call.parent && !place && "from a script", previewed && `sent as a preview of ${number(call.sent_tokens)}`].filter(Boolean).join("; ");
  return [
    [name(call.tool || "(no name)"), note && el("bdi", "why quiet", note)],
    state(tones[call.outcome] ?? "off", call.outcome),
    duration(call.ms),
    number(call.tokens),
    el("bdi", "who", [call.client, call.caller].filter(Boolean).join("/") || "–"),
    clock(call.time),
  ];
}
