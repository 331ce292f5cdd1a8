// The controls of the demo's simulated car.

import { byId, isInHand, setText, whileSending } from "./dom.js";

const carInputs = () => [...byId("controls").querySelectorAll("input[name]")];

function showSliderValue(slider) {
  const label = slider.nextElementSibling;
  setText(label, `${slider.value} ${label.dataset.unit}`);
}

export function buildCar(ranges, send) {
  const change = (input, name, value) =>
    whileSending(input, send(`car ${name} = ${value}`, "api/car", { [name]: value }));

  byId("car").hidden = ranges === null;
  if (ranges === null) {
    return;
  }
  for (const input of carInputs()) {
    const slides = input.type === "range";
    input.onchange = () => change(input, input.name, Number(slides ? input.value : input.checked));
    if (slides) {
      Object.assign(input, ranges[input.name]);
      input.oninput = () => showSliderValue(input);
    }
  }
  byId("script").onchange = ({ target }) => change(target, "script", target.checked);
}

export function showCar(car) {
  if (car === null) {
    return;
  }
  setText(byId("phase"), `${car.title}: ${car.story}.`);
  if (!isInHand(byId("script"))) {
    byId("script").checked = car.phase !== "by-hand";
  }
  for (const input of carInputs().filter((each) => !isInHand(each))) {
    if (input.type === "range") {
      input.value = car.controls[input.name];
      showSliderValue(input);
    } else {
      input.checked = car.controls[input.name] === 1;
    }
  }
}
