// One product and its references.

import { get } from "../api.js";
import { levelText } from "../check/steps.js";
import { h, moment, sentence } from "../dom.js";
import { icon } from "../icons.js";
import { may } from "../session.js";
import { backLink, button, load, note, tag } from "../widgets.js";
import { approvalQueue, sayWhatItShows, withdrawApproval } from "./approve.js";
import { callItAnError, editName, editPack, restore, retire, switchControlled } from "./edit.js";
import { enrol } from "./enrol.js";
import { learntViews } from "./learnt_views.js";
import { markAreas } from "./mark.js";
import { awaitsApproval, referenceThumbnail } from "./parts.js";
import { pocketSummary } from "./pockets.js";

export function productScreen(id) {
  const content = h(".stack");
  const show = () => load(content, async () => drawProduct(await get("product", { product_id: id }), show));
  show();
  return h(".page", backLink("#catalogue", "Catalogue"), content);
}

function drawProduct(product, show) {
  const action = (spec, label, work) => button(spec, label, () => work().then(show));
  const actions = product.active
    ? [
        action("", "Edit name", () => editName(product)),
        action("", product.controlled ? "No longer controlled…" : "Mark as controlled…", () =>
          switchControlled(product),
        ),
        action("", "Retire product", () => retire(product)),
        action(".primary", [icon("plus"), "Add a view"], () => enrol({ product })),
      ]
    : action(".primary", "Restore product", () => restore(product));
  // A pack size's photos show its codes too, so it needs a card of its own only while it has none.
  const photographed = product.references.filter((each) => each.active && each.photo_sha256);
  const inUseFirst = product.references
    .filter((each) => each.photo_sha256 || !photographed.some((photo) => photo.pack_size_id === each.pack_size_id))
    .toSorted((first, second) => second.active - first.active || first.pack_size_id - second.pack_size_id);
  return [
    h(
      "header",
      h(
        "div",
        h("h1", product.name),
        h(
          "p.muted",
          product.id,
          " ",
          product.controlled && tag("idle", "Controlled drug"),
          " ",
          !product.active && tag("idle", "Retired"),
        ),
      ),
      h(".actions", may("pharmacist") && actions),
    ),
    product.warnings.map((text) => note("review", sentence(text))),
    h(
      ".grid.roomy",
      inUseFirst.map((reference) => referenceCard(product, reference, action)),
    ),
    product.advice.length > 0 &&
      h(
        "section",
        h("h3.label", "What would help"),
        h(
          "ul.advice",
          product.advice.map((each) => h("li", each)),
        ),
      ),
  ];
}

function referenceCard(product, reference, action) {
  const numbers = [reference.gtin && `GTIN ${reference.gtin}`, ...reference.codes].filter(Boolean).join(" · ");
  const how = reference.in_error ? "Entered in error" : reference.replaced ? "Replaced" : "Retired";
  const { retirement } = reference;
  const isWaitingToReplace = product.references.some((each) => each.active && each.id === reference.replaces_id);
  const actions = reference.active
    ? [
        awaitsApproval(reference) && action(".primary", "Approve…", () => approvalQueue([reference])),
        !reference.problem && reference.lacks.length > 0 && action("", "It shows…", () => sayWhatItShows(reference)),
        action("", "Edit", () => editPack(product, reference)),
        reference.photo_sha256 && [
          action("", "Replace photo", () => enrol({ product, replacing: reference })),
          action("", "Mark areas", () => markAreas(reference.id)),
        ],
        action("", "Retire", () => retire(product, reference)),
        reference.approved_by && action(".quiet", "Withdraw approval…", () => withdrawApproval(reference)),
      ]
    : [
        (product.active || product.references.length > 1) && action("", "Restore", () => restore(product, reference)),
        !reference.in_error && action(".quiet", "Entered in error…", () => callItAnError(reference)),
      ];
  return h(
    `article.card.tile.${reference.active ? "" : "retired"}`,
    referenceThumbnail(reference),
    h(
      ".text",
      h("b", sentence(levelText(reference))),
      h("small", numbers || "No barcode number"),
      reference.printed_name && h("small", `Printed as ${reference.printed_name}`),
      reference.active && reference.approved_by && h("small", `Approved by ${reference.approved_by}`),
      reference.active && isWaitingToReplace && h("small", "It replaces the other photo once it confirms"),
    ),
    !reference.active && tag("idle", how),
    retirement &&
      h(
        "p.muted.remark",
        `${reference.replaced ? "Replaced" : "Retired"} by ${retirement.by}, ${moment(retirement.at)}`,
        retirement.reason && `: ${retirement.reason}`,
      ),
    reference.active && reference.problem && note("review", h("b", "Confirms nothing: "), reference.problem),
    reference.active && reference.photo_sha256 && reference.kind === "blister" && pocketSummary(reference, action),
    reference.active && reference.photo_sha256 && !reference.problem && photoAdvice(reference),
    learntViews(reference, action),
    may("pharmacist") && h(".actions", actions),
  );
}

/** Which print the photo shows too poorly to protect. It is measured on request, so the card does not wait for it. */
function photoAdvice(reference) {
  const place = h("div");
  get(`references/${reference.id}`).then(
    ({ advice }) => place.append(...advice.map((each) => note("review", each))),
    (error) => place.append(h("p.muted.remark", `The photo could not be assessed: ${error.message}`)),
  );
  return place;
}
