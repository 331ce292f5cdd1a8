// What the node does: fans, relays, reason, inputs and trouble codes.

import { byId, clockText, html, inputLabel, setList, setText, unitText } from "./dom.js";

const LEVELS = ["Fan off", "Fan low", "Fan high"];
const KEY_POSITIONS = ["off", "accessory", "run", "start"];
const FULL_SPEED_TURN_MS = 600;
const calm = matchMedia("(prefers-reduced-motion: reduce)");

let fans = [];

function buildFan([signal, name]) {
  const figure = document.importNode(byId("fan").content.firstElementChild, true);
  figure.id = signal;
  figure.querySelector("span").textContent = name;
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
  html("div", { id: input }, html("dt", {}, inputLabel(input)), html("dd", {}));

export function buildReadouts(vehicle) {
  const switched = vehicle.switches.map(({ input }) => input);
  const inputs = new Set(["CoolantTemp", "VehicleSpeed", "AcRequest", ...switched, "Ignition"]);

  document.title = `fanecu: ${vehicle.profile}`;
  setText(byId("profile"), vehicle.profile);
  setText(byId("title"), vehicle.title || vehicle.profile);
  fans.forEach(({ turning }) => turning.cancel());
  fans = Object.entries(vehicle.fans).map(buildFan);
  byId("fans").replaceChildren(...fans.map(({ figure }) => figure));
  byId("relays").replaceChildren(
    ...Object.entries({ ...vehicle.relays, ...vehicle.indicators }).map(buildRelay));
  byId("inputs").replaceChildren(...[...inputs].map(buildInput));
}

function setBadge(badge, text, tone) {
  setText(badge, text);
  badge.className = `badge ${tone}`;
}

function reasonText(vehicle, { outputs, key_on, active_dtcs }) {
  const reasons = Object.keys(vehicle.reasons).filter((signal) => outputs[signal]);
  if (fans.length === 0) {
    return "This vehicle has no electric fan.";
  }
  if (reasons.length === 0) {
    return key_on ? "Nothing asks for the fan." : "The key is off.";
  }
  const forcing = active_dtcs.filter((code) => vehicle.dtcs[code].forces_fan).join(", ");
  const wordsOf = (signal) =>
    vehicle.reasons[signal] + (signal === "ReasonDtc" ? ` (${forcing})` : "");
  return `Reason: ${reasons.map(wordsOf).join(", ")}.`;
}

// The level is only a command. With a fault in the wiring the motors may do otherwise.
function mismatchText({ outputs, faults }) {
  const turns = fans.some(({ signal }) => outputs[signal] > 0);
  if (faults.length === 0 || fans.length === 0 || turns === outputs.FanLevel > 0) {
    return "";
  }
  return turns ? " Yet a fan turns." : " Yet no fan turns.";
}

function showCooling(vehicle, state) {
  const { outputs } = state;
  const mismatch = mismatchText(state);
  const holdS = Math.ceil(state.hold_s);

  setText(byId("level"), LEVELS[outputs.FanLevel]);
  byId("level").classList.toggle("bad", Boolean(outputs.Failsafe || mismatch));
  setText(byId("reason"), reasonText(vehicle, state) + mismatch);
  setText(byId("hold"), holdS > 0 ? `A timer holds it for ${holdS} s.` : "");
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
    return input === "Ignition" ? KEY_POSITIONS[value] : ["off", "on"][value];
  }
  return `${value.toFixed(unit === "degC" || unit === "V" ? 1 : 0)} ${unitText(unit)}`;
}

function showInputs(vehicle, { inputs }) {
  const isNew = (input) => inputs[input].state !== "unseen" && !byId(input);
  byId("inputs").append(...Object.keys(inputs).filter(isNew).map(buildInput));
  for (const tile of byId("inputs").children) {
    const reading = inputs[tile.id];
    setText(tile.lastChild, inputText(tile.id, vehicle.units[tile.id], reading));
    tile.className = reading.state;
  }
}

function showCodes(vehicle, { outputs, active_dtcs, stored_dtcs }) {
  const codes = [...new Set([...active_dtcs, ...stored_dtcs])].map((code) => ({
    code,
    meaning: vehicle.dtcs[code]?.meaning ?? "",
    active: active_dtcs.includes(code),
  }));
  const rowOf = ({ code, meaning, active }) =>
    html("li", {},
      html("span", { class: "name" }, html("strong", {}, code), ` ${meaning}`),
      html("span", { class: `badge ${active ? "bad" : ""}` }, active ? "active" : "stored"));

  setBadge(byId("mil"), outputs.Mil ? "MIL on" : "MIL off", outputs.Mil ? "warn" : "");
  setList(byId("dtcs"), codes, rowOf, "None stored.");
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
