// The rolling plot: one lane for each input that has thresholds, and one for the fans.

import { byId, clockText, inputLabel, svg, unitText } from "./dom.js";
import { history } from "./history.js";

const SHORTEST_S = 60;
const LONGEST_S = 1200;
const MARGIN = { left: 38, title: 20, axis: 22 };
const LETTER_WIDTH = 6.2;
const LABEL_LETTERS_MAX = 24;
const LABEL_HEIGHT = 12;
const TICK_STEPS_S = [10, 15, 30, 60, 120, 300, 600];

let lanes = [];
let points = [];

// From the top down, each named by its calibration's key.
function thresholdsOf(vehicle, input) {
  const events = new Map();
  const add = (value, event) => events.set(value, new Set(events.get(value)).add(event));
  for (const each of vehicle.switches.filter((other) => other.input === input)) {
    add(each.sets, each.sets_key ?? `${each.name} on`);
    add(each.clears, each.clears_key ?? `${each.name} off`);
  }
  for (const { points } of vehicle.curves.filter((each) => each.input === input)) {
    points.forEach(({ value, duty }) => add(value, `${duty} %`));
  }
  const labelOf = (value, name) => `${Number(value.toFixed(value < 200 ? 1 : 0))} ${name}`;
  return [...events]
    .flatMap(([value, names]) => [...names].map((name) => ({ value, label: labelOf(value, name) })))
    .sort((a, b) => b.value - a.value);
}

function inputLane(vehicle, input) {
  const valid = ({ inputs }) => (Object.hasOwn(inputs, input) ? inputs[input] : null);
  const thresholds = thresholdsOf(vehicle, input);
  const lane = {
    title: `${inputLabel(input)}, ${unitText(vehicle.units[input])}`,
    height: Math.max(input === "CoolantTemp" ? 104 : 46, (thresholds.length + 1) * LABEL_HEIGHT),
    thresholds,
    series: [{ style: "line", read: valid }],
  };
  if (input === "CoolantTemp") {
    lane.series[0].style = "line hot";
    if (vehicle.controls !== null) {
      lane.title += " (dotted: true value)";
      lane.series.unshift({ style: "line truth", read: (point) => point.true_coolant });
    }
  }
  return lane;
}

function fanLane(vehicle) {
  const signals = Object.keys(vehicle.fans);
  const lane = {
    title: signals.length > 1 ? "Fan speed, % (dashed: fan 2)" : "Fan speed, %",
    height: 36,
    range: [0, 100],
    thresholds: [],
    series: signals.map((signal, index) => ({
      style: index === 0 ? "area" : "line second",
      stepped: true,
      read: ({ outputs }) => outputs[signal],
    })),
  };
  if (vehicle.curves.length > 0) {
    lane.title += " (dotted: duty)";
    lane.series.push({ style: "line truth", stepped: true, read: ({ outputs }) => outputs.FanDuty });
  }
  return lane;
}

export function buildPlot(vehicle) {
  const switched = [...vehicle.switches, ...vehicle.curves].map(({ input }) => input);
  const inputs = new Set(["CoolantTemp", ...switched.filter((input) => vehicle.units[input])]);
  lanes = [...inputs].map((input) => inputLane(vehicle, input));
  if (Object.keys(vehicle.fans).length > 0) {
    lanes.push(fanLane(vehicle));
  }
}

function rangeOf(lane) {
  const values = [
    ...lane.thresholds.map(({ value }) => value),
    ...lane.series.flatMap((series) => points.map(series.read)),
  ].filter((value) => value !== null);
  if (lane.range || values.length === 0) {
    return lane.range ?? [0, 100];
  }
  const [low, high] = [Math.min(...values), Math.max(...values)];
  const step = 10 ** Math.floor(Math.log10(Math.max(high - low, 10) / 2));
  return [Math.floor(low / step) * step, (Math.floor(high / step) + 1) * step];
}

// The unbroken stretches of the points that `has` accepts.
function runsOf(has) {
  const runs = [];
  points.forEach((point, index) => {
    if (has(point) && index > 0 && has(points[index - 1])) {
      runs.at(-1).push(point);
    } else if (has(point)) {
      runs.push([point]);
    }
  });
  return runs;
}

