// One pack beside its reference, and what a person can do about it.

import { call, get } from "../api.js";
import { enrol } from "../catalogue/enrol.js";
import { learningOffer } from "../catalogue/learnt_views.js";
import { photoOffer } from "../catalogue/offers.js";
import { openDialog } from "../dialog.js";
import { fill, h, sentence } from "../dom.js";
import { sign } from "../icons.js";
import { may } from "../session.js";
import { packMessage, packSignal, partCount } from "../signals.js";
import { refresh } from "../station.js";
import { button, load, note } from "../widgets.js";
import { anotherPhotoButton } from "./another_photo.js";
import { decisions, details } from "./decisions.js";

const MASK = "[see photo]";
const BASES = { print: "By its print", code: "By its code", person: "On a person's word" };
const SOURCES = { print: "from its print", code: "from its code", person: "from a person" };

export function openPack(pack, check, onChange = () => {}) {
  const { tone, word } = packSignal(pack, check);
  const query = { order_id: check?.order_id };
  const [quoting, batchPrint, evidence, choices] = [h("p.quoting"), h(".evidence"), h(".evidence"), h(".choices")];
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
    h(".scroll", quoting, batchPrint, evidence, drawFacts(pack)),
    choices,
  );
  const done = (answer) => {
    if (answer === undefined) return;
    dialog.close();
    onChange();
  };
  const likeliest = pack.likely_product_id
    ? get("product", { product_id: pack.likely_product_id }).catch(() => null)
    : null;
  load(evidence, async () => {
    const pictures = await get(`packs/${pack.number}/evidence`, query);
    // Beside the photo, the words that were read from it stand in place of their mask.
    const quotes = pictures.quoting.map(sentence);
    const isTheMessage = quotes.length > 0 && message.textContent === sentence(pack.reason) && pack.reason.includes(MASK);
    fill(isTheMessage ? message : quoting, quotes.join(". "));
    fill(batchPrint, drawBatchPrint(pack, pictures));
    return drawEvidence(pictures, await likeliest);
  });
  Promise.resolve(likeliest).then((product) => {
    const main = check ? decisions(pack, check, product, done) : dismissal(pack, done);
    const lesser = [
      check && details(pack, check, done),
      mayEnrol(pack) && button(".quiet", "Add as a reference…", () => enrolFrom(pack, query)),
      photoOffer(".quiet", pack, check?.order_id),
      learningOffer(".quiet", pack, check?.order_id),
    ];
    fill(choices, h(".main", main, anotherPhotoButton(pack, check, done)), h(".actions", lesser));
  });
}

function drawEvidence({ seen, enrolled, seen_close, enrolled_close, lost_photo }, product) {
  const side = (caption, face, close) =>
    face &&
    h(
      "figure",
      h("figcaption", caption),
      close && h("img.close", { src: close, alt: "The deciding print, enlarged" }),
      h("img.face", { src: face, alt: "The whole pack" }),
    );
  return [
    lost_photo ? note("review", `The photo of this pack ${lost_photo}.`) : side("This pack", seen, seen_close),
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
    pack.views > 1 && `From ${pack.views} views`,
    pack.substitute_for && `A substitute for ${pack.substitute_for}`,
    pack.level && sentence(levelOf(pack)),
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

function levelOf(pack) {
  if (pack.problems.includes("needs_count")) return `not counted yet (a whole one is a ${pack.level})`;
  return partCount(pack) || pack.level;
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
