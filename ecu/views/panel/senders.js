// A control for each input, which has the restbus send it. Each is off until it is used.

import {
  byId, html, inputLabel, isInHand, numberText, stateWords, unitText, whileSending,
} from "./dom.js";

let senders = [];

// They hold the same value; the last is the one that is sent.
function fieldsFor(input, { min, max, fallback }, unit) {
  const label = { "aria-label": `${inputLabel(input)} to send` };
  if (unit === "") {
    const optionOf = (word, i) => new Option(word, min + i, false, min + i === fallback);
    return [html("select", label, ...stateWords(input, min, max).map(optionOf))];
  }
  const value = Math.min(Math.max(fallback ?? (unit === "degC" ? 20 : 0), min), max);
  return [
    html("input", { ...label, type: "range", min, max, value, step: max - min > 50 ? 1 : 0.1 }),
    html("input", { ...label, type: "number", value, step: "any", required: "" }),
  ];
}

function hold(sender, value) {
  sender.held = value;
  sender.fields.forEach((field) => (field.value = value));
}

function buildSender(input, info, unit, send) {
  const box = html("input", { type: "checkbox", role: "switch" });
  const fields = fieldsFor(input, info, unit);
  const row = html("li", { "data-input": input },
    html("label", {}, box, inputLabel(input)), ...fields, html("span", {}, unitText(unit)));
  const sender = { input, row, box, fields, held: fields.at(-1).value };
  const play = (steps) => whileSending(row, send(steps, "api/steps", { steps }));
  const isOn = (name) => senders.some((each) => each.input === name && each.box.checked);

  async function start() {
    const { value } = fields.at(-1);

    box.checked = true;
    if (!fields.at(-1).reportValidity() || !(await play(`set ${input} = ${numberText(value)}`))) {
      hold(sender, sender.held);
    }
  }

  row.oninput = ({ target }) => {
    if (target !== box) {
      fields.filter((field) => field !== target).forEach((field) => (field.value = target.value));
    }
  };
  // A typed number does not tick the box by itself, or the user's own tick would undo that.
  row.onchange = ({ target }) => {
    if (target === box && !box.checked) {
      play(`stop ${[input, ...info.stops_with.filter(isOn)].join(" and ")}`);
    } else if (target.type !== "number" || (box.checked && target.valueAsNumber !== sender.shown)) {
      start();
    }
  };
  row.onkeydown = (event) => {
    if (event.key === "Enter" && event.target.type === "number") {
      event.preventDefault();
      start();
    }
  };
  return sender;
}

export function buildSenders({ sendable, units }, send) {
  senders = Object.entries(sendable).map(([name, info]) => buildSender(name, info, units[name], send));
  byId("senders").replaceChildren(...senders.map(({ row }) => row));
  byId("restbus").hidden = senders.length === 0;
}

export function showSenders({ sent }) {
  const values = new Map(Object.entries(sent));
  for (const sender of senders.filter(({ row }) => !isInHand(row))) {
    const value = values.get(sender.input);
    sender.box.checked = value !== undefined;
    // Only on a change, so as to leave alone a number that is half typed.
    if (value !== undefined && value !== sender.shown) {
      hold(sender, value);
    }
    sender.shown = value;
  }
}