function drawSeries(series, x, y) {
  const pathOf = (run) => {
    const steps = run.map((point, index) => {
      const [across, up] = [x(point.time), y(series.read(point))];
      if (index === 0) {
        return series.style === "area" ? `M${across} ${y(0)}V${up}` : `M${across} ${up}`;
      }
      return series.stepped ? `H${across}V${up}` : `L${across} ${up}`;
    });
    return steps.join("") + (series.style === "area" ? `V${y(0)}` : "");
  };
  const runs = runsOf((point) => series.read(point) !== null);
  return svg("path", { class: series.style, d: runs.map(pathOf).join("") });
}

const shortened = (label) =>
  (label.length > LABEL_LETTERS_MAX ? `${label.slice(0, LABEL_LETTERS_MAX - 1)}…` : label);

function labelsWidth() {
  const lengths = lanes.flatMap(({ thresholds }) => thresholds.map(({ label }) => shortened(label).length));
  return 16 + LETTER_WIDTH * Math.max(0, ...lengths);
}

// Labels that would cover each other move apart, and stay beside their lane.
function drawThresholds(thresholds, right, y, bottom) {
  let labelY = -Infinity;
  return thresholds.flatMap(({ value, label }, index) => {
    const lowest = bottom - (thresholds.length - 1 - index) * LABEL_HEIGHT;
    labelY = Math.min(Math.max(y(value), labelY + LABEL_HEIGHT), lowest);
    const path = `M${MARGIN.left} ${y(value)}H${right}L${right + 6} ${labelY}`;
    return [
      svg("path", { class: "threshold", d: path }),
      svg("text", { class: "label", x: right + 8, y: labelY + 4 }, shortened(label)),
    ];
  });
}

function drawLane(lane, top, right, x) {
  const [low, high] = rangeOf(lane);
  const y = (value) => Math.round((top + (lane.height * (high - value)) / (high - low)) * 10) / 10;
  const band = (style, from, to) =>
    svg("rect", { class: style, x: from, y: top, width: to - from, height: lane.height });
  const failsafes = runsOf(({ outputs }) => outputs.Failsafe);

  return [
    svg("text", { class: "title", x: MARGIN.left, y: top - 5 }, lane.title),
    band("lane", MARGIN.left, right),
    ...failsafes.map((run) => band("failsafe", x(run[0].time), x(run.at(-1).time) + 1)),
    svg("text", { class: "end", x: MARGIN.left - 5, y: top + 8 }, high),
    svg("text", { class: "end", x: MARGIN.left - 5, y: top + lane.height }, low),
    ...drawThresholds(lane.thresholds, right, y, top + lane.height),
    ...lane.series.map((series) => drawSeries(series, x, y)),
  ];
}

function drawTicks(start, span, room, x, y) {
  const step = TICK_STEPS_S.find((seconds) => (seconds / span) * room >= 64) ?? LONGEST_S;
  const ticks = [];
  for (let time = Math.ceil(start / step) * step; time <= start + span; time += step) {
    ticks.push(svg("text", { class: "middle", x: x(time), y }, clockText(time)));
  }
  return ticks;
}

// What was done to the bench, as a line through all lanes.
function drawSteps(start, x, bottom) {
  return history.events.filter(({ kind, time }) => kind === "step" && time >= start).map(
    ({ time, text }) => svg("path",
      { class: "step", d: `M${x(time)} ${bottom}V${MARGIN.title + 5}l-4 -5h8l-4 5` },
      svg("title", {}, `${clockText(time)} ${text}`)));
}

export function showPlot(now) {
  const last = history.samples.at(-1);
  points = history.samples.filter(({ time }) => time >= now - LONGEST_S);
  points.push({ ...last, time: Math.max(now, last.time) });

  const plot = byId("plot");
  const right = plot.clientWidth - labelsWidth();
  const start = points[0].time;
  const span = Math.max(points.at(-1).time - start, SHORTEST_S);
  const room = right - MARGIN.left;
  const x = (time) => Math.round((MARGIN.left + (room * (time - start)) / span) * 10) / 10;
  const shapes = [];
  let bottom = 0;

  for (const lane of lanes) {
    shapes.push(...drawLane(lane, bottom + MARGIN.title, right, x));
    bottom += MARGIN.title + lane.height + 4;
  }
  plot.setAttribute("height", bottom + MARGIN.axis);
  plot.replaceChildren(...shapes, ...drawSteps(start, x, bottom - 4),
    ...drawTicks(start, span, room, x, bottom + LABEL_HEIGHT));
}
