// One pack beside its reference, and what a person can do about it.

import { call, get } from "../api.js";
import { enrol } from "../catalogue/enrol.js";
import { offerToRemember, photoOffer } from "../catalogue/offers.js";
import { ask, openDialog } from "../dialog.js";
import { fill, h, sentence } from "../dom.js";
import { icon, sign } from "../icons.js";
import { may } from "../session.js";
import { packMessage, packSignal } from "../signals.js";
import { refresh } from "../station.js";
import { button, complain, field, load } from "../widgets.js";
import { scannerButton, testedScanner } from "./scanner.js";
import { choicesOf, chooseProduct, reasonField, takeStep } from "./steps.js";

const UNFIT = ["expired", "recalled"];
const BASES = { print: "By its print", code: "By its code", person: "On a person's word" };
const SOURCES = { print: "from its print", code: "from its code", person: "from a person" };

export function openPack(pack, check, onChange = () => {}) {
  const { tone, word } = packSignal(pack, check);
  const query = { order_id: check?.order_id };
  const [batchPrint, evidence, choices] = [h(".evidence"), h(".evidence"), h(".choices")];
  const title = [sign(tone), h("span", word), h("small", `Pack ${pack.number}`)];
  const message = h(
    "p.message",
    pack.name && h("b", `${pack.name}: `),
    pack.name ? packMessage(pack, check) : sentence(packMessage(pack, check)),
  );
  const dialog = openDialog(
    `.wide.review-dialog.${tone}`,
    title,
    message,
    h(".scroll", batchPrint, evidence, drawFacts(pack)),
    choices,
  );
  const done = (answer) => {
    if (answer === undefined) return;
    dialog.close();
    onChange();
  };
  const likeliest = pack.candidates[0]
    ? get("product", { product_id: pack.candidates[0].product_id }).catch(() => null)
    : null;
  load(evidence, async () => {
    const pictures = await get(`packs/${pack.number}/evidence`, query);
    fill(batchPrint, drawBatchPrint(pack, pictures));
    return drawEvidence(pictures, await likeliest);
  });
  Promise.resolve(likeliest).then((product) => {
    const main = check ? decisions(pack, check, product, done) : dismissal(pack, done);
    const lesser = [
      check && details(pack, check, done),
      mayEnrol(pack) && button(".quiet", "Add as a reference…", () => enrolFrom(pack, query)),
      photoOffer(".quiet", pack, check?.order_id),
    ];
    fill(choices, h(".main", main), h(".actions", lesser));
  });
}

function drawEvidence({ seen, enrolled, seen_close, enrolled_close }, product) {
  const side = (caption, face, close) =>
    face &&
    h(
      "figure",
      h("figcaption", caption),
      close && h("img.close", { src: close, alt: "The deciding print, enlarged" }),
      h("img.face", { src: face, alt: "The whole pack" }),
    );
  return [
    side("This pack", seen, seen_close),
    side(["Enrolled: ", h("b", product?.name ?? "")], enrolled, enrolled_close),
  ];
}

/** The printed expiry and lot, where they are the pack's problem. */
function drawBatchPrint(pack, { expiry_close, lot_close }) {
  const has = (kind) => pack.problems.includes(kind);
  const figure = (caption, src) =>
    src && h("figure", h("figcaption", caption), h("img.close", { src, alt: `${caption}, enlarged` }));
  return [
    (has("expired") || pack.doubts.includes("expiry")) && figure("Its printed expiry", expiry_close),
    (has("recalled") || has("lot_unread")) && figure("Its printed lot", lot_close),
  ];
}

function drawFacts(pack) {
  if (pack.origin === "gap")
    return h("p.muted", "Count the packs in the tote against the order, and show the camera any that it has missed.");
  const facts = [
    BASES[pack.basis],
    pack.level && sentence(pack.level),
    pack.lot ? `Lot ${pack.lot}, ${SOURCES[pack.lot_basis]}` : "Lot not read",
    pack.expiry ? `Expiry ${pack.expiry}, ${SOURCES[pack.expiry_basis]}` : "Expiry not read",
    pack.serial && `Serial ${pack.serial}`,
  ];
  const doubts = pack.findings.filter((each) => each.outcome !== "passed" && !pack.reason.includes(each.detail));
  return h(
    "p.facts",
    [...doubts.map((each) => sentence(each.detail)), ...facts].filter(Boolean).map((fact) => h("span", fact)),
  );
}

const isTyped = (code) => code.symbology === "scanner";
const isOpen = (pack, check) => check.state !== "finished" && !pack.taken_out;
const isUsable = (pack, check) => isOpen(pack, check) && !pack.problems.some((kind) => UNFIT.includes(kind));
const needsLot = (pack) => pack.problems.includes("lot_unread") || pack.doubts.includes("lot");
const stepOn = (pack, check, name, json) => takeStep(`packs/${pack.number}/${name}`, check.order_id, json);

