// One product and its references.

import { call, get } from "../api.js";
import { levelText, reasonField } from "../check/steps.js";
import { ask } from "../dialog.js";
import { h, sentence } from "../dom.js";
import { icon } from "../icons.js";
import { may } from "../session.js";
import { backLink, button, load, note, tag } from "../widgets.js";
import { enrol } from "./enrol.js";
import { markAreas } from "./mark.js";
import { referenceThumbnail } from "./parts.js";

export function productScreen(id) {
  const content = h(".stack");
  const show = () => load(content, async () => drawProduct(await get("product", { product_id: id }), show));
  show();
  return h(".page", backLink("#catalogue", "Catalogue"), content);
}

function retireButton(label, question, text, path, query, show) {
  const run = (json) => call("POST", path, { query, json });
  return button("", label, () =>
    ask({ title: question, text, fields: reasonField(), action: "Retire", danger: true, run }).then(show),
  );
}

function drawProduct(product, show) {
  const consequence = "No station will confirm it from the next picture on. Its past checks stay on record.";
  const actions = may("pharmacist") && [
    product.active &&
      retireButton(
        "Retire product",
        `Retire ${product.name}?`,
        consequence,
        "product/retire",
        { product_id: product.id },
        show,
      ),
    button(".primary", [icon("plus"), "Add a view"], () => enrol({ product }).then(show)),
  ];
  const inUseFirst = product.references.toSorted((first, second) => second.active - first.active);
  return [
    h(
      "header",
      h("div", h("h1", product.name), h("p.muted", product.id, " ", !product.active && tag("idle", "Retired"))),
      h(".actions", actions),
    ),
    h(
      ".grid.roomy",
      inUseFirst.map((reference) => referenceCard(reference, show)),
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

function referenceCard(reference, show) {
  const numbers = [reference.gtin && `GTIN ${reference.gtin}`, ...reference.codes].filter(Boolean).join(" · ");
  const actions =
    reference.active &&
    may("pharmacist") &&
    h(
      ".actions",
      reference.photo_sha256 && button("", "Mark areas", () => markAreas(reference.id).then(show)),
      retireButton(
        "Retire",
        "Retire this reference?",
        "The product's other references stay in use.",
        `references/${reference.id}/retire`,
        {},
        show,
      ),
    );
  return h(
    `article.card.tile.${reference.active ? "" : "retired"}`,
    referenceThumbnail(reference),
    h(".text", h("b", sentence(levelText(reference))), h("small", numbers || "No barcode number")),
    !reference.active && tag("idle", "Retired"),
    reference.active && reference.problem && note("review", h("b", "Confirms nothing: "), reference.problem),
    actions,
  );
}
