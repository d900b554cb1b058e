// How the tools were used in the period: most, never, and looked for in vain.

import { bar, byId, code, copy, count, duration, el, empty, fill, name, number, offer, prose, refresh, some, table } from "./dom.js";
import { tryQuery } from "./search.js";

// No server's name has two underscores in a row.
const builtIn = "__";
const serverOf = (tool) => tool.server || builtIn;
let latest = { unused: [], offered: 0 };

export function showTools({ analytics, focus }, client) {
  const { calls, errors, denials, top_tools: top, unused = [], offered } = focus;
  const { searches, searches_without_hit: misses, latency_p50_ms: median, latency_p95_ms: slow } = analytics;
  refresh("activity", showActivity, { calls, errors, denials, searches, misses, median, slow }, client);
  refresh("top", showTop, top, analytics.worth_pinning);
  refresh("missed", showMissed, analytics.missed_queries, misses, searches, client);
  latest = { unused, offered };
  offer("server", [...new Set(unused.map(serverOf))], (server) => (server === builtIn ? "mcpack's own" : server));
  refreshUnused();
}

function showActivity(a, client) {
  const figure = (title, value) => el("div", "", el("dt", "quiet", title), el("dd", "", value));
  const bound = (ms) => (!ms ? "–" : ms > 300000 ? "> 5 min" : `≤ ${duration(ms)}`);
  const ofAll = [figure("Searches", number(a.searches)), figure("With no hit", number(a.misses)), figure("Median call", bound(a.median)), figure("95% of calls", bound(a.slow))];
  fill("activity", figure("Calls", number(a.calls)), figure("Errors", number(a.errors)), figure("Not allowed", number(a.denials)), ...(client ? [] : ofAll));
}

function showTop(top, pins) {
  if (!top.length) return fill("top", empty("No tool was called in this period."));
  const row = (tool) => [
    [
      name(tool.name),
      pins.includes(tool.name) && el("span", "tag good", "worth pinning"),
      tool.denials > 0 && el("span", "tag loss", `${number(tool.denials)} not allowed`),
      bar(tool.calls, top[0].calls),
    ],
    number(tool.calls),
    el("span", tool.errors ? "loss" : "", number(tool.errors)),
    tool.calls ? duration(tool.latency_mean_ms) : "–",
  ];
  fill(
    "top",
    ...some(top, 6, (tools) => table(["Tool", "Calls", "Errors", "Mean"], tools.map(row))),
    top.some((tool) => pins.includes(tool.name)) && el("p", "quiet", "A tool that most conversations need costs less when it is listed: add it to ", code("pinned"), " in the config."),
  );
}

function showMissed(queries, misses, searches, client) {
  if (!queries.length) {
    const why = misses ? `${count(misses, "search", "searches")} found nothing. The text was not kept.` : searches ? "Every search found a tool." : "Nothing was searched for in this period.";
    return fill("missed", empty(why));
  }
  const row = ({ query, count }) => {
    const button = el("button", "link", prose(query));
    button.addEventListener("click", () => tryQuery(query));
    return [button, number(count)];
  };
  fill(
    "missed",
    el("p", "quiet", `${client ? "The model of some client" : "The model"} looked for these and found no tool. Choose one to try it now.`),
    ...some(queries, 6, (queries) => table(["Query", "Times"], queries.map(row))),
  );
}

const chosen = () => latest.unused.filter((tool) => !byId("server").value || serverOf(tool) === byId("server").value);
const denyList = (tools) => JSON.stringify(tools.map((tool) => `!${tool.name}`).sort(), null, 2);
const refreshUnused = () => refresh("unused", showUnused, chosen(), latest.offered, byId("server").value);

function showUnused(unused, offered, server) {
  byId("deny").disabled = !unused.length;
  if (!unused.length) return fill("unused", empty(offered ? `Every tool${server && " of this server"} was called in this period.` : "There are no tools yet."));
  const tokens = unused.reduce((sum, tool) => sum + tool.sent_tokens, 0);
  const row = (tool) => [[name(tool.name), prose(tool.description)], number(tool.sent_tokens)];
  const which = server ? `${count(unused.length, "tool")} of this server` : `${number(unused.length)} of ${count(offered, "tool")}`;
  fill(
    "unused",
    el("p", "quiet", `${which} had no call in this period. Their definitions come to ${count(tokens, "token")}.`),
    el("details", "",
      el("summary", "", "The deny list, and where it goes"),
      el("p", "quiet", "Add its entries to a role in the client's config. With no roles yet, write ", code('"defaultRole": "lean", "roles": {"lean": ["*", …]}')),
      el("pre", "", denyList(unused)),
    ),
    ...some(unused, 5, (tools) => table(["Tool", "Tokens"], tools.map(row))),
  );
}

byId("server").addEventListener("change", refreshUnused);
byId("deny").addEventListener("click", () => copy(byId("deny"), denyList(chosen())));
