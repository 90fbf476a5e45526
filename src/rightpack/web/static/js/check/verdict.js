// The large verdict.

import { photoOffer } from "../catalogue/offers.js";
import { counted, h, redraw, sentence } from "../dom.js";
import { sign } from "../icons.js";
import { packMessage, packSignal, signal } from "../signals.js";
import { station } from "../station.js";
import { openPack } from "./pack.js";

const CAMERA_FAULTS = {
  lost: "Camera lost",
  frozen: "Camera frozen",
  covered: "Camera covered",
  ended: "Camera stopped",
};
const GRAVEST_FIRST = ["stop", "unknown", "review", "idle", "pass"];

export function drawVerdict(element, verdict) {
  const { tone, shape = tone, word, name, detail, packNumber } = verdict;
  const pack = () => (station.check?.packs ?? station.recent).find((each) => each.number === packNumber);
  const onclick = () => openPack(pack(), station.check);
  const open = packNumber && !["pass", "idle"].includes(tone) && h("button.large", { onclick }, "Open");
  element.dataset.tone = tone;
  redraw(element, verdict, () => [
    sign(shape),
    h("div", h("h1", word), name && h("p.name", name), detail && h("p.detail", detail)),
    open,
    ["pass", "idle"].includes(tone) && photoOffer("", pack(), station.check?.order_id),
  ]);
}

export function liveVerdict(view) {
  const { outage, state, check } = station;
  if (outage)
    return { tone: "fault", word: "Not checking", detail: "Hold packs back until the station is ready again." };
  if (!state) return { tone: "idle", word: "Connecting…" };
  if (state.camera !== "off") {
    if (!view || view.state === "starting") return { tone: "idle", word: "Waiting…", detail: view?.message };
    if (view.state !== "live") return { tone: "fault", word: CAMERA_FAULTS[view.state], detail: view.message };
    if (view.current) return currentVerdict(view.current);
    if (view.outlines.length) return { tone: "idle", word: "Looking…" };
  }
  if (check?.stopped) return { tone: "stop", word: "Order stopped", detail: sentence(check.stopped) };
  // Never green: that colour says only that the pack in view is right.
  if (check?.status === "complete")
    return {
      tone: "idle",
      shape: "pass",
      word: "Order complete",
      detail: "Every line is filled. Finish it to seal the record.",
    };
  const next = state.camera === "off" ? "Drop a photo, or scan a barcode." : "Show the camera a pack.";
  return { tone: "idle", word: "Ready", detail: check ? next : `${next} With no order, packs are only identified.` };
}

function currentVerdict(current) {
  const check = station.check?.order_id === current.order_id ? station.check : null;
  const pack = check?.packs.find((each) => each.number === current.pack_number);
  if (pack) return packVerdict(pack, check);
  if (current.order_id !== station.state.order_id) {
    const under = current.order_id ? `under order ${current.order_id}` : "before the order was called up";
    return { tone: "idle", word: "Lift it off", name: current.name, detail: `This pack was seen ${under}.` };
  }
  if (!current.order_id) return looseVerdict(current, signal(current, null));
  return {
    ...signal(current, current.may_pass),
    name: current.name,
    detail: !current.name && sentence(current.reason),
  };
}

/** Without an order nothing passes, and the verdict says why. */
function looseVerdict(pack, found) {
  const listed = station.recent.findLast((each) => each.reason === pack.reason && each.name === pack.name);
  const detail = pack.name ? [...batchOf(pack), "not checked against an order"].join(", ") : pack.reason;
  return { ...found, name: pack.name, detail: sentence(detail), packNumber: listed?.number };
}

const batchOf = (pack) => [pack.lot && `lot ${pack.lot}`, pack.expiry && `expiry ${pack.expiry}`].filter(Boolean);

function packVerdict(pack, check) {
  const found = packSignal(pack, check);
  if (!check) return looseVerdict(pack, found);
  const detail = (found.tone === "pass" && batchOf(pack).join(", ")) || packMessage(pack, check);
  return { ...found, name: pack.name, detail: sentence(detail), packNumber: check === station.check && pack.number };
}

/** Of several packs in one photo, the gravest is shown. */
export function scanVerdict(scan) {
  if (!scan.packs.length)
    return { tone: "fault", word: "No pack found", detail: "Show the whole pack, on a plain background." };
  const check = scan.check && station.check?.order_id === scan.check.order_id ? station.check : scan.check;
  const verdicts = scan.packs.map((pack) =>
    packVerdict(check?.packs.find((each) => each.number === pack.number) ?? pack, check),
  );
  const [gravest] = verdicts.sort(
    (first, second) => GRAVEST_FIRST.indexOf(first.tone) - GRAVEST_FIRST.indexOf(second.tone),
  );
  if (verdicts.length === 1) return gravest;
  if (gravest.tone === "pass" || (gravest.tone === "idle" && !check))
    return { ...gravest, name: `All ${counted(verdicts.length, "pack")}`, detail: null };
  const others = verdicts.filter((each) => each.tone === (check ? "pass" : "idle")).length;
  return { ...gravest, detail: `${gravest.detail}. ${others} of ${verdicts.length} packs confirmed.` };
}
