// The form that injects any fault, and the list that repairs them.

import { byId, html, setList, setText } from "./dom.js";

// Longer than a double click, whose second half must not hit the row that moves up.
const ROWS_REST_MS = 800;

// The faults that take a number, each with the last one that the node took.
const amounts = new Map([
  ["skew", { label: "By °C", unit: "", value: -25 }],
  ["late", { label: "By ms", unit: " ms", value: 30 }],
  ["drop", { label: "Frames", unit: "", value: 3 }],
]);

let restsUntilMs = 0;

export const sendFault = (send, part, fault) =>
  send(fault === "ok" ? `repair ${part}` : `${part} = ${fault}`, "api/faults", { part, fault });

export function chooseTarget(name) {
  byId("part").value = name;
  byId("part").onchange();
}

function targetOptions(targets) {
  const kinds = [...new Set(targets.map(({ kind }) => kind))];
  const optionsOf = (kind) =>
    targets.filter((target) => target.kind === kind)
      .map(({ name, assumed }) => new Option(assumed ? `${name} (assumed)` : name, name));
  return kinds.map((kind) => html("optgroup", { label: kind }, ...optionsOf(kind)));
}

export function buildFaults(vehicle, send) {
  const targets = [...vehicle.parts, ...vehicle.other_targets];
  const [part, fault, field] = ["part", "fault", "amount"].map(byId);

  fault.onchange = () => {
    const amount = amounts.get(fault.value);

    field.parentNode.hidden = field.disabled = amount === undefined;
    setText(byId("amount-label"), amount?.label ?? "");
    field.value = amount?.value ?? "";
  };
  part.onchange = () => {
    const { kind, faults } = targets.find(({ name }) => name === part.value);
    const words = kind.endsWith("message") ? [...faults, "late", "drop"] : faults;

    fault.replaceChildren(...words.map((word) => new Option(word)));
    fault.onchange();
  };
  byId("inject").onsubmit = async (event) => {
    const [amount, typed] = [amounts.get(fault.value), field.valueAsNumber];

    event.preventDefault();
    if (amount === undefined) {
      sendFault(send, part.value, fault.value);
    } else if (await sendFault(send, part.value, `${fault.value} ${typed}${amount.unit}`)) {
      amount.value = typed;
    } else {
      fault.onchange();
    }
  };
  byId("faults").onclick = ({ target, detail }) => {
    if (target.matches("button") && detail < 2) {
      restsUntilMs = performance.now() + ROWS_REST_MS;
      byId("faults").focus({ preventScroll: true }); // the button is about to go
      sendFault(send, target.value, "ok");
    }
  };
  part.replaceChildren(...targetOptions(targets));
  chooseTarget((targets.find(({ kind }) => kind === "fuse") ?? targets[0]).name);
}

function faultRow({ part, fault, injected }) {
  const ending = injected
    ? html("button", { value: part, "aria-label": `Repair ${part}` }, "Repair")
    : html("span", { class: "quiet" }, "by a short");
  return html("li", {},
    html("span", { class: "name" }, part), html("span", { class: "badge bad" }, fault), ending);
}

export function showFaults({ faults }) {
  if (performance.now() >= restsUntilMs) {
    setList(byId("faults"), faults, faultRow, "None injected.");
  }
}