/** The large buttons. The safe one comes first, and is the only one that is coloured. */
function decisions(pack, check, product, done) {
  if (!isOpen(pack, check)) return null;
  const takeOut = (reason) => stepOn(pack, check, "take-out", { reason });
  if (pack.origin === "gap")
    return button(".primary.large", "I have recounted the packs", () => takeOut("recounted").then(done));
  const has = (kind) => pack.problems.includes(kind);
  const resolve = async (choice, reason) => {
    const answer = await stepOn(pack, check, "resolve", { ...choice.json, reason });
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
    }).then(done);
  const asCandidate = (choice) =>
    pack.needs_pharmacist
      ? button(
          ".large",
          "Overrule…",
          () => resolveWithReason(choice, `The camera read this pack as different: ${pack.reason}.`),
          { title: choice.text },
        )
      : button(".large", `It is ${choice.text}`, () =>
          resolve(choice, "compared with the reference by eye").then(done),
        );
  const asAnother = async () => {
    const choice = await chooseProduct("What is this pack?");
    if (choice) await resolveWithReason(choice);
  };
  const candidates =
    pack.verdict === "review" && product
      ? choicesOf(product).filter(({ level }) => !pack.kind || level.kind === pack.kind)
      : [];
  return [
    pack.problems.length
      ? button(".primary.large", "Take it out", () => takeOut(packMessage(pack, check).slice(0, 500)).then(done))
      : button(".large", "Take it out…", () =>
          ask({
            title: "Take it out",
            fields: reasonField(),
            action: "Take it out",
            run: ({ reason }) => takeOut(reason),
          }).then(done),
        ),
    isUsable(pack, check) && [
      !pack.product_id && [
        candidates.map(asCandidate),
        button(".large", candidates.length ? "Another product…" : "Say what it is…", asAnother),
      ],
      pack.product_id &&
        (has("needs_second_check") || pack.doubts.includes("product")) &&
        button(".large", "Confirm the product…", asAnother),
      (has("needs_count") || pack.doubts.includes("count")) && [
        button(".large", "Count it…", () => askCount(pack, check).then(done)),
        button(".large", "It is whole", () => stepOn(pack, check, "count", { units: null }).then(done)),
      ],
      has("lot_unread") &&
        pack.printed_lot &&
        button(".large", `Its lot is ${pack.printed_lot.text}`, () =>
          stepOn(pack, check, "lot", { lot: pack.printed_lot.text }).then(done),
        ),
      needsLot(pack)
        ? button(".large", "Enter its lot…", () => askLot(pack, check).then(done))
        : pack.doubts.includes("expiry") &&
          button(".large", "Enter its expiry…", () => askExpiry(pack, check).then(done)),
      has("maybe_repeated") &&
        button(".large", "They are separate packs", () =>
          takeStep("check/acknowledge", check.order_id, undefined, { product_id: pack.product_id }).then(done),
        ),
    ],
  ];
}

function details(pack, check, done) {
  if (!isUsable(pack, check) || pack.origin === "gap") return null;
  const code = h("input", {
    placeholder: "Scan this pack's barcode",
    "aria-label": "This pack's barcode",
    autocomplete: "off",
    "data-typing": true,
  });
  const onsubmit = (event) => {
    event.preventDefault();
    if (code.value.trim())
      takeStep("scans/code", check.order_id, {
        text: code.value,
        scanner: testedScanner(),
        pack_number: pack.number,
      }).then(done, complain);
    code.value = "";
  };
  return [
    h("form.entry", { onsubmit }, icon("code"), code),
    pack.problems.includes("code_doubt") && pack.codes.some(isTyped) && scannerButton(".quiet"),
    pack.product_id &&
      !pack.problems.includes("needs_count") &&
      button(".quiet", "It is opened…", () => askCount(pack, check).then(done)),
    pack.product_id &&
      (!pack.lot || pack.lot_basis === "print") &&
      !needsLot(pack) &&
      button(".quiet", "Enter its lot…", () => askLot(pack, check).then(done)),
  ];
}

function askCount(pack, check) {
  const fields = field("Tablets, or other units, in this pack", {
    name: "units",
    type: "number",
    inputmode: "numeric",
    min: 1,
    required: true,
  });
  return ask({
    title: pack.name,
    fields,
    action: "Record the count",
    run: ({ units }) => stepOn(pack, check, "count", { units: Number(units) }),
  });
}

function askLot(pack, check) {
  const fields = [
    field("Lot, as printed", { name: "lot", required: true }),
    field(pack.doubts.includes("expiry") ? "Expiry, as printed" : "Expiry (optional)", { name: "expiry", type: "date" }),
  ];
  return ask({
    title: pack.name,
    fields,
    action: "Record the lot",
    run: ({ lot, expiry }) => stepOn(pack, check, "lot", { lot, expiry: expiry || null }),
  });
}

function askExpiry(pack, check) {
  return ask({
    title: pack.name,
    text: "Where only a month is printed, give its last day.",
    fields: field("Expiry, as printed", { name: "expiry", type: "date", required: true }),
    action: "Record the expiry",
    run: ({ expiry }) => stepOn(pack, check, "lot", { expiry }),
  });
}

function dismissal(pack, done) {
  return button(".primary.large", "Clear it from the list", () =>
    call("DELETE", `packs/${pack.number}`)
      .then(refresh)
      .then(() => done(true)),
  );
}

const mayEnrol = (pack) =>
  may("pharmacist") && pack.verdict !== "confirmed" && pack.photo_sha256 && pack.outline.length > 0;

/** The product is filled in only if a person has named it: the likeliest one may be its look-alike. */
async function enrolFrom(pack, query) {
  const product = pack.product_id ? await get("product", { product_id: pack.product_id }) : null;
  await enrol({ photo: await get(`packs/${pack.number}/cutting`, query), product });
}
