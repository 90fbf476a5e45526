// What a person can say about a pack. Each button calls `done` with the station's answer, or undefined if given up.

import { offerToRemember } from "../catalogue/offers.js";
import { ask } from "../dialog.js";
import { isStructuredCode } from "../scanning/keys.js";
import { refuseScan } from "../scanning/scans.js";
import { isDelivery, packMessage } from "../signals.js";
import { button, complain, field } from "../widgets.js";
import { askCount, countAnswers, mayGivePart } from "./counting.js";
import { announce } from "./latest.js";
import { codeEntry, scannerButton, testedScanner } from "./scanner.js";
import { choicesOf, chooseProduct, reasonField, stepOn, takeScan, takeStep } from "./steps.js";
import { askSubstitute, maySubstitute } from "./substitute.js";

const UNFIT = ["expired", "recalled"];
const QUESTIONS = ["needs_count", "lot_unread", "code_doubt", "maybe_repeated"]; // nothing is known to be wrong

const isTyped = (code) => code.symbology === "scanner";
const isOpen = (pack, check) => check.state !== "finished" && !pack.taken_out && !pack.undone;
const isUsable = (pack, check) => isOpen(pack, check) && !pack.problems.some((kind) => UNFIT.includes(kind));
const needsLot = (pack) => pack.problems.includes("lot_unread") || pack.doubts.includes("lot");

function scanOnto(pack, check, text) {
  const json = { text, scanner: testedScanner(), pack_number: pack.number };
  return takeScan("scans/code", check.order_id, json, { pack });
}

/** The large buttons. The first is the only coloured one: it asks the pack's question, or else takes the pack out. */
export function decisions(pack, check, product, done) {
  if (!isOpen(pack, check)) return null;
  const draw = ([label, work], place) =>
    button(place === 0 && pack.problems.length ? ".primary.large" : ".large", label, () => work().then(done));
  if (pack.origin === "gap") return draw(["I have recounted the packs", () => takeOut(pack, check, "recounted")], 0);
  const out = pack.problems.length
    ? ["Take it out", () => takeOut(pack, check, packMessage(pack, check).slice(0, 500))]
    : ["Take it out…", () => askTakeOut(pack, check)];
  if (!isUsable(pack, check)) return draw(out, 0);
  const [named, answered] = [namings(pack, check, product), answers(pack, check)];
  const isQuestion = (kind) =>
    QUESTIONS.includes(kind) || (["surplus", "duplicate_serial"].includes(kind) && mayGivePart(pack, check));
  const onlyAsks = answered.length > 0 && pack.problems.every(isQuestion);
  const damaged = isDelivery(check) && !pack.damage ? [["It is damaged…", () => askDamage(pack, check)]] : [];
  const again = pack.outdated ? [["Judge it again", () => takeStep("check/judge-again", check.order_id)]] : [];
  const main = onlyAsks ? [...answered, ...named, out] : [out, ...named, ...answered];
  return [...again, ...main, ...damaged].map(draw);
}

const askDamage = (pack, check) =>
  ask({
    title: `Pack ${pack.number} is damaged`,
    text: "What is damaged no longer counts, and goes on the list of discrepancies.",
    fields: [
      field("What is wrong with it", { name: "reason", required: true, maxlength: 500 }),
      pack.packs > 1 &&
        field(
          "Damaged packs in this case",
          { name: "packs", type: "number", min: 1 },
          "They are added to any that were marked before. Leave it empty if all are.",
        ),
    ],
    action: "Mark it damaged",
    run: ({ reason, packs }) => stepOn(pack, check, "damaged", { reason, packs: Number(packs) || null }, "It is damaged"),
  });

const takeOut = (pack, check, reason, byMistake = false) =>
  stepOn(pack, check, "take-out", { reason, by_mistake: byMistake }, "It is taken out");

const askTakeOut = (pack, check) =>
  ask({
    title: "Take it out",
    fields: reasonField(),
    action: "Take it out",
    run: ({ reason }) => takeOut(pack, check, reason),
  });

