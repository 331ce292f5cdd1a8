// Sets any signal of a message that we send, by its name in the DBC.

import { byId, numberText, setText, unitText } from "./dom.js";

// While a slider is dragged, so that a gauge on the bench follows it.
const SWEEP_GAP_MS = 150;

export function buildAnySignal({ messages }, send) {
  const [message, signal, field, sweep] = ["message", "signal", "signal-value", "signal-sweep"].map(byId);
  const taken = new Map(); // by path: the last value that the node took from this card
  const path = () => `${message.value}.${signal.value}`;
  const signals = () => messages[message.selectedIndex].signals;
  let sweptAtMs = -Infinity;

  function showTaken() {
    field.value = taken.get(path()) ?? "";
    sweep.value = field.value === "" ? sweep.min : parseFloat(field.value);
  }

  async function set(value) {
    const [setPath, steps] = [path(), `set ${path()} = ${value}`];

    if (await send(steps, "api/steps", { steps })) {
      taken.set(setPath, value);
    } else {
      showTaken();
    }
  }

  signal.onchange = () => {
    const { unit, min, max, step, states } = signals()[signal.selectedIndex];

    Object.assign(sweep, { min, max, step: step ?? "any", hidden: min === null || max === null });
    setText(byId("signal-unit"), unit && `in ${unitText(unit)}`);
    byId("signal-states").replaceChildren(...states.map((state) => new Option(state)));
    showTaken();
  };
  message.onchange = () => {
    signal.replaceChildren(...signals().map(({ name }) => new Option(name)));
    signal.onchange();
  };
  sweep.oninput = () => {
    field.value = numberText(sweep.value);
    if (performance.now() - sweptAtMs >= SWEEP_GAP_MS) {
      sweptAtMs = performance.now();
      set(field.value);
    }
  };
  sweep.onchange = () => set(numberText(sweep.value));
  byId("set-signal").onsubmit = (event) => {
    event.preventDefault();
    sweep.value = parseFloat(field.value);
    set(field.value.trim());
  };
  byId("any-signal").hidden = messages.length === 0;
  message.replaceChildren(...messages.map(({ name }) => new Option(name)));
  if (messages.length > 0) {
    message.onchange();
  }
}
