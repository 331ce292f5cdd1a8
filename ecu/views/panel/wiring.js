// The live wiring diagram. The node draws it; this colours it, and lets the user pick at it.
// Picking only measures. The button below the diagram is what breaks or repairs.

import { byId, setList, setText, svg } from "./dom.js";
import { chooseTarget, sendFault } from "./faults.js";

const LIVE_ABOVE_VOLTS = 0.5;
const FULL_ABOVE_SHARE = 0.91;
const FLOWS = ["carrying", "fan_path"]; // lists in the state's circuit, and classes
const SKEW = "skew -25";
const HINT = "Pick a wire or a part to measure it. Picking changes nothing.";

let parts = [];
let nets = [];
let picked;
let meter = null;
let jumpers = null;
let state = null;

const numberOf = (element, name) => Number(element.getAttribute(name));
const faultOf = (part) => state.faults.find((fault) => fault.part === part.name);

function preparePart(group, vehicle) {
  const name = group.dataset.part;
  const { x, y, width, height } = group.getBBox();
  const { e: across, f: down } = group.transform.baseVal[0].matrix;
  const shows = (signals) => Object.keys(signals).find((signal) => signals[signal] === name);

  group.prepend(
    svg("rect", { class: "target", x: x - 2, y: y - 2, width: width + 4, height: height + 4, rx: 4 }),
    svg("path", { class: "flow", d: "M0-20V20" }));
  group.append(svg("path", { class: "cross", d: "M-11-11L11 11M11-11L-11 11" }));
  return {
    ...vehicle.parts.find((part) => part.name === name),
    group,
    at: { x: across, y: down },
    relay: shows(vehicle.relays),
    fan: shows(vehicle.fans),
  };
}

function prepareNet(group) {
  const lines = [...group.querySelectorAll("line")];
  const leads = lines.filter(({ dataset }) => "part" in dataset).map((line) => ({
    part: line.dataset.part,
    x: numberOf(line, "x1"),
    from: numberOf(line, "y1"),
    to: numberOf(line, "y2"),
  }));
  const pathOf = (line) =>
    `M${numberOf(line, "x1")} ${numberOf(line, "y1")}L${numberOf(line, "x2")} ${numberOf(line, "y2")}`;
  const flows = FLOWS.map((list) => ({ list, path: svg("path", { class: `flow ${list}` }) }));

  group.prepend(...flows.map(({ path }) => path),
    svg("path", { class: "target", d: lines.map(pathOf).join("") }));
  return {
    name: group.dataset.net,
    group,
    at: { x: leads[0].x, y: leads[0].to },
    leads,
    flows,
    hasLine: lines.length > leads.length,
  };
}

// The fault that makes a difference: a switch sticks where it is not.
function faultToInject({ name, faults }) {
  if (faults.includes("stuck-closed") && !state.circuit.closed.includes(name)) {
    return "stuck-closed";
  }
  return faults[0] === "skew" ? SKEW : faults[0];
}

function pick(item) {
  picked = item;
  if (parts.includes(item)) {
    chooseTarget(item.name);
  }
  showPicked();
}

function zoom() {
  byId("zoom").ariaPressed = byId("sheet").classList.toggle("zoomed");
  picked?.group.scrollIntoView({ block: "center", inline: "center" });
}

// Up and down go through every column in turn, so they reach all; left and right jump across.
function neighbour(items, item, key) {
  const along = { ArrowUp: -1, ArrowDown: 1 }[key];
  const across = { ArrowLeft: -1, ArrowRight: 1 }[key];
  const distance = ({ at }) => Math.hypot(at.x - item.at.x, at.y - item.at.y);
  if (along) {
    return items[items.indexOf(item) + along];
  }
  return items.filter(({ at }) => Math.sign(at.x - item.at.x) === across)
    .sort((a, b) => distance(a) - distance(b))[0];
}

// The whole diagram is one stop for the Tab key.
function listen(items) {
  for (const item of items) {
    item.group.setAttribute("role", "button");
    item.group.tabIndex = item === items[0] ? 0 : -1;
    item.group.onfocus = () => items.forEach(({ group }) => (group.tabIndex = group === item.group ? 0 : -1));
    item.group.onclick = () => pick(item);
    item.group.onkeydown = (event) => {
      if (event.key === "Enter" || event.key === " ") {
        event.preventDefault();
        pick(item);
      } else if (event.key.startsWith("Arrow") && !event.altKey) {
        event.preventDefault();
        neighbour(items, item, event.key)?.group.focus();
      }
    };
  }
}

export function buildWiring(vehicle, text, send) {
  // The node has escaped every name in it.
  const drawing = new DOMParser().parseFromString(text, "image/svg+xml").documentElement;

  byId("wiring").style.setProperty("--drawn-width", `${drawing.getAttribute("width")}px`);
  byId("sheet").replaceChildren(drawing);
  parts = [...drawing.querySelectorAll(".part")].map((group) => preparePart(group, vehicle));
  nets = [...drawing.querySelectorAll(".net")].map(prepareNet);
  picked = picked && ("leads" in picked ? nets : parts).find(({ name }) => name === picked.name);
  meter = svg("g", { class: "meter", "aria-hidden": "true" },
    svg("circle", { r: 4 }), svg("rect", { x: 8, y: -9, width: 46, height: 18, rx: 9 }),
    svg("text", { x: 31, y: 4 }));
  jumpers = svg("g", { "aria-hidden": "true" });
  drawing.append(jumpers, meter);
  listen([...parts, ...nets].sort((a, b) => a.at.x - b.at.x || a.at.y - b.at.y));
  byId("zoom").onclick = zoom;
  // The second half of a double click would undo the first.
  byId("break").onclick = ({ target, detail }) => detail < 2 && sendFault(send, picked.name, target.value);
}

