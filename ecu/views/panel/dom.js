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
    const rows = items.length > 0 ? items.map(rowOf) : [html("li", { class: "quiet" }, whenEmpty)];
    list.replaceChildren(...rows);
  }
}

export function clockText(seconds) {
  const two = (number) => String(Math.floor(number)).padStart(2, "0");
  const hours = seconds >= 3600 ? `${Math.floor(seconds / 3600)}:` : "";
  return `${hours}${two((seconds / 60) % 60)}:${two(seconds % 60)}`;
}

export const unitText = (unit) => (unit === "degC" ? "°C" : unit);

const INPUT_LABELS = {
  CoolantTemp: "Coolant",
  AcRequest: "A/C request",
  VehicleSpeed: "Speed",
  AcPressure: "A/C pressure",
  Ignition: "Key",
  EngineSpeed: "Engine",
  IntakeAirTemp: "Intake air",
};

export const inputLabel = (input) => INPUT_LABELS[input] ?? input;
