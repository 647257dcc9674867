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

function valueRange(_plot, min, max) {
  if (min === null) return [-1, 1];
  const size = Math.max(Math.abs(min), Math.abs(max));
  let margin = 1;
  if (max - min > Math.max(1e-6 * size, 1e-30)) margin = 0.06 * (max - min);
  else if (size > 1e-30) margin = 0.1 * size;
  return [min - margin, max + margin];
}

// uPlot's own ticks round distance values as small as a drift.
function valueTicks(_plot, _axis, min, max) {
  const power = 10 ** Math.floor(Math.log10((max - min) / 6));
  const step = power * [1, 2, 5, 10].find((factor) => (max - min) / (power * factor) <= 6);
  const first = Math.ceil(min / step);
  return Array.from({ length: Math.floor(max / step) - first + 1 }, (_, index) => (first + index) * step);
}

function draw(figure) {
  const lines = JSON.parse(figure.querySelector("script").textContent).filter((line) => line.times.length > 0);
  const container = figure.querySelector(".plot");
  if (lines.length === 0) return;
  const axis = { stroke: "#5d6878", font: FONT, labelFont: FONT, labelSize: 18, grid: { stroke: "#eceff3", width: 1 }, ticks: { show: false } };
  const formatter = (digits) => (_plot, value) => (value === null || value === undefined ? "" : numberText(value, digits));
  const data = uPlot.join(lines.map((line) => [line.times, line.values]));
  const plot = new uPlot(
    {
      width: container.clientWidth,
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
        { label: "time", value: formatter(9) },
        ...lines.map((line) => ({
          label: line.label,
          stroke: COLOURS[line.colour % COLOURS.length],
          dash: DASHES[line.dashes % DASHES.length].map((length) => length * devicePixelRatio),
          width: line.dashes ? 1.5 : 2,
          pxAlign: 0,
          spanGaps: true,
          points: { show: line.times.length === 1 },
          value: formatter(6),
        })),
      ],
    },
    data,
    container,
  );
  new ResizeObserver(() => {
    if (container.clientWidth !== plot.width) plot.setSize({ width: container.clientWidth, height: HEIGHT });
  }).observe(container);
}

// Returns the index of a line's sample nearest to the cursor, since each line has its own times.
function nearestSample(plot, line, index) {
  const values = plot.data[line];
  for (let distance = 0; distance < values.length; distance++) {
    const found = [index - distance, index + distance].find((at) => values[at] !== undefined);
    if (found !== undefined) return found;
  }
  return index;
}

const comingIntoView = new IntersectionObserver(
  (entries) => {
    for (const entry of entries.filter(({ isIntersecting }) => isIntersecting)) {
      comingIntoView.unobserve(entry.target);
      draw(entry.target);
    }
  },
  { rootMargin: "600px" },
);
for (const [index, figure] of document.querySelectorAll("figure").entries()) {
  if (index < DRAWN_AT_ONCE) draw(figure);
  else comingIntoView.observe(figure);
}
