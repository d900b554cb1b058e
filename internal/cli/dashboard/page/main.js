// Loads the overview and fills in each section.

import { kinds, showDays } from "./chart.js";
import { bar, byId, code, compact, count, duration, el, empty, fill, name, number, prose, signed, some, table } from "./dom.js";
import { fetchJSON, tryQuery } from "./search.js";

// The figures are not live, so that nothing moves under the reader. They are
// fetched again on coming back to the tab, and while a server is starting.
const startingDelay = 1500;
const shown = new Map();
let latest = 0;

async function load() {
  const turn = ++latest;
  try {
    const overview = await fetchJSON(`api/overview?days=${document.querySelector("#period :checked").value}`);
    if (turn !== latest) return;
    show(overview);
    if (overview.servers?.some((server) => server.state === "starting")) setTimeout(() => turn === latest && load(), startingDelay);
  } catch (error) {
    if (turn === latest) showProblems([error.message]);
  }
  document.querySelector("main").ariaBusy = false;
}

function show({ config, savings, analytics, days, earlier, servers = [], tools = [], problems = [] }) {
  // A section that has not changed keeps its focus and what was opened in it.
  const section = (render, ...data) => {
    const json = JSON.stringify(data);
    if (shown.get(render) !== json) render(...data);
    shown.set(render, json);
  };
  fill("config", config);
  showProblems(problems);
  section(showSavings, savings, earlier);
  section(showDays, days);
  section(showActivity, analytics);
  section(showServers, servers);
  section(showTop, analytics);
  section(showMissed, analytics);
  section(showUnused, analytics, tools);
}

const showProblems = (problems) => fill("problems", ...problems.map((problem) => el("p", "problem", problem)));

function showSavings(savings, earlier) {
  const { discovery, results, total_saved_tokens: total } = savings;
  const parts = {
    discovery: [discovery.baseline_tokens, discovery.list_tokens + discovery.search_tokens, "list and searches"],
    results: [results.original_tokens, results.preview_tokens + results.read_tokens, "previews and reads"],
    pages: [savings.raw_input_tokens, savings.final_tokens, "Markdown"],
  };
  const used = Object.values(parts).some(([without, spent]) => without || spent);
  const whole = Object.values(parts).reduce((sum, [without]) => sum + without, 0);
  const share = whole ? `${number(Math.round((1000 * Math.abs(total)) / whole) / 10)}% ${total < 0 ? "above" : "below"} the baseline` : "";

  fill(
    "total",
    el("p", total < 0 ? "total loss" : "total", el("strong", "", number(Math.abs(total))), total < 0 ? " tokens lost" : " tokens saved"),
    used ? el("p", "quiet", share) : el("p", "quiet", "Nothing is recorded for this period. Run ", code("mcpack init"), " and use your client, or try ", code("mcpack pack URL"), "."),
    discovery.saved_tokens < 0 &&
      el("p", "notice", "Searching cost more than listing every tool would. With few tools, set ", code('"expose": "all"'), " in the config."),
  );
  fill("parts", ...Object.entries(parts).map(([kind, [without, spent, on]]) =>
    el("div", "",
      el("dt", "", el("span", `swatch ${kind}`), kinds[kind]),
      el("dd", "", signed(without - spent)),
      el("dd", "quiet", without || spent ? `${compact(without)} before, ${compact(spent)} as ${on}` : "Not used"),
    ),
  ));
  fill("baseline", `The baseline is ${savings.baseline}. Token counts are estimates, and days are in UTC.`,
    earlier !== 0 && ` The total includes ${number(earlier)} from before the chart begins.`);
}

function showActivity(a) {
  const figure = (title, value) => el("div", "", el("dt", "quiet", title), el("dd", "", value));
  const bound = (ms) => (!a.calls ? "–" : ms > 300000 ? "> 5 min" : `≤ ${duration(ms)}`);
  fill(
    "activity",
    figure("Searches", number(a.searches)),
    figure("With no hit", number(a.searches_without_hit)),
    figure("Calls", number(a.calls)),
    figure("Errors", number(a.errors)),
    figure("Denied", number(a.denials)),
    figure("Median call", bound(a.latency_p50_ms)),
    figure("95% of calls", bound(a.latency_p95_ms)),
  );
}

function showServers(servers) {
  if (!servers.length) return fill("servers", empty("No servers are behind mcpack yet. ", code("mcpack init"), " moves your client's servers there."));
  const row = (server) => [
    [
      name(server.name),
      server.state && el("span", server.problem ? "tag loss" : "tag", server.state),
      server.problem ? el("bdi", "why loss", server.problem) : bar(server.tokens, servers[0].tokens),
    ],
    number(server.tools),
    number(server.tokens),
  ];
  fill("servers", table(["Server", "Tools", "Tokens"], servers.map(row)));
}

function showTop({ top_tools: top, worth_pinning: pins }) {
  if (!top.length) return fill("top", empty("No tool was called in this period."));
  const row = (tool) => [
    [
      name(tool.name),
      pins.includes(tool.name) && el("span", "tag good", "worth pinning"),
      tool.denials > 0 && el("span", "tag loss", `${number(tool.denials)} denied`),
      bar(tool.calls, top[0].calls),
    ],
    number(tool.calls),
    el("span", tool.errors ? "loss" : "", number(tool.errors)),
    tool.calls ? duration(tool.latency_mean_ms) : "–",
  ];
  fill(
    "top",
    ...some(top, 6, (tools) => table(["Tool", "Calls", "Errors", "Mean"], tools.map(row))),
    pins.length > 0 && el("p", "quiet", "A tool that most conversations need costs less when it is listed: add it to ", code("pinned"), " in the config."),
  );
}

function showMissed({ missed_queries: queries, searches_without_hit: misses, searches }) {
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
    el("p", "quiet", "The model looked for these and found no tool. Choose one to try it now."),
    ...some(queries, 6, (queries) => table(["Query", "Times"], queries.map(row))),
  );
}

function showUnused({ never_used: names }, tools) {
  const idle = new Set(names);
  const unused = tools.filter((tool) => idle.has(tool.name));
  if (!unused.length) return fill("unused", empty(tools.length ? "Every tool was called in this period." : "There are no tools yet."));
  const tokens = unused.reduce((sum, tool) => sum + tool.tokens, 0);
  const row = (tool) => [[name(tool.name), prose(tool.description)], number(tool.tokens)];
  fill(
    "unused",
    el("p", "quiet", `${number(unused.length)} of ${count(tools.length, "tool")} had no call in this period. Their definitions come to ${count(tokens, "token")}.`),
    ...some(unused, 5, (tools) => table(["Tool", "Tokens"], tools.map(row))),
  );
}

byId("period").addEventListener("change", load);
document.addEventListener("visibilitychange", () => document.hidden || load());
load();