/** The ways to say which product it is, as pairs of label and work. */
function namings(pack, check, product) {
  const resolve = async (choice, reason) => {
    const answer = await stepOn(pack, check, "resolve", { ...choice.json, reason }, `It is ${choice.text}`);
    offerToRemember(pack, choice).catch(complain);
    return answer;
  };
  const resolveWithReason = (choice, text) =>
    ask({
      title: `It is ${choice.text}`,
      text,
      fields: reasonField(),
      action: "Record it",
      run: ({ reason }) => resolve(choice, reason),
    });
  const asAnother = async () => {
    const choice = await chooseProduct("What is this pack?");
    return choice && resolveWithReason(choice);
  };
  if (pack.product_id) {
    const isDoubted = pack.problems.includes("needs_second_check") || pack.doubts.includes("product");
    return isDoubted ? [["Confirm the product…", asAnother]] : [];
  }
  const candidates =
    pack.verdict === "review" && product
      ? choicesOf(product).filter(({ level }) => !pack.kind || level.kind === pack.kind)
      : [];
  const asCandidate = (choice) =>
    pack.needs_pharmacist
      ? [
          candidates.length > 1 ? `Overrule: ${choice.text}…` : "Overrule…",
          () => resolveWithReason(choice, `The camera read this pack as different: ${pack.reason}.`),
        ]
      : [`It is ${choice.text}`, () => resolve(choice, "compared with the reference by eye")];
  return [...candidates.map(asCandidate), [candidates.length ? "Another product…" : "Say what it is…", asAnother]];
}

/** The answers to a pack's open questions, as pairs of label and work. Of each question's, the most careful is first. */
function answers(pack, check) {
  const has = (kind) => pack.problems.includes(kind);
  const printedLot = has("lot_unread") && pack.printed_lot?.text;
  const separate = () =>
    takeStep("check/acknowledge", check.order_id, undefined, { query: { product_id: pack.product_id } });
  return [
    ...countAnswers(pack, check),
    needsLot(pack)
      ? ["Enter its lot…", () => askLot(pack, check)]
      : pack.doubts.includes("expiry") && ["Enter its expiry…", () => askExpiry(pack, check)],
    printedLot && [`Its lot is ${printedLot}`, () => giveBatch(pack, check, { lot: printedLot })],
    has("maybe_repeated") && ["It is the same pack", () => countOnce(pack, check)],
    has("maybe_repeated") && ["They are separate packs", separate],
  ].filter(Boolean);
}

async function countOnce(pack, check) {
  const answer = await takeOut(pack, check, "the same pack, shown again", true);
  const detail = `Entry ${pack.number} no longer counts. The pack stays with the order.`;
  announce({ tone: "idle", word: "Counted once", name: pack.name, detail });
  return answer;
}

/** The small buttons, and the field that takes this pack's barcode. */
export function details(pack, check, done) {
  if (!isUsable(pack, check) || pack.origin === "gap") return null;
  const onText = (text) => scanOnto(pack, check, text).then(done, (error) => refuseScan(error.message));
  return [
    codeEntry("This pack's barcode", "Scan this pack's barcode", onText),
    pack.problems.includes("code_doubt") && pack.codes.some(isTyped) && scannerButton(".quiet"),
    maySubstitute(pack, check) && button(".quiet", "Supply it as a substitute…", () => askSubstitute(pack, check).then(done)),
    isDelivery(check) &&
      button(".quiet", "It was scanned by mistake", () => takeOut(pack, check, "scanned by mistake", true).then(done)),
    pack.product_id &&
      countAnswers(pack, check).length === 0 &&
      button(".quiet", pack.is_case ? "Count its packs…" : "It is opened…", () => askCount(pack, check).then(done)),
    pack.product_id &&
      (!pack.lot || pack.lot_basis === "print") &&
      !needsLot(pack) &&
      button(".quiet", "Enter its lot…", () => askLot(pack, check).then(done)),
  ];
}

function giveBatch(pack, check, { lot, expiry }) {
  const says = [lot && `Its lot is ${lot}.`, expiry && `It expires on ${expiry}.`].filter(Boolean).join(" ");
  return stepOn(pack, check, "lot", { lot, expiry: expiry || null }, says);
}

/** A scan here is read as the pack's code, with its product and expiry, and is never taken for the lot itself. */
const askBatch = (pack, check, question) =>
  ask({
    title: pack.name,
    ...question,
    run: (typed) =>
      isStructuredCode(typed.lot ?? "") ? scanOnto(pack, check, typed.lot) : giveBatch(pack, check, typed),
    onScan: (text) =>
      scanOnto(pack, check, text).catch((error) => {
        refuseScan(error.message);
      }),
  });

function askLot(pack, check) {
  const expiryLabel = pack.doubts.includes("expiry") ? "Expiry, as printed" : "Expiry (optional)";
  return askBatch(pack, check, {
    text: "Type what is printed, or scan the pack's code.",
    fields: [
      field("Lot, as printed", { name: "lot", required: true }),
      field(expiryLabel, { name: "expiry", type: "date" }),
    ],
    action: "Record the lot",
  });
}

const askExpiry = (pack, check) =>
  askBatch(pack, check, {
    text: "Where only a month is printed, give its last day.",
    fields: field("Expiry, as printed", { name: "expiry", type: "date", required: true }),
    action: "Record the expiry",
  });
