// The chart of savings: one stacked bar a day, with losses below the line.

import { byId, compact, empty, fill, number, signed, svg } from "./dom.js";

export const kinds = { discovery: "Tool definitions", results: "Big results", pages: "Pages and files" };

const chart = byId("chart");
const margin = { top: 10, right: 4, bottom: 24, left: 48 };
let days = [];
let chosen = 0;

const values = (day) => Object.keys(kinds).map((kind) => day[kind]);
const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);
const active = (day) => values(day).some(Boolean);
const label = (day) => new Date(day.date).toLocaleDateString("en-US", { month: "short", day: "numeric", timeZone: "UTC" });

export function showDays(next) {
  if (next.length !== days.length || !days.some(active)) chosen = Math.max(next.findLastIndex(active), 0);
  days = next;
  draw();
}

// Returns round values that cover low to high.
function ticks(low, high) {
  const rough = Math.max((high - low) / 4, 1);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = [1, 2, 5, 10].find((m) => m * power >= rough) * power;
  const all = [];
  for (let i = Math.floor(low / step); i <= Math.ceil(high / step); i++) all.push(i * step + 0);
  return all;
}

function draw() {
  chart.tabIndex = days.some(active) ? 0 : -1;
  if (!days.some(active)) {
    fill("chart", empty("Each day's savings will show here."));
    fill("readout");
    return;
  }
  const { clientWidth: width, clientHeight: height } = chart;
  if (width <= margin.left + margin.right) return; // hidden, or not laid out yet
  const lines = ticks(
    Math.min(...days.map((day) => sum(values(day).filter((v) => v < 0)))),
    Math.max(...days.map((day) => sum(values(day).filter((v) => v > 0)))),
  );
  const y = (v) => margin.top + ((lines.at(-1) - v) / (lines.at(-1) - lines[0])) * (height - margin.top - margin.bottom);
  const slot = (width - margin.left - margin.right) / days.length;
  const labelEvery = Math.ceil(76 / slot);
  const picture = svg("svg", { viewBox: `0 0 ${width} ${height}`, "aria-hidden": true });

  for (const v of lines) {
    picture.append(
      svg("line", { class: v ? "grid" : "zero", x1: margin.left, x2: width - margin.right, y1: y(v), y2: y(v) }),
      svg("text", { class: v < 0 ? "loss" : "", x: margin.left - 8, y: y(v) + 4, "text-anchor": "end" }, compact(v)),
    );
  }
  days.forEach((day, i) => {
    const left = margin.left + i * slot;
    const thickness = Math.min(slot * 0.7, 44);
    const group = svg("g", { class: "day" }, svg("rect", { class: "slot", x: left, y: 0, width: slot, height: y(lines[0]) }));
    const reached = { true: 0, false: 0 }; // above and below the line
    for (const kind of Object.keys(kinds).filter((kind) => day[kind])) {
      const from = reached[day[kind] > 0];
      const to = (reached[day[kind] > 0] += day[kind]);
      const size = Math.max(Math.abs(y(to) - y(from)), 1);
      group.append(svg("rect", { class: day[kind] < 0 ? `${kind} lost` : kind, x: left + (slot - thickness) / 2, y: y(Math.max(from, to)), width: thickness, height: size }));
    }
    group.addEventListener("pointerenter", () => choose(i));
    picture.append(group);
    if ((days.length - 1 - i) % labelEvery === 0) {
      picture.append(svg("text", { x: Math.min(left + slot / 2, width - 22), y: height - 6, "text-anchor": "middle" }, label(day)));
    }
  });
  fill("chart", picture);
  choose(chosen);
}

function choose(i) {
  chosen = Math.min(Math.max(i, 0), days.length - 1);
  chart.querySelectorAll(".day").forEach((group, j) => group.classList.toggle("chosen", j === chosen));
  const day = days[chosen];
  const parts = Object.entries(kinds).filter(([kind]) => day[kind]).map(([kind, title]) => `${title.toLowerCase()} ${number(day[kind])}`);
  if (active(day)) fill("readout", `${label(day)}: `, signed(sum(values(day))), ` net (${parts.join(", ")})`);
  else fill("readout", `${label(day)}: nothing recorded`);
}

chart.addEventListener("keydown", (event) => {
  const to = { ArrowLeft: chosen - 1, ArrowRight: chosen + 1, Home: 0, End: days.length - 1 }[event.key];
  if (to === undefined || event.altKey || event.metaKey || !days.some(active)) return;
  event.preventDefault();
  choose(to);
  fill("said", byId("readout").textContent);
});
new ResizeObserver(() => days.length && draw()).observe(chart);
