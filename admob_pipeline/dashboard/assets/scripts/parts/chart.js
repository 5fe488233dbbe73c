// Draws days with Chart.js, which the page loads as the global `Chart`.

import { isoDate } from "../data/days.js";
import { element } from "./elements.js";
import { dayText, SHORT_DATE, SHORT_MONTH } from "./format.js";

// With more days than these, the chart leaves out its dots, then the gaps between its bars, then the days in its labels.
const MOST_DOTS = 45;
const MOST_GAPS = 120;
const MOST_DATES = 300;

const colour = (name) => getComputedStyle(document.body).getPropertyValue(`--${name}`);

function hatching() {
  const tile = element("canvas", { width: 6, height: 6 }).getContext("2d");
  tile.strokeStyle = colour("bar");
  tile.stroke(new Path2D("M-1 7 7-1M-1 1 1-1M5 7 7 5"));
  return tile.createPattern(tile.canvas, "repeat");
}

const DOTS = { type: "line", showLine: false, clip: false };

/** How `finished` and `partial` days look: as bars for an amount, and as a line for a ratio. */
function dayStyles(points, { measure, day }) {
  const ifSelected = (selected, other) => points.map((point) => (point.day === day ? selected : other));
  const fill = ifSelected(colour("main"), colour("bar"));
  if (measure.isRatio) {
    const radius = points.length > MOST_DOTS ? 0 : 3;
    return {
      finished: { type: "line", borderColor: colour("bar"), backgroundColor: fill, pointRadius: ifSelected(6, radius) },
      partial: { ...DOTS, borderColor: colour("bar"), backgroundColor: colour("card"), pointRadius: ifSelected(6, 4) },
    };
  }
  const bars = {
    type: "bar",
    grouped: false,
    categoryPercentage: 1,
    barPercentage: points.length > MOST_GAPS ? 1 : 0.72,
  };
  return {
    finished: { ...bars, backgroundColor: fill },
    partial: { ...bars, backgroundColor: hatching(), borderColor: fill, borderWidth: ifSelected(3, 1) },
  };
}

/** The first is drawn on top. */
function datasetsOf(points, view) {
  const dataset = (label, pick, style) => ({
    label,
    data: points.map(pick).map((value) => (value === null ? null : Number(value))),
    ...style,
  });
  const { finished, partial } = dayStyles(points, view);
  const diamonds = {
    ...DOTS,
    pointStyle: "rectRot",
    pointRadius: 7,
    backgroundColor: colour("anomaly"),
    borderColor: colour("card"),
  };
  const dashes = { type: "line", borderColor: colour("before"), borderWidth: 1.5, borderDash: [3, 3] };
  return [
    dataset("Unusual revenue", (point) => (point.isUnusual ? point.value : null), diamonds),
    dataset("Period before", (point) => point.before, { ...dashes, pointRadius: points.length > 1 ? 0 : 3 }),
    dataset("This period", (point) => (point.isPartial ? null : point.value), finished),
    dataset("Partial day", (point) => (point.isPartial ? point.value : null), partial),
  ].filter(({ data }) => data.some((value) => value !== null));
}

function scalesOf(points, { measure, formats }) {
  const ticks = { color: colour("muted"), font: { family: getComputedStyle(document.body).fontFamily, size: 12 } };
  const dates = points.length > MOST_DATES ? SHORT_MONTH : SHORT_DATE;
  const amounts = {
    money: formats.shortMoney,
    count: formats.shortCount,
    price: formats.price,
    finePercent: formats.percent,
  };
  return {
    x: {
      offset: true,
      grid: { display: false },
      border: { color: colour("rule") },
      ticks: {
        ...ticks,
        maxRotation: 0,
        autoSkipPadding: 28,
        sampleSize: 12,
        callback: (index) => dayText(points[index].day, dates),
      },
    },
    y: {
      beginAtZero: !measure.isRatio,
      grid: { color: colour("line"), drawTicks: false },
      border: { display: false },
      ticks: { ...ticks, padding: 8, maxTicksLimit: 9, callback: (value) => amounts[measure.format](value) },
    },
  };
}

export function drawChart(canvas, points, view) {
  return new Chart(canvas, {
    type: "bar",
    data: { labels: points.map(({ day }) => isoDate(day)), datasets: datasetsOf(points, view) },
    options: {
      animation: false,
      events: [],
      maintainAspectRatio: false,
      devicePixelRatio: Math.max(devicePixelRatio, 2),
      layout: { padding: { top: 8 } },
      plugins: { legend: false, tooltip: false },
      scales: scalesOf(points, view),
    },
  });
}
