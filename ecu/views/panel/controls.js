// What the user can work: the faults, and in a demo the car. `send(path, body)` posts a change.

import { byId, html, setList, setText } from "./dom.js";

const carInputs = () => [...byId("controls").querySelectorAll("input[name]")];

// Moved by the user and not yet confirmed by the node, so a poll must not move them back.
const unconfirmed = new Set();

function showSliderValue(slider) {
  const label = slider.nextElementSibling;
  setText(label, `${slider.value} ${label.dataset.unit}`);
}

async function confirm(input, sending) {
  unconfirmed.add(input);
  await sending;
  unconfirmed.delete(input);
}

function buildCar(ranges, send) {
  byId("car").hidden = ranges === null;
  if (ranges === null) {
    return;
  }
  for (const input of carInputs()) {
    const slides = input.type === "range";
    const value = () => Number(slides ? input.value : input.checked);
    input.onchange = () => confirm(input, send("api/car", { [input.name]: value() }));
    if (slides) {
      Object.assign(input, ranges[input.name]);
      input.oninput = () => {
        unconfirmed.add(input);
        showSliderValue(input);
      };
      // A drag that ends where it began fires no change.
      input.onblur = () => unconfirmed.delete(input);
    }
  }
  const script = byId("script");
  script.onchange = () => confirm(script, send("api/car", { script: script.checked }));
}

function partOptions(parts) {
  const kinds = [...new Set(parts.map(({ kind }) => kind))];
  const optionsOf = (kind) =>
    parts.filter((part) => part.kind === kind)
      .map(({ name, assumed }) => new Option(assumed ? `${name} (assumed)` : name, name));
  return kinds.map((kind) => html("optgroup", { label: kind }, ...optionsOf(kind)));
}

function buildFaults(parts, send) {
  const [part, fault, skew] = ["part", "fault", "skew"].map(byId);

  fault.onchange = () => {
    byId("skew-label").hidden = skew.disabled = fault.value !== "skew";
  };
  part.onchange = () => {
    const words = parts.find(({ name }) => name === part.value).faults;
    fault.replaceChildren(...words.map((word) => new Option(word)));
    fault.onchange();
  };
  byId("inject").onsubmit = (event) => {
    event.preventDefault();
    const how = skew.disabled ? fault.value : `${fault.value} ${skew.valueAsNumber}`;
    send("api/faults", { part: part.value, fault: how });
  };
  byId("faults").onclick = ({ target }) => {
    if (target.matches("button")) {
      byId("faults").focus(); // the button is about to go
      send("api/faults", { part: target.value, fault: "ok" });
    }
  };
  part.replaceChildren(...partOptions(parts));
  part.value = (parts.find(({ kind }) => kind === "fuse") ?? parts[0]).name;
  part.onchange();
}

export function buildControls(vehicle, send) {
  buildFaults(vehicle.parts, send);
  buildCar(vehicle.controls, send);
}

function faultRow({ part, fault, injected }) {
  const ending = injected
    ? html("button", { value: part, "aria-label": `Repair ${part}` }, "Repair")
    : html("span", { class: "quiet" }, "by a short");
  return html("li", {},
    html("span", { class: "name" }, part), html("span", { class: "badge bad" }, fault), ending);
}

function showCar(car) {
  setText(byId("phase"), `${car.title}: ${car.story}.`);
  if (!unconfirmed.has(byId("script"))) {
    byId("script").checked = car.phase !== "by-hand";
  }
  for (const input of carInputs().filter((each) => !unconfirmed.has(each))) {
    if (input.type === "range") {
      input.value = car.controls[input.name];
      showSliderValue(input);
    } else {
      input.checked = car.controls[input.name] === 1;
    }
  }
}

export function showControls({ faults, car }) {
  setList(byId("faults"), faults, faultRow, "None injected.");
  if (car !== null) {
    showCar(car);
  }
}