const voltsOf = (net) => state.circuit.volts[net.name];
const voltsText = (net) => `${voltsOf(net).toFixed(1)} V`;

function partText(part) {
  const { closed, carrying, unplugged } = state.circuit;
  const moves = ["switch", "driver", "contact"].includes(part.kind);
  const words = [
    faultOf(part)?.fault,
    unplugged.includes(part.name) && "unplugged",
    moves && !faultOf(part) && (closed.includes(part.name) ? "closed" : "open"),
    part.fan && `${state.outputs[part.fan]} %`,
    carrying.includes(part.name) ? "carries current" : part.kind !== "sensor" && "no current",
  ];
  return `${part.name}: ${words.filter(Boolean).join(", ") || "sound"}`;
}

// At its ends, from the top down.
function endsText(part) {
  const ends = nets.flatMap((net) =>
    net.leads.filter((lead) => lead.part === part.name).map(({ from }) => ({ net, from })));
  const [upper, lower] = ends.sort((a, b) => a.from - b.from).map(({ net }) => voltsText(net));
  return lower ? ` ${upper} above it, ${lower} below.` : "";
}

function showBreakButton(part) {
  const button = byId("break");
  const fault = part && faultOf(part);

  button.hidden = !part || fault?.injected === false;
  if (!button.hidden) {
    button.value = fault ? "ok" : faultToInject(part);
    setText(button, fault ? "Repair" : `Break: ${button.value}`);
  }
}

function showPicked() {
  const isNet = nets.includes(picked);
  let text = HINT;

  if (isNet) {
    text = `Net ${picked.name}: ${voltsText(picked)} to ground.`;
    meter.setAttribute("transform", `translate(${picked.at.x} ${picked.at.y})`);
    setText(meter.lastChild, voltsText(picked));
  } else if (picked) {
    const advice = faultOf(picked)?.injected === false ? " A short blew it: repair that." : "";
    text = `${partText(picked)}.${endsText(picked)}${advice}`;
  }
  meter.classList.toggle("shown", isNet);
  [...nets, ...parts].forEach((item) => item.group.classList.toggle("picked", item === picked));
  setText(byId("picked"), text);
  showBreakButton(isNet ? undefined : picked);
}

function showPart(part) {
  const { classList } = part.group;
  for (const list of ["closed", "unplugged", ...FLOWS]) {
    classList.toggle(list, state.circuit[list].includes(part.name));
  }
  classList.toggle("broken", faultOf(part) !== undefined);
  classList.toggle("working", state.outputs[part.relay ?? part.fan] > 0);
  part.group.setAttribute("aria-label", partText(part));
  if (part.fan) {
    const note = [...part.group.querySelectorAll(".note")].at(-1); // it ends with the fan's role
    setText(note, note.textContent.replace(/(Fan\d|\d+ %)$/, `${state.outputs[part.fan]} %`));
  }
}

// Current runs along a net's line only between the parts that carry it.
function flowPath(net, carriers) {
  const leads = net.leads.filter(({ part }) => carriers.includes(part));
  const xs = leads.map(({ x }) => x);
  const spans = net.hasLine && xs.length > 1;
  return (spans ? `M${Math.min(...xs)} ${net.at.y}H${Math.max(...xs)}` : "") +
    leads.map(({ x, from, to }) => `M${x} ${from}V${to}`).join("");
}

function showNet(net) {
  net.flows.forEach(({ list, path }) => path.setAttribute("d", flowPath(net, state.circuit[list])));
  net.group.classList.toggle("partial", voltsOf(net) > LIVE_ABOVE_VOLTS);
  net.group.classList.toggle("full", voltsOf(net) > FULL_ABOVE_SHARE * state.circuit.volts.battery);
  net.group.setAttribute("aria-label", `Net ${net.name}: ${voltsText(net)}`);
}

// A test lead, between the nearest points of its two nets.
function drawJumper({ from, to, blown }) {
  const leadsOf = (name) => nets.find((net) => net.name === name)?.leads ?? [];
  const length = ([a, b]) => Math.hypot(a.x - b.x, a.to - b.to);
  const pairs = leadsOf(from).flatMap((a) => leadsOf(to).map((b) => [a, b]));
  const pathOf = ([a, b]) => `M${a.x} ${a.to}c-40 0 ${b.x - a.x - 40} ${b.to - a.to} ${b.x - a.x} ${b.to - a.to}`;
  const nearest = pairs.sort((one, other) => length(one) - length(other)).slice(0, 1);
  return svg("path", { class: blown ? "jumper blown" : "jumper", d: nearest.map(pathOf).join("") });
}

export function showWiring(newState) {
  state = newState;
  parts.forEach(showPart);
  nets.forEach(showNet);
  setList(jumpers, state.circuit.jumpers, drawJumper);
  showPicked();
}
