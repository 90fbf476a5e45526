// Takes in scanned text, photos and order files, one after another.

import { call, step } from "../api.js";
import { isPhoto } from "../catalogue/parts.js";
import { counted, h } from "../dom.js";
import { interruptedOrder } from "../restart.js";
import { isDelivery } from "../signals.js";
import { play } from "../sound.js";
import { callUp, refresh, station } from "../station.js";
import { complain, toast } from "../widgets.js";
import { offerSequels } from "./closing.js";
import { importOrders } from "./importing.js";
import { latest, partOf, show } from "./latest.js";
import { testedScanner } from "./scanner.js";
import { stepQuery } from "./steps.js";
import { resultVerdict } from "./verdict.js";

const SSCC_AND_MORE = /^(\][A-Za-z]\d)?\x1d?\(?00\)?\d{18}./;

let queue = Promise.resolve();

/** Scans keep their order, however fast they come, and none is shown under the verdict of the one before. */
function inTurn(work) {
  latest.unjudged++;
  queue = queue.then(() => takeTurn(work)).catch(complain); // one fault must not stop the scans after it
}

async function takeTurn(work) {
  showWorking();
  const parts = await work().catch((error) => [{ fault: error.message }]);
  await refresh();
  latest.unjudged--;
  show(parts.length ? { parts } : null);
  if (parts.length) play(resultVerdict({ parts }).tone);
  // A pack that was never checked is on no list, so its message must outlast the verdict.
  const isBrief = latest.unjudged > 0 || parts.length > 1 || station.outage || station.state?.camera !== "off";
  for (const { fault } of parts) if (fault && isBrief) toast(fault, "stop");
}

const showWorking = (detail) => show({ working: true, verdict: { tone: "idle", word: "Checking…", detail } });

/** The order that a pack counts toward now, or null. */
async function presentOrder() {
  if (!station.state) await refresh();
  if (!station.state) throw new Error("the station does not answer");
  if (interruptedOrder()) throw new Error(`say first whether to go on with order ${interruptedOrder()}`);
  return station.state.order_id;
}

// A pack's second symbol joins the last scan of this window, and never one of another screen.
const COUNTER = crypto.getRandomValues(new Uint32Array(1))[0].toString(36);

/** An order's number, a delivery's label or a pack's code. `view` is what the camera saw at that moment. */
export function takeText(text, view) {
  inTurn(async () => {
    if (await callsUp(text)) return [];
    const orderId = await presentOrder();
    // A code can only join a pack that is on record.
    const seen = orderId && view?.advice ? await call("POST", "station/refer") : view;
    const pack_number = orderId ? packInView(seen, orderId) : null;
    const json = { text, scanner: testedScanner(), counter: COUNTER, pack_number };
    const scan = await step("scans/code", { query: stepQuery(orderId), json }).catch((error) => {
      throw error.status === 400 ? new Error(`no order has that number, and ${error.message}`) : error;
    });
    if (!scan.delivery_id) return [partOf(scan)];
    await callUp(scan.delivery_id);
    return [];
  });
}

/** A case's label may hold both its delivery's SSCC and its contents. Once an order is up, it stands for the case. */
async function callsUp(text) {
  const [before, isCase] = [station.check, SSCC_AND_MORE.test(text.trim())];
  if (isCase && before && !isDelivery(before)) return false;
  try {
    await callUp(text);
  } catch (error) {
    if (error.status === 404) return false;
    if (error.status === 409) await offerSequels(text);
    throw error;
  }
  return !(isCase && station.state.order_id === before?.order_id);
}

/** A scanner's code belongs to the pack in view. If that is in doubt, it belongs to none. */
function packInView(view, orderId) {
  const things = view?.outlines.filter((each) => each.whole || each.verdict) ?? [];
  if (things.length === 0) return null;
  if (things.length === 1 && view.current?.order_id === orderId && view.current.pack_number)
    return view.current.pack_number;
  throw new Error("it is not clear which pack in view has this code: open the pack in the list, and scan it there");
}

/** Photos that come with a list belong to its order, so the list is read first. */
export function takeFiles(files) {
  const lists = files.filter((file) => !isPhoto(file)); // the station tells an order's format by its content
  const photos = files.filter((file) => !lists.includes(file));
  inTurn(async () => {
    const unchecked = (cause) =>
      new Error(photos.length ? `${counted(photos.length, "photo")} not checked: ${cause}` : cause);
    const listed =
      lists.length && (await importOrders(lists).catch((error) => Promise.reject(unchecked(error.message))));
    if (!photos.length) return [];
    const orderId = await presentOrder();
    if (lists.length && (!listed || listed !== orderId)) throw unchecked("call up the right order, and drop again");
    const parts = [];
    for (const file of photos) {
      if (photos.length > 1) showWorking(`Photo ${parts.length + 1} of ${photos.length}`);
      parts.push(await checkPhoto(file, orderId).catch((error) => ({ fault: `${file.name}: ${error.message}` })));
    }
    return parts;
  });
}

async function checkPhoto(file, orderId) {
  const scan = await step("scans/photo", { query: stepQuery(orderId), file });
  const image = h("img", { src: URL.createObjectURL(file) });
  // Browsers cannot show every format that the station reads.
  const photo = await image.decode().then(
    () => ({ source: image.src, size: [image.naturalWidth, image.naturalHeight] }),
    () => URL.revokeObjectURL(image.src),
  );
  return { ...partOf(scan), photo };
}
