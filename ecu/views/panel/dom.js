// Builds the page from nodes and text, never from markup, so a name in a profile stays a name.

export const byId = (id) => document.getElementById(id);

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    node.setAttribute(name, value);
  }
  node.append(...children);
  return node;
}

export const html = (tag, attributes, ...children) =>
  fill(document.createElement(tag), attributes, children);

export const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS(byId("plot").namespaceURI, tag), attributes, children);

// These two leave alone what has not changed, or it would lose its focus and be read out again.

export function setText(node, text) {
  if (node.textContent !== text) {
    node.textContent = text;
  }
}

const drawnFrom = new WeakMap();

export function setList(list, items, rowOf, whenEmpty) {
  const key = JSON.stringify(items);
  if (drawnFrom.get(list) !== key) {
    drawnFrom.set(list, key);
    list.replaceChildren(...items.map(rowOf));
    if (items.length === 0 && whenEmpty) {
      list.append(html("li", { class: "quiet" }, whenEmpty));
    }
  }
}

export function clockText(seconds) {
  const two = (number) => String(Math.floor(number)).padStart(2, "0");
  const hours = seconds >= 3600 ? `${Math.floor(seconds / 3600)}:` : "";
  return `${hours}${two((seconds / 60) % 60)}:${two(seconds % 60)}`;
}

// As a step takes it: with no exponent.
export const numberText = (number) => Number(number).toFixed(9).replace(/\.?0+$/, "");

export const unitText = (unit) => (unit === "degC" ? "°C" : unit);

// A map, because a profile's own input may be called "constructor".
const INPUT_LABELS = new Map(Object.entries({
  CoolantTemp: "Coolant",
  AcRequest: "A/C request",
  VehicleSpeed: "Speed",
  AcPressure: "A/C pressure",
  Ignition: "Key",
  EngineSpeed: "Engine",
  IntakeAirTemp: "Intake air",
  AldlGrounded: "ALDL jumper",
  AcClutch: "A/C clutch",
  BlowerOn: "Blower",
  Control1Voltage: "Control wire 1",
  Control2Voltage: "Control wire 2",
}));

export const inputLabel = (input) => INPUT_LABELS.get(input) ?? input;

// For each value of an input that has no unit, from `min` up.
export function stateWords(input, min, max) {
  const words = input === "Ignition" ? ["off", "accessory", "run", "start"] : ["off", "on"];
  return words.slice(min, max + 1);
}

// A control that the user holds, or whose change is on its way: a poll must not move it back.

const sending = new Map();
let pressed = null;

addEventListener("pointerdown", ({ target }) => (pressed = target));
for (const end of ["pointerup", "pointercancel"]) {
  addEventListener(end, () => setTimeout(() => (pressed = null))); // after its change event
}

export const isInHand = (control) => sending.has(control) || control.contains(pressed);

export async function whileSending(control, exchange) {
  sending.set(control, exchange);
  const accepted = await exchange;
  if (sending.get(control) === exchange) {
    sending.delete(control);
  }
  return accepted;
}
