// What this page knows of its station, kept fresh by its events and, for other stations' changes, by asking.

import { call, get, news } from "./api.js";
import { ask } from "./dialog.js";
import { pause } from "./dom.js";
import { session } from "./session.js";
import { signal } from "./signals.js";
import { play } from "./sound.js";
import { toast } from "./widgets.js";

const ASK_EVERY_MS = 1500;
const SILENT_AFTER_MS = 7000;

/** Tells of "change" and "pack". `outage` is null, "store" or "station". */
export const station = Object.assign(new EventTarget(), {
  state: null,
  check: null,
  recent: [],
  openOrders: [],
  outage: null,
});

let events = null;
let heardAt = 0;
let fetching = null;
let again = false;

/** Resolves once the page shows a state that was fetched after this call. */
export function refresh() {
  again = true;
  fetching ??= (async () => {
    while (again) {
      again = false;
      await fetchState().catch(() => {}); // an outage shows through the health
    }
    fetching = null;
  })();
  return fetching;
}

async function fetchState() {
  const fetchOne = (path, query) => call("GET", path, { query, timeoutMs: 8000 });
  const state = await fetchOne("station");
  const [check, recent, openOrders] = await Promise.all(
    state.order_id
      ? [fetchOne("check", { order_id: state.order_id }), [], []]
      : [null, fetchOne("packs"), fetchOne("orders", { state: "open", limit: 20 })],
  );
  const sameOrder = check && station.check?.order_id === check.order_id;
  if (sameOrder && check.status === "complete" && station.check.status !== "complete") setTimeout(play, 350, "done");
  if (station.check && state.started_at !== station.state.started_at && !sameOrder)
    offerToResume(station.check.order_id);
  Object.assign(station, { state, check, recent, openOrders }).dispatchEvent(new Event("change"));
}

function offerToResume(orderId) {
  play("fault");
  const text = `Order ${orderId} is safe, but was put aside. Packs that passed meanwhile were not counted: compare the tote with the list.`;
  ask({ title: "The station was restarted", text, action: "Go on with the order", run: () => callUp(orderId) });
}

export async function callUp(orderId) {
  await call("PUT", "station/order", { json: { order_id: orderId } });
  await refresh();
}

export async function attend() {
  await call("PUT", "station/attendant");
  await refresh();
}

export async function attendIfNobodyDoes() {
  if ((await get("station")).attendant === null) await attend();
}

export async function keepInTouch() {
  for (;;) {
    const outage = await call("GET", "health", { timeoutMs: 6000 }).then(
      () => null,
      (error) => (error.status === 503 ? "store" : "station"),
    );
    if (outage !== station.outage) {
      station.outage = outage;
      station.dispatchEvent(new Event("change"));
      if (outage) play("fault");
      else news.dispatchEvent(new Event("recovered"));
    }
    if (!session.person) {
      events?.close();
    } else if (!outage) {
      listen();
      refresh();
    }
    await pause(ASK_EVERY_MS);
  }
}

export function listen() {
  if (events && events.readyState !== EventSource.CLOSED && performance.now() - heardAt < SILENT_AFTER_MS) return;
  events?.close();
  events = new EventSource("/api/events");
  heardAt = performance.now();
  const on = (name, handle) => events.addEventListener(name, (event) => handle(JSON.parse(event.data)));
  on("alive", () => (heardAt = performance.now()));
  on("changed", refresh);
  on("notice", ({ message }) => toast(message, "review"));
  on("camera", ({ state }) => ["lost", "frozen", "covered"].includes(state) && play("fault"));
  on("pack", (pack) => {
    play(signal(pack, pack.order_id ? pack.pass : null).tone);
    station.dispatchEvent(new Event("pack"));
  });
}
