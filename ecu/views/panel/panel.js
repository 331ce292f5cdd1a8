// Talks to the node, and hands what it says to the parts of the page.

import { buildAnySignal } from "./any_signal.js";
import { buildCalibration, showCalibration } from "./calibration.js";
import { buildCar, showCar } from "./car.js";
import { byId, html, setText } from "./dom.js";
import { buildFaults, showFaults } from "./faults.js";
import { forgetHistory, history, takeHistory } from "./history.js";
import { buildPlot, showPlot } from "./plot.js";
import { buildReadouts, showReadouts, stopFans } from "./readouts.js";
import { buildSenders, showSenders } from "./senders.js";
import { buildWiring, showWiring } from "./wiring.js";

const POLL_MS = 200;
const RETRY_MS = 1000;
const PATIENCE_MS = 3000;
const REFUSAL_SHOWN_MS = 8000;

let vehicle = null;
let builtFrom = "";
let drawnFrom = "";
let calibratedAs = "";
let lastTime = 0;
let online = false;
let queue = Promise.resolve();
let errorTimer = null;

// One exchange at a time, so that an old state never follows a newer one.
function inTurn(exchange) {
  queue = queue.then(exchange).catch((error) => {
    console.warn(error);
    setOnline(false);
  });
  return queue;
}

function request(path, body) {
  const change = body && {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
  };
  return fetch(path, { ...change, signal: AbortSignal.timeout(PATIENCE_MS) });
}

const call = async (path, body) => (await request(path, body)).json();

function setOnline(isOnline) {
  online = isOnline;
  document.body.classList.toggle("offline", !online);
  byId("gone").hidden = online;
  setText(byId("link"), online ? "Live" : "No answer since");
  if (!online) {
    stopFans();
  }
}

function showError(text, forMs) {
  clearTimeout(errorTimer);
  errorTimer = forMs && setTimeout(() => showError(""), forMs);
  setText(byId("error").firstChild, text);
  byId("error").hidden = text === "";
}

function buildContents() {
  const cards = [...document.querySelectorAll("[data-short]:not([hidden])")];
  byId("contents").replaceChildren(
    ...cards.map(({ id, dataset }) => html("a", { href: `#${id}` }, dataset.short)));
}

// What answers after a break may be a new run, of another vehicle or with other wiring. A new
// calibration moves only thresholds, and must leave alone the controls that the user is working.
async function readVehicle() {
  vehicle = await call("api/vehicle");
  const drawing = await (await request("api/diagram")).text();
  const { calibrations, switches, curves, ...fixed } = vehicle;
  const shape = JSON.stringify(
    [fixed, calibrations.map(({ key }) => key), [...switches, ...curves].map(({ input }) => input)]);

  if (shape + drawing !== builtFrom + drawnFrom) {
    drawnFrom = drawing;
    buildWiring(vehicle, drawing, send);
  }
  if (shape !== builtFrom) {
    builtFrom = shape;
    showError("");
    buildReadouts(vehicle, send);
    buildFaults(vehicle, send);
    buildCar(vehicle.controls, send);
    buildSenders(vehicle, send);
    buildCalibration(vehicle, send);
  }
  buildPlot(vehicle);
  showCalibration(vehicle);
}

async function show(state) {
  const isNewRun = !online || state.time < lastTime;

  if (isNewRun || JSON.stringify(state.calibrated) !== calibratedAs) {
    await readVehicle();
    calibratedAs = JSON.stringify(state.calibrated);
  }
  if (isNewRun) {
    forgetHistory();
    buildAnySignal(await call("api/messages"), send);
    buildContents();
  }
  lastTime = state.time;
  takeHistory(await call(`api/history?after=${history.last}`));
  showWiring(state);
  showReadouts(vehicle, state);
  showPlot(state.time);
  showFaults(state);
  showCar(state.car);
  showSenders(state);
  setOnline(true);
}

// Posts a change. Whatever comes of it, the user hears; `what` names it for that.
// It resolves to true if the node took the change.
function send(what, path, body) {
  showError("");
  return inTurn(async () => {
    if (!online) {
      showError(`Not sent, as fanecu did not answer: ${what}.`);
      return false;
    }
    const answer = await call(path, body).catch((error) => {
      showError(`No answer to: ${what}. The events will show whether it was done.`);
      throw error;
    });
    if (answer.error) {
      showError(answer.error.replace(/^line 1: /, ""), REFUSAL_SHOWN_MS);
    } else {
      await show(answer.state ?? answer);
    }
    return !answer.error;
  });
}

async function poll() {
  await inTurn(async () => show(await call("api/state")));
  setTimeout(poll, online ? POLL_MS : RETRY_MS);
}

byId("error").lastChild.onclick = () => showError("");
addEventListener("input", () => showError(""));
poll();
