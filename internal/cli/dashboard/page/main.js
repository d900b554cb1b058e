// Keeps the page up to date while it is in view.

import { showCalls } from "./calls.js";
import { byId, el, fetchJSON, fill, offer, refresh } from "./dom.js";
import { showHealth } from "./health.js";
import { showSavings } from "./savings.js";
import { search } from "./search.js";
import { showTools } from "./tools.js";

const client = () => byId("client").value;
let paused = false;

// Each feed is asked for again some time after its last answer. A gateway writes
// its calls within a second, so they are here within two.
const feeds = {
  calls: {
    every: 500,
    asks: () => ({ client: client(), tool: byId("tool").value.trim(), errors: byId("errors").checked }),
    show(page, asked) {
      refresh("calls", showCalls, page, asked);
      return { clients: page.calls.map((call) => call.client) };
    },
  },
  status: {
    every: 800,
    asks: () => ({}),
    show(status) {
      showHealth(status, client());
      return { clients: status.servers?.map((server) => server.client), problems: status.problems };
    },
  },
  overview: {
    every: 2000,
    asks: () => ({ client: client(), days: document.querySelector("#period :checked").value }),
    show(overview) {
      // The status has the other problems sooner.
      const problems = overview.problems?.filter((problem) => problem.startsWith("The history"));
      // With no history, the last figures are truer than zeros, and every tool would look unused.
      if (!problems?.length) {
        showSavings(overview, client());
        showTools(overview, client());
      }
      document.querySelector("main").ariaBusy = false;
      return { clients: overview.focus.clients, problems };
    },
  },
};

async function load(path) {
  const feed = feeds[path];
  const turn = (feed.turn = {});
  const start = performance.now();
  clearTimeout(feed.timer);
  try {
    const asked = feed.asks();
    const data = await fetchJSON(path, asked);
    if (turn !== feed.turn) return;
    feed.last = feed.show(data, asked);
  } catch (error) {
    if (turn !== feed.turn) return;
    feed.last = { ...feed.last, problems: [error.message], failed: true };
  }
  const gather = (key) => [...new Set(Object.values(feeds).flatMap(({ last }) => last?.[key] ?? []))].filter(Boolean);
  offer("client", gather("clients"));
  refresh("problems", (problems) => fill("problems", ...problems.map((problem) => el("p", "problem", problem))), gather("problems"));
  showLive();
  // A long history is slow to sum up, and must not keep the machine busy.
  const rest = path === "overview" ? Math.min(10 * (performance.now() - start), 10000) : 0;
  feed.timer = setTimeout(() => paused || document.hidden || load(path), Math.max(feed.every, rest));
}

function showLive() {
  const lost = Object.values(feeds).some(({ last }) => last?.failed);
  const [tone, text] = paused ? ["off", "Paused"] : lost ? ["bad", "Offline"] : ["good", "Live"];
  byId("live").className = `plain state ${tone}`;
  if (byId("live").textContent !== text) byId("live").textContent = text;
}

const loadAll = () => Object.keys(feeds).forEach(load);

byId("live").addEventListener("click", () => {
  paused = !paused;
  showLive();
  if (paused) Object.values(feeds).forEach((feed) => (feed.turn = null));
  else loadAll();
});
byId("client").addEventListener("change", () => {
  history.replaceState(null, "", client() ? `?${new URLSearchParams({ client: client() })}` : ".");
  loadAll();
  search();
});
byId("period").addEventListener("change", () => load("overview"));
for (const id of ["tool", "errors"]) byId(id).addEventListener("input", () => load("calls"));
document.addEventListener("visibilitychange", () => paused || document.hidden || loadAll());

const bookmarked = new URLSearchParams(location.search).get("client");
if (bookmarked) {
  offer("client", [bookmarked]);
  byId("client").value = bookmarked;
}
loadAll();
