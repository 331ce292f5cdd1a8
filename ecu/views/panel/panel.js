// Talks to the node, and hands what it says to the parts of the page.

import { buildCar, showCar } from "./car.js";
import { byId, setText } from "./dom.js";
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

// What answers after a break may be a new run, of another vehicle or with other wiring.
async function rebuild() {
  const answering = await call("api/vehicle");
  const drawing = await (await request("api/diagram")).text();
  forgetHistory();
  if (JSON.stringify(answering) + drawing !== builtFrom) {
    builtFrom = JSON.stringify(answering) + drawing;
    vehicle = answering;
    showError("");
    buildWiring(vehicle, drawing, send);
    buildReadouts(vehicle, send);
    buildPlot(vehicle);
    buildFaults(vehicle, send);
    buildCar(vehicle.controls, send);
    buildSenders(vehicle, send);
  }
}

async function show(state) {
  if (!online || state.time < lastTime) {
    await rebuild();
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
function send(what, path, body) {
  showError("");
  return inTurn(async () => {
    if (!online) {
      showError(`Not sent, as fanecu did not answer: ${what}.`);
      return;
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
  });
}

async function poll() {
  await inTurn(async () => show(await call("api/state")));
  setTimeout(poll, online ? POLL_MS : RETRY_MS);
}

byId("error").lastChild.onclick = () => showError("");
addEventListener("input", () => showError(""));
poll();
