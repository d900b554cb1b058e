// The box that shows what a query would return.

import { byId, count, el, empty, fetchJSON, fill, name, prose } from "./dom.js";

let latest = 0;

export function tryQuery(query) {
  byId("query").value = query;
  byId("query").focus();
  search();
}

export async function search() {
  const query = byId("query").value.trim();
  const turn = ++latest;
  fill("found-summary", query && "Searching…");
  if (!query) return fill("found");
  try {
    const found = await fetchJSON("search", { q: query, client: byId("client").value });
    if (turn === latest) show(found);
  } catch (error) {
    if (turn !== latest) return;
    fill("found-summary", el("span", "loss", error.message));
    fill("found");
  }
}

function show({ reply, tokens }) {
  const { tools = [], more = [], notices = [], hint, total_available: total = 0 } = JSON.parse(reply);
  const hit = (tool, tag, text) => el("li", "", name(tool.name), el("span", "tag", tag), prose(text));
  const hits = [
    ...tools.map((tool) => hit(tool, "with schema", tool.schema?.description ?? tool.signature)),
    ...more.map((tool) => hit(tool, "one line", tool.summary)),
  ];
  fill("found-summary", `${count(hits.length, "hit")} among ${count(total, "tool")}. The reply costs about ${count(tokens, "token")}.`);
  fill(
    "found",
    ...notices.map((notice) => el("p", "notice", notice)),
    hits.length ? el("ol", "hits", ...hits) : empty(hint ?? "No tool fits."),
    el("details", "", el("summary", "", "The reply as sent"), el("pre", "", reply)),
  );
}

byId("search").addEventListener("submit", (event) => {
  event.preventDefault();
  search();
});
