// The daily chart: what it says of each day, and what the pointer and the keys do on it.

import { selectDay } from "../data/address.js";
import { isFinished, shortfalls } from "../data/calendar.js";
import { isWithin } from "../data/days.js";
import { groupBy } from "../data/lists.js";
import { daysWithRevenue, sumDaily } from "../data/series.js";
import { DATA } from "../data/studio.js";
import { noAppRemarks, remaindersIn } from "../data/view.js";
import { drawChart } from "../parts/chart.js";
import { byId, element } from "../parts/elements.js";
import { capitalized, dayText, NOTHING, rangeText, WEEKDAY } from "../parts/format.js";
import { anomalyLines } from "./causes.js";

const PRINT_SIZE = [660, 240];
const TIP_GAP = 16;

/** What is on the page now: the `chart`, its `points` and their `view`. */
let drawn = null;

/** One point for each day. One that no account has loaded has no value, and one that only some have is partial. */
function trendPoints(view) {
  const { span, chartRange, calendar, apps, formats, measure } = view;
  const earlierRange = view.chartComparison.before;
  const earlier = earlierRange ? sumDaily(apps, earlierRange) : [];
  const anomaliesByDay = groupBy(view.anomalies, (anomaly) => anomaly.on_day);
  const histories = calendar.accounts.map(({ totals }) => totals).filter(({ last }) => last >= span.start);
  const noAppDays = new Set(daysWithRevenue(remaindersIn(DATA.apps, view), chartRange));
  const text = (value) => (value === null ? NOTHING : formats[measure.format](value));
  return sumDaily(apps, chartRange).map((sums, index) => {
    const day = chartRange.start + index;
    const isLoaded = histories.some(({ loaded }) => loaded.has(day));
    const value = isLoaded ? measure.value(sums) : null;
    const before = earlier[index] ? measure.value(earlier[index]) : null;
    const unfinished = histories.filter((history) => day >= history.first && !isFinished(history, day));
    const anomalies = anomaliesByDay.get(day) ?? [];

    const lines = [`${dayText(day, WEEKDAY)}: ${isLoaded ? text(value) : "not loaded"}`];
    if (day > calendar.lastFinished) lines.push(day > span.end ? "Partial day, not in the totals" : "Partial day");
    else lines.push(...shortfalls(unfinished, () => [day]).map(capitalized));
    if (before !== null) lines.push(`${dayText(earlierRange.start + index, WEEKDAY)}: ${text(before)}`);
    lines.push(...anomalyLines(anomalies, view));
    if (noAppDays.has(day)) lines.push(...noAppRemarks(view, { start: day, end: day }));
    return { day, value, before, isPartial: unfinished.length > 0, isUnusual: anomalies.length > 0, lines };
  });
}

export function showTrend(view) {
  const points = trendPoints(view);
  const title = `${view.measure.title} by day`;
  byId("trend-title").textContent = title;
  byId("chart").setAttribute("aria-label", `${title}, ${rangeText(view.chartRange)}. Arrow keys select a day.`);
  byId("tip").hidden = true;
  drawn?.chart.destroy();
  drawn = { chart: drawChart(byId("chart"), points, view), points, view };

  const labels = drawn.chart.data.datasets.map(({ label }) => label);
  for (const key of byId("legend").children) key.hidden = !labels.includes(key.dataset.label);
  byId("legend").querySelector(".before").textContent = view.chartComparison.title;
}

function pointAt({ offsetX }) {
  const index = drawn.chart.scales.x.getValueForPixel(offsetX);
  return drawn.points[Math.min(Math.max(index, 0), drawn.points.length - 1)];
}

/** Beside the day, on the side that has more room, and never past the chart's edges. */
function showTip({ day, lines }) {
  const { chart, points } = drawn;
  const tip = byId("tip");
  tip.replaceChildren(...lines.map((line) => element("p", {}, line)));
  tip.hidden = false;
  tip.style.left = 0;
  const x = chart.scales.x.getPixelForValue(day - points[0].day);
  const left = x > chart.width / 2 ? x - tip.offsetWidth - TIP_GAP : x + TIP_GAP;
  tip.style.left = `${Math.max(Math.min(left, chart.width - tip.offsetWidth), 0)}px`;
}

function hideTip() {
  byId("tip").hidden = true;
}

function onClick(event) {
  const point = pointAt(event);
  selectDay(point.day === drawn.view.day ? null : point.day);
  showTip(point);
}

function onKey(event) {
  const { day, span, chartRange } = drawn.view;
  const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (event.key === "Escape" && day !== null) selectDay(null);
  if (!step || event.altKey || event.metaKey) return;
  event.preventDefault();
  const next = day === null ? span.end : day + step;
  if (isWithin(next, chartRange)) selectDay(next, { replace: day !== null });
  showTip(drawn.points[drawn.view.day - chartRange.start]);
}

/** A canvas doesn't follow the style sheet, so it is drawn again for another theme, and for paper. */
function redraw({ isForPaper }) {
  document.documentElement.classList.toggle("paper", isForPaper);
  if (!drawn) return;
  showTrend(drawn.view);
  if (isForPaper) drawn.chart.resize(...PRINT_SIZE);
}

export function setUpTrend() {
  const canvas = byId("chart");
  canvas.addEventListener("pointermove", (event) => showTip(pointAt(event)));
  canvas.addEventListener("pointerleave", hideTip);
  canvas.addEventListener("blur", hideTip);
  canvas.addEventListener("click", onClick);
  canvas.addEventListener("keydown", onKey);
  addEventListener("beforeprint", () => redraw({ isForPaper: true }));
  addEventListener("afterprint", () => redraw({ isForPaper: false }));
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => {
    if (!document.documentElement.classList.contains("paper")) redraw({ isForPaper: false });
  });
}
