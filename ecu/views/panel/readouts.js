// What the node does: fans, relays, reason, inputs and trouble codes.

import {
  byId, clockText, html, inputLabel, setList, setText, stateWords, unitText,
} from "./dom.js";

const LEVELS = ["Fan off", "Fan low", "Fan high"];
const FULL_SPEED_TURN_MS = 600;
const calm = matchMedia("(prefers-reduced-motion: reduce)");

let fans = [];

function buildFan([signal, name]) {
  const figure = document.importNode(byId("fan").content.firstElementChild, true);
  figure.id = signal;
  figure.querySelector("span").textContent = figure.title = name;
  const turning = figure.querySelector(".rotor").animate(
    { transform: ["rotate(0turn)", "rotate(1turn)"] },
    { duration: FULL_SPEED_TURN_MS, iterations: Infinity },
  );
  turning.pause();
  return { signal, figure, turning };
}

function turn({ turning }, percent) {
  if (percent === 0 || calm.matches) {
    turning.pause();
  } else {
    turning.playbackRate = percent / 100;
    turning.play();
  }
}

const buildRelay = ([signal, name]) =>
  html("li", { id: signal },
    html("span", { class: "name" }, name), html("span", { class: "badge" }));

const buildInput = (input) =>
  html("div", { "data-input": input }, html("dt", {}, inputLabel(input)), html("dd", {}));

function paceText({ speed, stepped }) {
  if (stepped) {
    return "(stepped clock)";
  }
  return speed === 1 ? "" : `(${speed} × real time)`;
}

export function buildReadouts(vehicle, send) {
  const switched = [...vehicle.switches, ...vehicle.curves].map(({ input }) => input);
  const inputs = new Set(["CoolantTemp", "VehicleSpeed", "AcRequest", ...switched, "Ignition"]);

  document.title = `fanecu: ${vehicle.profile}`;
  setText(byId("profile"), vehicle.profile);
  setText(byId("title"), vehicle.title || vehicle.profile);
  setText(byId("pace"), paceText(vehicle));
  byId("clear").onclick = () => send("clear codes", "api/steps", { steps: "clear codes" });
  fans.forEach(({ turning }) => turning.cancel());
  fans = Object.entries(vehicle.fans).map(buildFan);
  byId("fans").replaceChildren(...fans.map(({ figure }) => figure));
  byId("relays").replaceChildren(
    ...Object.entries({ ...vehicle.relays, ...vehicle.indicators }).map(buildRelay));
  byId("relays-card").hidden = byId("relays").children.length === 0;
  byId("inputs").replaceChildren(...[...inputs].map(buildInput));
}

function setBadge(badge, text, tone) {
  setText(badge, text);
  badge.className = `badge ${tone}`;
}

function idleText({ key_on }) {
  if (fans.length === 0) {
    return "This vehicle has no electric fan.";
  }
  return key_on ? "Nothing asks for the fan." : "The key is off.";
}

function showCooling(vehicle, state) {
  const { outputs, explanation } = state;
  const { reasons, disagreements } = explanation;
  const duty = vehicle.curves.length > 0 && outputs.FanDuty > 0 ? `, ${outputs.FanDuty} % duty` : "";
  const rowOf = (text) => html("li", {}, text);

  setText(byId("level"), LEVELS[outputs.FanLevel] + duty);
  byId("level").classList.toggle("bad", outputs.Failsafe === 1 || disagreements.length > 0);
  setList(byId("reason"), reasons.length > 0 ? reasons : [idleText(state)], rowOf);
  setList(byId("disagreements"), disagreements, rowOf);
  for (const fan of fans) {
    const percent = outputs[fan.signal];
    setText(fan.figure.querySelector("strong"), `${percent} %`);
    fan.figure.classList.toggle("on", percent > 0);
    turn(fan, percent);
  }
  for (const row of byId("relays").children) {
    const on = outputs[row.id] === 1;
    const words = row.id in vehicle.relays ? ["released", "energised"] : ["off", "on"];
    setBadge(row.lastChild, words[Number(on)], on ? "on" : "");
  }
}

function inputText(input, unit, { value, state }) {
  if (state !== "valid") {
    return state === "unseen" ? "not seen" : state;
  }
  if (unit === "") {
    return stateWords(input, value, value)[0] ?? String(value);
  }
  return `${value.toFixed(unit === "degC" || unit === "V" ? 1 : 0)} ${unitText(unit)}`;
}

function showInputs(vehicle, { inputs }) {
  const shown = [...byId("inputs").children].map(({ dataset }) => dataset.input);
  const isNew = (input) => inputs[input].state !== "unseen" && !shown.includes(input);
  byId("inputs").append(...Object.keys(inputs).filter(isNew).map(buildInput));
  for (const tile of byId("inputs").children) {
    const { input } = tile.dataset;
    const reading = inputs[input];
    setText(tile.lastChild, inputText(input, vehicle.units[input], reading));
    tile.className = reading.state;
  }
}

function showCodes(vehicle, { faults, outputs, active_dtcs, stored_dtcs, explanation }) {
  const codes = [...new Set([...active_dtcs, ...stored_dtcs])].map((code) => ({
    code,
    meaning: vehicle.dtcs[code]?.meaning ?? "",
    active: active_dtcs.includes(code),
    outlook: explanation.dtcs[code] ?? "",
  }));
  const rowOf = ({ code, meaning, active, outlook }) =>
    html("li", {},
      html("span", { class: "name" }, html("strong", {}, code), ` ${meaning}`,
        html("small", { class: "quiet" }, outlook)),
      html("span", { class: `badge ${active ? "bad" : ""}` }, active ? "active" : "stored"));

  setBadge(byId("mil"), outputs.Mil ? "MIL on" : "MIL off", outputs.Mil ? "warn" : "");
  setList(byId("dtcs"), codes, rowOf, "None stored.");
  byId("clear").disabled = faults.some(({ fault }) => fault === "unpowered");
  byId("cannot-clear").hidden = !byId("clear").disabled;
}

export function showReadouts(vehicle, state) {
  setText(byId("clock"), `t = ${clockText(state.time)}`);
  showCooling(vehicle, state);
  showInputs(vehicle, state);
  showCodes(vehicle, state);
}

export function stopFans() {
  fans.forEach((fan) => turn(fan, 0));
}
