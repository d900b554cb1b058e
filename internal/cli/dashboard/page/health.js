// What needs the user: servers in trouble and held changes. Then every server's state.

import { byId, clock, code, compact, copy, count, el, empty, fill, name, refresh, some, state, table } from "./dom.js";

const tones = { running: "good", starting: "busy", "needs login": "warn", failing: "bad", idle: "rest" };
const inTrouble = (server) => server.state === "failing" || server.state === "needs login";

export function showHealth({ configs = [], servers = [], held = [], searches_in: searchesIn = {} }, client) {
  // A client with no config of its own uses config.json.
  const owner = searchesIn[client] ? [client] : [client, ""];
  const own = (items) => items.filter((item) => !client || owner.includes(item.client));
  const faults = own(servers).filter(inTrouble);
  const waiting = faults.length + own(held).length;
  document.title = `${waiting ? `(${waiting}) ` : ""}mcpack dashboard`;
  refresh("faults", showFaults, faults);
  refresh("held", showHeld, own(held));
  refresh("servers", showServers, own(servers).map(({ since, ...still }) => still));
  refresh("config", (paths) => fill("config", paths.join(" · ")), configs);
  refresh("searches-in", (label) => fill("searches-in", configs.length > 1 && ` in ${label}`), searchesIn[client] ?? searchesIn[""], configs);
}

const sentence = (text) => text.charAt(0).toUpperCase() + text.slice(1) + (/[.?!]$/.test(text) ? "" : ".");

function showFaults(servers) {
  // One server that fails alike in several clients is one fault.
  const faults = Map.groupBy(servers, (server) => JSON.stringify([server.name, server.cause, server.remedy, server.host]));
  const card = (alike) => {
    const [{ name: title, state: how, cause, stderr, remedy, since, host }] = alike;
    return el("section", `alarm ${tones[how]}`,
      el("div", "heading",
        el("h2", "", name(title), how === "failing" ? " is failing" : " needs a login"),
        el("p", "quiet", [alike.map((server) => server.label).join(", "), host && `on ${host}`, since && clock(since)].filter(Boolean).join(" · ")),
      ),
      how === "failing" && el("p", "cause", el("bdi", "", sentence(cause))),
      stderr && output(stderr),
      el("p", "remedy", el("strong", "", "Remedy "), el("bdi", "", sentence(remedy))),
    );
  };
  fill("faults", ...(faults.size ? some([...faults.values()], 3, (few) => el("div", "stack", ...few.map(card))) : []));
}

// Scrolls if it is long, so it can take the focus.
function output(...text) {
  const pre = el("pre", "output", ...text);
  pre.tabIndex = 0;
  return pre;
}

function showHeld(changes) {
  const card = (change) => {
    const button = el("button", "plain", "Copy");
    button.addEventListener("click", () => copy(button, change.command));
    const lines = change.diff.split("\n").map((line) => el("span", { "+": "added", "-": "removed" }[line[0]], line));
    return el("section", "alarm warn",
      el("div", "heading",
        el("h2", "", name(change.subject), change.kind === "added" ? " is new, and held" : " has a change that is held"),
        el("p", "quiet", [change.client, clock(change.time)].filter(Boolean).join(" · ")),
      ),
      el("p", "cause", `Held because ${change.reasons.join("; ")}.`),
      output(...lines),
      el("p", "remedy command", el("strong", "", "To accept it"), code(change.command), button),
    );
  };
  fill("held", ...(changes.length ? some(changes, 1, (few) => el("div", "stack", ...few.map(card))) : []));
}

function showServers(servers) {
  const tally = (how) => servers.filter((server) => server.state === how).length;
  byId("servers-summary").textContent = Object.keys(tones).filter(tally).map((how) => `${tally(how)} ${how}`).join(", ");
  if (!servers.length) return fill("servers", empty("No servers are behind mcpack yet. ", code("mcpack init"), " moves your client's servers there."));
  const row = (server) => {
    const size = server.tools > 0 && count(server.tools, "tool") + (server.sent_tokens ? `, ${compact(server.sent_tokens)} tokens` : "");
    const notes = [server.label, server.mode === "direct" ? "not behind mcpack" : size, server.host && `on ${server.host}`];
    return [[name(server.name), el("bdi", "why quiet", notes.filter(Boolean).join(" · "))], state(tones[server.state] ?? "off", server.state)];
  };
  fill("servers", table(["Server", "State"], servers.map(row)));
}
