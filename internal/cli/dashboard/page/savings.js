// What was saved, against what each client would have sent to its model.

import { kinds, showDays } from "./chart.js";
import { code, compact, count, el, fill, number, refresh, signed } from "./dom.js";

export function showSavings({ focus, savings: first }, client) {
  const { uncounted_connections: uncounted, by_client: counted } = first.context;
  const older = uncounted > 0 || (!counted.length && first.total_saved_tokens !== 0) ? first.total_saved_tokens : null;
  refresh("total", showTotal, focus.savings, client, older !== null);
  refresh("baseline", showBaseline, focus.savings, focus.earlier, client, older);
  refresh("chart", showDays, focus.days);
}

const share = ({ reduction_percent: percent, saved_tokens: saved }) => `${number(Math.abs(percent))}% ${saved < 0 ? "more" : "less"}`;

function showTotal(savings, client, hasOlder) {
  const total = savings.saved_tokens;
  const parts = { discovery: savings.schemas, results: savings.results, pages: savings.pages };
  const used = savings.without_tokens > 0 || savings.with_tokens > 0;
  const advice = client || hasOlder ? [] : [" Run ", code("mcpack init"), " and use your client."];
  fill(
    "total",
    el("p", total < 0 ? "total loss" : "total", el("strong", "", number(Math.abs(total))), total < 0 ? " tokens lost" : " tokens saved"),
    used ? el("p", "quiet", savings.without_tokens > 0 && `${share(savings)} than the model would have got`) : el("p", "quiet", `Nothing is recorded ${hasOlder ? "in this way yet" : "for this period"}.`, ...advice),
  );
  fill("parts", ...Object.entries(parts).map(([kind, part]) =>
    el("div", "",
      el("dt", "", el("span", `swatch ${kind}`), kinds[kind]),
      el("dd", "", signed(part.saved_tokens)),
      el("dd", "quiet", part.without_tokens || part.with_tokens ? `${compact(part.without_tokens)} without mcpack, ${compact(part.with_tokens)} with it` : "Not used"),
    ),
  ));
}

function showBaseline({ by_client: clients }, earlier, client, older) {
  const row = (own) =>
    el("div", "",
      el("dt", "", own.client === "other" ? "other clients" : own.client),
      el("dd", "figure", signed(own.saved_tokens), own.without_tokens > 0 && el("span", "quiet", ` ${share(own)}`)),
      el("dd", "quiet", `Baseline: ${own.baseline}.`),
    );
  fill(
    "baseline",
    clients.length > 0 && el("dl", "clients", ...clients.map(row)),
    el("p", "quiet",
      "Token counts are estimates, and days are in UTC.",
      client && clients[0]?.client === "other" && ` The savings of ${client} are counted with those of all other clients.`,
      earlier !== 0 && ` The total includes ${number(earlier)} from before the chart begins.`,
      older !== null && ` Use from before this count began is left out. By the first method, which flatters, the whole period comes to ${count(older, "token")}.`,
    ),
  );
}
