// What went wrong with orders that arrive by themselves: those that were refused, and folders that cannot be served.

import { call } from "../api.js";
import { ask, openDialog } from "../dialog.js";
import { counted, h, moment, redraw, sentence } from "../dom.js";
import { icon } from "../icons.js";
import { refresh, station } from "../station.js";
import { button, empty, note, terms, toast } from "../widgets.js";
import { settleUnread } from "./importing.js";
import { reasonField } from "./steps.js";

const CHANNELS = { folder: "the incoming folder", mllp: "HL7" };

const nameOf = (refusal) => (refusal.order_id ? `Order ${refusal.order_id}` : "No order could be read");
const troubleNotes = (troubles) => troubles.map((text) => note("stop", sentence(text)));
const refusedText = (refused) => `${counted(refused, "order")} refused`;

/** For the list of what waits. However many were refused, they take one row, so that the open orders stay in sight. */
export function intakeRows({ troubles, refused, refusals: [latest] }) {
  const content = latest && [
    h(".text", h("b", refusedText(refused)), h("small.clamped", `${nameOf(latest)}: ${latest.cause}`)),
    icon("next"),
  ];
  const row = latest && button(".row.pack.review", content, openArrivals, { "data-key": "refused" });
  return (latest || troubles.length > 0) && h(".rows", troubleNotes(troubles), row);
}

/** For the top bar, where it is seen from every screen and while an order is being checked. */
export function intakeAlarm({ troubles, refused }) {
  const causes = [refused > 0 && refusedText(refused), troubles.length > 0 && "a folder is not being served"];
  const label = sentence(causes.filter(Boolean).join(", and "));
  const attributes = { "aria-label": label, title: label, "data-key": "alarm" };
  return label && button(".alarm.review", [icon("alert"), refused + troubles.length], openArrivals, attributes);
}

function openArrivals() {
  const body = h(".scroll.stack");
  const draw = () => redraw(body, station.intake, () => drawArrivals(station.intake));
  const dialog = openDialog(".medium", "Incoming orders", body);
  station.addEventListener("change", draw);
  dialog.addEventListener("close", () => station.removeEventListener("change", draw));
  draw();
}

function drawArrivals({ troubles, refused, refusals }) {
  if (!troubles.length && !refusals.length) return empty("tick", "Nothing needs you", "No refusal is open.");
  return [
    troubleNotes(troubles),
    refusals.length > 0 && [
      h("p.muted", "These were refused, wholly or in part. Tell the sender, or mend the cause, and then dismiss them."),
      h(".rows", refusals.map(refusalRow)),
    ],
    refused > refusals.length &&
      h("small", `These are the latest ${refusals.length} of ${refused}. The others follow as you dismiss these.`),
  ];
}

function refusalRow(refusal) {
  const origin = `${moment(refusal.at)}, by ${CHANNELS[refusal.channel]}, reference ${refusal.reference}`;
  return h(
    ".row.refusal",
    h(".text", h("b", nameOf(refusal)), h("span", sentence(refusal.cause)), h("small", origin)),
    refusal.unread.length > 0 && button("", "Settle…", () => settle(refusal), { "data-key": `settle ${refusal.id}` }),
    button("", "Dismiss…", () => dismiss(refusal), { "data-key": `refusal ${refusal.id}` }),
  );
}

async function settle(refusal) {
  if (!(await settleUnread(nameOf(refusal), null, refusal.unread))) return;
  const isKept = await call("POST", `intake/refusals/${refusal.id}/retry`);
  toast(isKept ? "its file is being read again" : "they are ignored from now on: have the order sent again");
}

const dismiss = (refusal) =>
  ask({
    title: "Dismiss this refusal",
    text: "It leaves the list on every station, and stays on record. Nothing is imported.",
    fields: [
      terms([
        ["Order", refusal.order_id],
        ["Cause", sentence(refusal.cause)],
      ]),
      reasonField(),
    ],
    action: "Dismiss it",
    run: (json) => call("POST", `intake/refusals/${refusal.id}/dismiss`, { json }).then(refresh),
  });
