// The page's copy of what the node remembers, and the list of events.

import { byId, clockText, html } from "./dom.js";

const EVENTS_MAX = 500;
const SAMPLES_MAX = 2000;

export const history = { last: 0, events: [], samples: [] };

export function forgetHistory() {
  Object.assign(history, { last: 0, events: [], samples: [] });
  byId("events").replaceChildren();
}

const eventRow = ({ time, kind, text }) =>
  html("li", { "data-kind": kind },
    html("time", { class: "quiet" }, clockText(time)), html("span", { class: "name" }, text));

export function takeHistory({ last, events, samples }) {
  const list = byId("events");
  history.last = last;
  history.events = history.events.concat(events).slice(-EVENTS_MAX);
  history.samples = history.samples.concat(samples).slice(-SAMPLES_MAX);
  list.prepend(...events.map(eventRow).reverse());
  [...list.children].slice(EVENTS_MAX).forEach((row) => row.remove());
}
