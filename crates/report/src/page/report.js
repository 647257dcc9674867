"use strict";
// Draws each figure from the data inside it.

const COLOURS = ["#d1495b", "#2a9d6f", "#2f6fd0", "#e69f00", "#8e5bd0", "#17a2b8", "#7a5230", "#e377c2", "#5d6878", "#9bb02c", "#1c2430", "#f27f3d"];
const DASHES = [[], [8, 5], [2, 3], [12, 4, 2, 4], [4, 8]];
const HEIGHT = 236;
const FONT = "12px system-ui, sans-serif";
// With more figures than this, each is drawn when it comes into view.
const DRAWN_AT_ONCE = 60;

function numberText(value, digits) {
  const rounded = Number(value.toPrecision(digits));
  const size = Math.abs(rounded);
  return size === 0 || (size >= 1e-3 && size < 1e7) ? String(rounded) : rounded.toExponential();
}

function valueRange(_plot, least, most) {
  if (least === null) return [-1, 1];
  const size = Math.max(Math.abs(least), Math.abs(most));
  const margin = most - least > Math.max(1e-6 * size, 1e-30) ? 0.06 * (most - least) : size > 1e-30 ? 0.1 * size : 1;
  return [least - margin, most + margin];
}

// uPlot's own ticks round away values as small as a drift.
function valueTicks(_plot, _axis, least, most) {
  const power = 10 ** Math.floor(Math.log10((most - least) / 6));
  const step = power * [1, 2, 5, 10].find((factor) => (most - least) / (power * factor) <= 6);
  const first = Math.ceil(least / step);
  return Array.from({ length: Math.floor(most / step) - first + 1 }, (_, index) => (first + index) * step);
}

function draw(figure) {
  const lines = JSON.parse(figure.querySelector("script").textContent).filter((line) => line.times.length > 0);
  const holder = figure.querySelector(".plot");
  if (lines.length === 0) return;
  const axis = { stroke: "#5d6878", font: FONT, labelFont: FONT, labelSize: 18, grid: { stroke: "#eceff3", width: 1 }, ticks: { show: false } };
  const shown = (digits) => (_plot, value) => (value === null || value === undefined ? "" : numberText(value, digits));
  const data = uPlot.join(lines.map((line) => [line.times, line.values]));
  const plot = new uPlot(
    {
      width: holder.clientWidth,
      height: HEIGHT,
      scales: { x: { time: false }, y: { range: valueRange } },
      cursor: { dataIdx: nearestSample, points: { size: 6 } },
      legend: { markers: { dash: (_plot, index) => (lines[index - 1]?.dashes ? "dashed" : "solid") } },
      axes: [
        { ...axis, label: "time (s)", size: 26, values: (_plot, ticks) => ticks.map((tick) => numberText(tick, 9)) },
        {
          ...axis,
          label: figure.dataset.axis,
          splits: valueTicks,
          values: (_plot, ticks) => ticks.map((tick) => numberText(tick, 8)),
          size: (_plot, texts) => 12 + 7.5 * Math.max(3, ...(texts ?? []).map((text) => text.length)),
        },
      ],
      series: [
        { label: "time", value: shown(9) },
        ...lines.map((line) => ({
          label: line.label,
          stroke: COLOURS[line.colour % COLOURS.length],
          dash: DASHES[line.dashes % DASHES.length].map((length) => length * devicePixelRatio),
          width: line.dashes ? 1.5 : 2,
          pxAlign: 0,
          spanGaps: true,
          points: { show: line.times.length === 1 },
          value: shown(6),
        })),
      ],
    },
    data,
    holder,
  );
  new ResizeObserver(() => holder.clientWidth !== plot.width && plot.setSize({ width: holder.clientWidth, height: HEIGHT })).observe(holder);
}

// Each line has times of its own.
function nearestSample(plot, line, index) {
  const values = plot.data[line];
  for (let away = 0; away < values.length; away++) {
    const found = [index - away, index + away].find((at) => values[at] !== undefined);
    if (found !== undefined) return found;
  }
  return index;
}

const comingIntoView = new IntersectionObserver(
  (entries) => {
    for (const entry of entries.filter((own) => own.isIntersecting)) {
      comingIntoView.unobserve(entry.target);
      draw(entry.target);
    }
  },
  { rootMargin: "600px" },
);
document.querySelectorAll("figure").forEach((figure, index) => (index < DRAWN_AT_ONCE ? draw(figure) : comingIntoView.observe(figure)));
