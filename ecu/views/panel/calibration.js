// The calibrations: edit some, and apply them in one step, since they are checked as a whole.

import { byId, html, numberText, setText, unitText } from "./dom.js";

let rows = [];

const isEdited = ({ field }) => field.value !== field.defaultValue;

function showRow(row) {
  const { source, changed } = row.calibration;
  const [mark, tone] = isEdited(row) ? ["not applied", "warn"] : changed ? ["changed", "on"] : [source, ""];

  row.item.classList.toggle("edited", isEdited(row));
  row.item.classList.toggle("changed", changed);
  setText(row.badge, mark);
  row.badge.className = `badge ${tone}`;
  row.was.hidden = !changed;
}

function showRows() {
  rows.forEach(showRow);
  byId("apply").disabled = !rows.some(isEdited);
  byId("undo-all").disabled = !rows.some((row) => isEdited(row) || row.calibration.changed);
}

// Taken or refused, the fields then show what the node has.
async function calibrate(chosen, textOf, send) {
  const changes = chosen.map((row) => `${row.calibration.key} = ${textOf(row)}`);
  const steps = `calibrate ${changes.join(" and ")}`;

  if (chosen.length > 0) {
    await send(steps, "api/steps", { steps });
  }
  chosen.forEach(({ field }) => (field.value = field.defaultValue));
  showRows();
}

const typedText = ({ field, unit }) => `${numberText(field.value)} ${unit}`;
const launchText = ({ calibration }) => calibration.launch_text;

const breakable = (key) => key.split(/(?<=_)/).flatMap((word) => [word, html("wbr", {})]);

function buildRow(calibration, send) {
  const { key } = calibration;
  const field = html("input", { id: `key-${key}`, type: "number", step: "any", required: "" });
  const undo = html("button", { type: "button", "aria-label": `Undo ${key}` }, "Undo");
  const [unitLabel, badge] = [html("span", {}), html("span", {})];
  const was = html("p", { class: "was" }, html("span", {}), undo);
  const item = html("li", { "data-key": key },
    html("label", { for: field.id }, ...breakable(key)), field, unitLabel, badge, was);
  const row = { calibration, item, field, unitLabel, badge, was };

  undo.onclick = () => calibrate([row], launchText, send);
  return row;
}

export function buildCalibration({ profile, calibrations }, send) {
  const itemsOf = (inProfile) =>
    rows.filter(({ calibration }) => calibration.in_profile === inProfile).map(({ item }) => item);

  rows = calibrations.map((calibration) => buildRow(calibration, send));
  byId("profile-keys").replaceChildren(...itemsOf(true));
  byId("default-keys").replaceChildren(...itemsOf(false));
  byId("calibrate").oninput = showRows;
  byId("calibrate").onsubmit = (event) => {
    event.preventDefault();
    calibrate(rows.filter(isEdited), typedText, send);
  };
  byId("undo-all").onclick = () => {
    byId("calibrate").reset();
    calibrate(rows.filter(({ calibration }) => calibration.changed), launchText, send);
  };
  byId("save").onclick = () => html("a", { href: "api/profile", download: `${profile}-tuned.ini` }).click();
}

// In the unit that the profile wrote it in, so that the field reads as the manual does.
function amountOf({ text, value, unit }) {
  const [, number, ownUnit] = text.match(/^(-?\d+(?:\.\d+)?) *([^\d\s.,]+)$/) ?? [text, value, unit];
  return [String(number), ownUnit];
}

export function showCalibration({ calibrations }) {
  rows.forEach((row, index) => {
    const { launch_text, changed, in_profile } = calibrations[index];
    const [number, unit] = amountOf(calibrations[index]);
    const keepsEdit = isEdited(row) && unit === row.unit;

    if (changed && !in_profile && !row.calibration.changed) {
      byId("more-keys").open = true;
    }
    row.calibration = calibrations[index];
    row.unit = unit;
    row.field.value = keepsEdit ? row.field.value : number;
    row.field.defaultValue = number;
    setText(row.unitLabel, unitText(row.unit));
    setText(row.was.firstChild, `was ${launch_text.replace("degC", "°C")}`);
  });
  showRows();
}
