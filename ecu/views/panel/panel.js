// Talks to the node, and hands what it says to the parts of the page.

import { buildControls, showControls } from "./controls.js";
import { byId, setText } from "./dom.js";
import { buildPlot, showPlot } from "./plot.js";
import { buildReadouts, showReadouts, stopFans } from "./readouts.js";

const POLL_MS = 200;
const RETRY_MS = 1000;
const PATIENCE_MS = 3000;

let vehicle = null;
let lastTime = 0;
let online = false;
let queue = Promise.resolve();

// One exchange at a time, so that an old state never follows a newer one.
function inTurn(exchange) {
  queue = queue.then(exchange).catch((error) => {
    console.warn(error);
    setOnline(false);
  });
  return queue;
}

async function call(path, body) {
  const change = body && {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
  };
  const response = await fetch(path, { ...change, signal: AbortSignal.timeout(PATIENCE_MS) });
  return response.json();
}

function setOnline(isOnline) {
  online = isOnline;
  document.body.classList.toggle("offline", !online);
  byId("gone").hidden = online;
  setText(byId("link"), online ? "Live" : "No answer since");
  document.querySelectorAll("fieldset").forEach((set) => (set.disabled = !online));
  if (!online) {
    stopFans();
  }
}

// What answers after a break may be a new run, of another vehicle.
async function rebuildIfNew(state) {
  const answering = await call("api/vehicle");
  if (state.time < lastTime || JSON.stringify(answering) !== JSON.stringify(vehicle)) {
    vehicle = answering;
    buildReadouts(vehicle);
    buildPlot(vehicle);
    buildControls(vehicle, send);
  }
}

async function show(state) {
  if (!online || state.time < lastTime) {
    await rebuildIfNew(state);
  }
  lastTime = state.time;
  showReadouts(vehicle, state);
  showPlot(state);
  showControls(state);
  setOnline(true);
}

function send(path, body) {
  return inTurn(async () => {
    const answer = await call(path, body);
    setText(byId("error"), answer.error ?? "");
    byId("error").hidden = !answer.error;
    if (!answer.error) {
      await show(answer);
    }
  });
}

async function poll() {
  await inTurn(async () => show(await call("api/state")));
  setTimeout(poll, online ? POLL_MS : RETRY_MS);
}

poll();
