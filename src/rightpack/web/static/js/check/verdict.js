// The large verdict.

import { learningOffer } from "../catalogue/learnt_views.js";
import { photoOffer } from "../catalogue/offers.js";
import { counted, h, redraw, sentence } from "../dom.js";
import { sign } from "../icons.js";
import { checkName, closedWord, isCertainFault, isDelivery, packMessage, packSignal, partCount, signal } from "../signals.js";
import { station } from "../station.js";
import { button } from "../widgets.js";
import { anotherPhotoButton } from "./another_photo.js";
import { openPack } from "./pack.js";
import { askSecondCheck } from "./second_check.js";

const CAMERA_FAULTS = {
  lost: "Camera lost",
  frozen: "Camera frozen",
  covered: "Camera covered",
  ended: "Camera stopped",
};
const GRAVEST_FIRST = ["stop", "unknown", "review", "fault", "idle", "pass"];
const LONG_NAME = 48;

export function drawVerdict(element, verdict) {
  const { tone, shape = tone, word, name, detail, packNumber, awaitsSecondCheck } = verdict;
  const pack = () => (station.check?.packs ?? station.recent).find((each) => each.number === packNumber);
  const isQuiet = ["pass", "idle"].includes(tone);
  element.dataset.tone = tone;
  redraw(element, [verdict, Boolean(pack()), pack()?.may_see_again], () => [
    sign(shape),
    h(
      "div",
      h("h1", word),
      name && h(`p.name.${name.length > LONG_NAME ? "long" : ""}`, name),
      detail && h("p.detail", detail),
    ),
    awaitsSecondCheck && button(".large", "Open", () => askSecondCheck(station.check.order_id)),
    anotherPhotoButton(pack(), station.check),
    // In a delivery, a pack that is right may still be damaged.
    pack() &&
      (!isQuiet || isDelivery(station.check)) &&
      h("button.large", { onclick: () => openPack(pack(), station.check) }, "Open"),
    isQuiet && photoOffer("", pack(), station.check?.order_id),
    isQuiet && learningOffer("", pack(), station.check?.order_id),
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
    if (view.current && !isSealedIn(view.current, check)) return currentVerdict(view.current);
    if (view.advice) return adviceVerdict(view.advice);
    if (view.outlines.length && !view.current) return { tone: "idle", word: "Looking…" };
  }
  const standing = check && checkVerdict(check);
  if (standing) return standing;
  const next = state.camera === "off" ? "Drop a photo, or scan a barcode." : "Show the camera a pack.";
  const hints = [
    document.hasFocus() ? next : "Scans go to another window: touch this one first.",
    !check && "With no order, packs are only identified.",
  ];
  return { tone: "idle", word: isDelivery(check) ? "Goods in" : "Ready", detail: hints.filter(Boolean).join(" ") };
}

/** An unclear pack is confirmed by itself once it has been moved, so there is nothing to open. */
function adviceVerdict(advice) {
  const [word, ...doubt] = advice.split(": ");
  return { tone: "idle", shape: "review", word, detail: sentence(doubt.join(": ")) };
}

const isSealedIn = ({ order_id, pack_number }, check) =>
  check?.state === "finished" && order_id === check.order_id && check.packs.some((pack) => pack.number === pack_number);

/** What is to be said of the check as a whole, if anything. Never green: that says only that the pack in view is right. */
function checkVerdict(check) {
  const [noun, name] = [isDelivery(check) ? "Delivery" : "Order", sentence(checkName(check))];
  if (check.stopped) return { tone: "stop", word: `${noun} stopped`, detail: sentence(check.stopped) };
  if (check.status === "complete") {
    const said =
      check.state === "finished"
        ? { word: "Finished", name, detail: "It is complete and on record." }
        : { word: `${noun} complete`, detail: "Every line is filled. Finish it to seal the record." };
    return { tone: "idle", shape: "pass", ...said };
  }
  if (check.state === "finished") {
    const detail = check.owed_order_id
      ? `It is not complete. The rest is owed, as order ${check.owed_order_id}.`
      : "Print the list of discrepancies for the supplier.";
    return { tone: "review", word: check.status === "short" ? closedWord(check) : "Discrepant", name, detail };
  }
  if (isDelivery(check) && check.problems.every((each) => !each.pack_number && isCertainFault(each.kind)))
    return { tone: "review", word: "Lines filled", detail: "Something came amiss, so close it as it is." };
  if (
    check.needs_second_person &&
    check.problems.every((each) => each.kind === "needs_second_check" && !each.pack_number)
  ) {
    const detail = "Somebody else must check the controlled drugs before you finish.";
    return { tone: "review", word: "Second person", detail, awaitsSecondCheck: true };
  }
}

function currentVerdict(current) {
  if (current.order_id !== station.state.order_id)
    return { ...elsewhereVerdict(current, current.order_id), word: "Lift it off" };
  if (!current.order_id) return looseVerdict(current, signal(current, null));
  return (
    recordedVerdict(current.pack_number) ?? {
      ...signal(current, current.may_pass),
      name: current.name,
      detail: !current.name && sentence(current.reason),
    }
  );
}

/** How a pack of the present order stands now, whatever was first said of it. Undefined if it is not fetched yet. */
function recordedVerdict(number) {
  const { check } = station;
  const isIt = (each) => each.number === number;
  const undone = check.undone_packs.find(isIt);
  if (undone) return { tone: "idle", word: "Undone", name: undone.name, detail: `Pack ${number} no longer counts.` };
  const pack = check.packs.find(isIt);
  return pack && packVerdict(pack, check);
}

function elsewhereVerdict({ name }, orderId) {
  const under = orderId ? `under order ${orderId}` : "before the order was called up";
  return { tone: "idle", word: "Not counted here", name, detail: `This pack was seen ${under}.` };
}

/** Without an order nothing passes, and the verdict says why. */
function looseVerdict(pack, found) {
  const listed = station.recent.findLast((each) => each.reason === pack.reason && each.name === pack.name);
  const detail = pack.name ? [...batchOf(pack), "not checked against an order"].join(", ") : pack.reason;
  return { ...found, name: pack.name, detail: sentence(detail), packNumber: listed?.number };
}

const batchOf = (pack) =>
  [pack.level && partCount(pack), pack.lot && `lot ${pack.lot}`, pack.expiry && `expiry ${pack.expiry}`].filter(
    Boolean,
  );

function packVerdict(pack, check) {
  const found = packSignal(pack, check);
  const detail = pack.taken_out
    ? `pack ${pack.number} no longer counts.`
    : (found.tone === "pass" && batchOf(pack).join(", ")) || packMessage(pack, check);
  return { ...found, name: pack.name, detail: sentence(detail), packNumber: pack.number };
}

function scannedVerdict(pack, orderId) {
  if (orderId !== station.state.order_id) return elsewhereVerdict(pack, orderId);
  if (!orderId) return looseVerdict(pack, packSignal(pack, null));
  return recordedVerdict(pack.number) ?? packVerdict(pack, station.check);
}

function partVerdicts(part) {
  if (part.fault) return [{ tone: "fault", word: "Not accepted", detail: sentence(part.fault) }];
  if (!part.packs.length)
    return [{ tone: "fault", word: "No pack found", detail: "Show the whole pack, on a plain background." }];
  return part.packs.map((pack) => scannedVerdict(pack, part.orderId));
}

function gravestOf(parts) {
  const rank = ({ verdict }) => GRAVEST_FIRST.indexOf(verdict.tone);
  const all = parts.flatMap((part) => partVerdicts(part).map((verdict) => ({ part, verdict })));
  return { ...all.sort((first, second) => rank(first) - rank(second))[0], verdicts: all.map((each) => each.verdict) };
}

/** Of several packs, in one photo or in many, the gravest is shown. */
export function resultVerdict(result) {
  if (result.verdict) return result.verdict;
  const { verdict, verdicts } = gravestOf(result.parts);
  if (verdicts.length === 1) return verdict;
  const isGood = (each) => each.tone === "pass" || each.word === "Identified";
  if (verdicts.every(isGood)) return { ...verdict, name: `All ${counted(verdicts.length, "pack")}`, detail: null };
  const good = `${verdicts.filter(isGood).length} of ${verdicts.length} ${station.check ? "confirmed" : "identified"}.`;
  return { ...verdict, detail: `${verdict.detail.replace(/\.$/, "")}. ${good}` };
}

/** The photo that holds the pack whose verdict is shown, with the outline of each of its packs. */
export function resultPhoto(result) {
  const part = result?.parts && gravestOf(result.parts).part;
  if (!part?.photo) return null;
  const outline = (pack) => ({ points: pack.outline, tone: scannedVerdict(pack, part.orderId).tone });
  return { ...part.photo, outlines: part.packs.map(outline) };
}

/** The tone of an outline in the live view, where the record knows better than the camera's first verdict. */
export function outlineTone({ order_id, pack_number }) {
  if (!order_id) return undefined;
  return order_id === station.state?.order_id ? recordedVerdict(pack_number)?.tone : "idle";
}
