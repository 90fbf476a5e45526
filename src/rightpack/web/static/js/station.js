// What this page knows of its station, kept fresh by its events and, for other stations' changes, by asking.

import { call, get, news } from "./api.js";
import { pause } from "./dom.js";
import { HEALTH_TIMEOUT_MS, STATE_TIMEOUT_MS } from "./patience.js";
import { session } from "./session.js";
import { signal } from "./signals.js";
import { play } from "./sound.js";
import { toast } from "./widgets.js";

const ASK_EVERY_MS = 1500;
const SILENT_AFTER_MS = 7000;
const ORDERS_AT_A_TIME = 20;
const ENTRIES_AT_A_TIME = 50;
const REFUSALS_LISTED = 20;
const LARGEST_LIMIT = 500; // of the API

/**
 * Tells of "change" and "pack". `outage` is null, "store" or "station".
 * Of a long order, `check` holds only the lines being worked on, the first problems and the latest packs. Its `totals` count all.
 * @type {EventTarget & { state: any, check: any, recent: any[], openOrders: any, intake: any, outage: string | null }}
 */
export const station = Object.assign(new EventTarget(), {
  state: null,
  check: null,
  recent: [],
  openOrders: { orders: [] },
  intake: { troubles: [], refused: 0, refusals: [] },
  outage: null,
});

let events = null;
let heardAt = 0;
let fetching = null;
let again = false;
let listed = {};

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
  const fetchOne = (path, query) => call("GET", path, { query, timeoutMs: STATE_TIMEOUT_MS });
  const [state, { troubles, refused }] = await Promise.all([fetchOne("station"), fetchOne("intake")]);
  const intake = {
    troubles,
    refused,
    refusals: refused ? await fetchOne("intake/refusals", { limit: REFUSALS_LISTED }) : [],
  };
  if (listed.orderId !== state.order_id)
    listed = { orderId: state.order_id, orders: ORDERS_AT_A_TIME, entries: ENTRIES_AT_A_TIME };
  const { orders: ordersListed, entries } = listed;
  const [check, recent, orders] = await Promise.all(
    state.order_id
      ? [fetchOne("check", { order_id: state.order_id, limit: entries <= LARGEST_LIMIT ? entries : null }), [], []]
      : [null, fetchOne("packs"), fetchOne("orders", { state: "open", limit: ordersListed + 1 })],
  );
  const openOrders = {
    orders: orders.slice(0, ordersListed),
    hasMore: orders.length > ordersListed,
    mayListMore: ordersListed < LARGEST_LIMIT - 1,
  };
  const sameOrder = check && station.check?.order_id === check.order_id;
  if (sameOrder && check.status === "complete" && station.check.status !== "complete") setTimeout(play, 350, "done");
  Object.assign(station, { state, check, recent, openOrders, intake }).dispatchEvent(new Event("change"));
}

export function listMoreOrders() {
  listed.orders = Math.min(2 * listed.orders, LARGEST_LIMIT - 1);
  return refresh();
}

export function listMoreOfCheck() {
  listed.entries *= 2;
  return refresh();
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
    const outage = await call("GET", "health", { timeoutMs: HEALTH_TIMEOUT_MS }).then(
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
      followRole();
    }
    await pause(ASK_EVERY_MS);
  }
}

/** An admin may change a role while its holder is logged in. */
async function followRole() {
  const found = await get("session").catch(() => null);
  if (found?.person && found.person.name === session.person?.name && found.person.role !== session.person.role)
    news.dispatchEvent(new CustomEvent("role", { detail: found }));
}

export function listen() {
  if (events && events.readyState !== EventSource.CLOSED && performance.now() - heardAt < SILENT_AFTER_MS) return;
  events?.close();
  events = new EventSource("/api/events");
  heardAt = performance.now();
  const on = (name, handle) => events.addEventListener(name, (event) => handle(JSON.parse(event.data)));
  on("alive", () => (heardAt = performance.now()));
  on("changed", refresh);
  on("notice", ({ kind, message }) => (kind === "unclear" ? play("review") : toast(message, "review")));
  on("camera", ({ state }) => ["lost", "frozen", "covered"].includes(state) && play("fault"));
  on("pack", (pack) => {
    play(signal(pack, pack.order_id ? pack.pass : null).tone);
    station.dispatchEvent(new Event("pack"));
  });
}
