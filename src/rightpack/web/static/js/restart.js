// A station starts with no order. This device remembers the one that was called up, across reloads too.

import { get } from "./api.js";
import { openDialog, wasSweptAway } from "./dialog.js";
import { h } from "./dom.js";
import { play } from "./sound.js";
import { callUp, station } from "./station.js";
import { button, toast } from "./widgets.js";

const KEPT_AS = "order";

let isAsking = false;

const remembered = () => JSON.parse(localStorage.getItem(KEPT_AS)) ?? {};

function remember() {
  const { order_id, started_at } = station.state;
  localStorage.setItem(KEPT_AS, JSON.stringify({ order_id, started_at }));
}

/** The order that a restart put aside, until somebody has said what becomes of it. */
export function interruptedOrder() {
  const { order_id, started_at } = remembered();
  return started_at !== station.state.started_at && order_id !== station.state.order_id ? order_id : null;
}

export async function noticeRestart() {
  if (isAsking || !station.state) return;
  const orderId = interruptedOrder();
  if (!orderId) return remember();
  isAsking = true;
  try {
    if (!(await isStillOpen(orderId))) return remember();
    play("fault");
    if (!station.state.order_id) return await offerToResume(orderId);
    // Packs may be on their way for the order that is up now, and must not be counted toward the old one.
    toast(`The station was restarted. Order ${orderId} was put aside, and ${station.state.order_id} is up.`, "review");
    remember();
  } catch (error) {
    if (error.status === undefined) throw error; // a refusal or an outage: the next change asks again
  } finally {
    isAsking = false;
  }
}

const isStillOpen = (orderId) =>
  get("check", { order_id: orderId, limit: 1 }).then(
    (check) => check.state === "open",
    (error) => ([403, 404].includes(error.status) ? false : Promise.reject(error)),
  );

async function offerToResume(orderId) {
  const text = `Order ${orderId} is safe, but was put aside. Packs that passed meanwhile were not counted: compare the tote with the list.`;
  const actions = h(
    ".actions.end",
    button("", "Leave it aside", () => dialog.close()),
    button(".primary", "Go on with the order", () => callUp(orderId)),
  );
  const dialog = openDialog("", "The station was restarted", h("p.muted", text), actions);
  const closeOnceAnswered = () => (station.state.order_id || !interruptedOrder()) && dialog.close();
  station.addEventListener("change", closeOnceAnswered);
  await new Promise((resolve) => dialog.addEventListener("close", resolve));
  station.removeEventListener("change", closeOnceAnswered);
  if (!wasSweptAway(dialog)) remember();
}
