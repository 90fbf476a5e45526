// Correcting, retiring and restoring. Each resolves when its dialog is closed.

import { call } from "../api.js";
import { levelText, reasonField } from "../check/steps.js";
import { ask } from "../dialog.js";
import { h } from "../dom.js";
import { field, note, selectField } from "../widgets.js";

const CAUSES = [
  ["withdrawn", "No longer used: packs that look like it are still referred"],
  ["error", "Entered in error: it holds up no other product"],
];
const nounOf = (reference) => (reference.photo_sha256 ? "photo" : "code");
const optionalReason = () => field("Reason (optional)", { name: "reason", maxlength: 500 });
const edit = ({ id, revision }, json) =>
  call("POST", "product/edit", { query: { product_id: id }, json: { ...json, revision } });

export function editName(product) {
  return ask({
    title: "Correct the name",
    text: "Its photos are held against the new name, and waiting orders for it follow. Another medicine or strength needs an id of its own.",
    fields: [field("Name", { name: "name", required: true, maxlength: 500, value: product.name }), optionalReason()],
    action: "Save",
    run: (json) => edit(product, json),
  });
}

export function switchControlled(product) {
  const controlled = !product.controlled;
  return ask({
    title: controlled ? `Mark ${product.name} as a controlled drug?` : `Is ${product.name} no longer controlled?`,
    text: `Orders and deliveries that hold it will ${controlled ? "" : "no longer "}need a second person. That includes those that are open now.`,
    fields: reasonField(),
    action: controlled ? "It is controlled" : "It is not controlled",
    danger: !controlled,
    run: ({ reason }) => edit(product, { controlled, reason }),
  });
}

export function editPack(product, reference) {
  const shown = {
    gtin: reference.gtin ?? "",
    codes: reference.codes.join(" | "),
    units_per_pack: String(reference.units_per_pack ?? ""),
    unit: reference.unit ?? "",
    printed_name: reference.printed_name ?? "",
  };
  const asSent = { codes: (text) => [text], units_per_pack: Number };
  const run = ({ reason, ...typed }) => {
    const changed = Object.entries(typed).filter(([name, text]) => text !== shown[name]);
    const json = Object.fromEntries(changed.map(([name, text]) => [name, (asSent[name] ?? String)(text)]));
    return edit(product, { ...json, reason, reference_id: reference.id });
  };
  return ask({
    title: `Correct the ${levelText(reference)}`,
    text: "The numbers hold for every photo of this pack. Orders that are not yet begun follow.",
    fields: [
      h(
        ".pair",
        field("GTIN", { name: "gtin", inputmode: "numeric", "data-code": true, value: shown.gtin }),
        field("Units per pack", { name: "units_per_pack", type: "number", min: 1, value: shown.units_per_pack }),
      ),
      field("What those units are, if not tablets", { name: "unit", placeholder: "ml", value: shown.unit }),
      field("Other codes", { name: "codes", placeholder: "A | B", "data-code": true, value: shown.codes }),
      reference.photo_sha256 &&
        field("Name on the pack, if it differs", { name: "printed_name", maxlength: 500, value: shown.printed_name }),
      optionalReason(),
    ],
    action: "Save",
    run,
  });
}

/** Without a reference, the whole product. */
export function retire(product, reference) {
  const isLast = reference && product.references.filter((each) => each.active).length === 1;
  const isLastOfPack =
    reference &&
    product.references.filter((each) => each.active && each.pack_size_id === reference.pack_size_id).length === 1;
  const [path, query] = reference
    ? [`references/${reference.id}/retire`, {}]
    : ["product/retire", { product_id: product.id }];
  const consequence = "No station will confirm it from the next picture on. Its past checks stay on record.";
  return ask({
    title: reference ? `Retire this ${nounOf(reference)}?` : `Retire ${product.name}?`,
    text: reference && !isLast ? "The rest of the product stays in use." : consequence,
    fields: [
      isLast && note("stop", h("b", "This is its last reference, "), `so ${product.name} is retired with it.`),
      isLastOfPack && !isLast && note("review", `The ${levelText(reference)} and its codes are retired with it.`),
      reasonField(),
      selectField("It is", "cause", CAUSES),
    ],
    action: "Retire",
    danger: true,
    run: ({ reason, cause }) => call("POST", path, { query, json: { reason, in_error: cause === "error" } }),
  });
}

export function callItAnError(reference) {
  return ask({
    title: "Was it entered in error?",
    text: "It then no longer stands in the way of a product that looks the same.",
    fields: reasonField(),
    action: "It was an error",
    run: ({ reason }) => call("POST", `references/${reference.id}/retire`, { json: { reason, in_error: true } }),
  });
}

export function restore(product, reference) {
  const query = { product_id: product.id, reference_id: reference?.id };
  return ask({
    title: reference ? `Restore this ${nounOf(reference)}?` : `Restore ${product.name}?`,
    text: "Every station can confirm it again from the next picture on.",
    fields: reasonField(),
    action: "Restore",
    run: (json) => call("POST", "product/restore", { query, json }),
  });
}
