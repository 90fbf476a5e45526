// Enrolling one photo, from the camera or a file.

import { call, get } from "../api.js";
import { chooseProduct } from "../check/steps.js";
import { form, openDialog, submit } from "../dialog.js";
import { fill, h, sentence } from "../dom.js";
import { button, field, note, selectField, tag } from "../widgets.js";
import { approvalQueue } from "./approve.js";
import { markAreas } from "./mark.js";
import { awaitsApproval, referenceThumbnail } from "./parts.js";
import { photoSource } from "./photo_source.js";

const KINDS = [
  ["", "Find it from the photo"],
  ["carton", "Carton"],
  ["blister", "Blister sheet"],
  ["bottle", "Bottle, vial, ampoule or tube"],
];
const PACK_PHOTO = {
  alt: "The photo to enrol",
  tip: "One pack, whole and sharp, with no glare or finger on its name and strength.",
};
const ROLES = { name: "Name", strength: "Strength", detail: "Detail" };

/** `level` fills in the pack's numbers. `replacing` is a reference that gives way. Resolves when the dialog is closed. */
export function enrol({ photo = null, product = null, level = null, replacing = null } = {}) {
  const body = h(".scroll.stack");
  const dialog = openDialog(".wide", replacing ? "Replace the photo" : product ? "Add a view" : "Enrol a pack", body);
  let watching = new AbortController();

  function replace(reference, values) {
    watching = new AbortController();
    const source = photoSource(null, watching.signal, PACK_PHOTO);
    const about = [h("h3", reference.product_name), h("p.muted", "The old photo stays until the new one confirms.")];
    const details = form(about, submit("Replace"), async () => {
      if (!source.photo()) throw new Error("take or choose a photo first");
      const surveyed = await call("PUT", `references/${reference.id}/photo`, { file: source.photo() });
      watching.abort();
      await conclude(surveyed, values, true);
    });
    fill(body, h(".split", source.element, details));
  }

  function begin(values, given) {
    watching = new AbortController();
    const source = photoSource(given, watching.signal, PACK_PHOTO);
    // Enrolling can only make a product controlled. To end that takes a reason, on the product's own page.
    const controlled = h("input", { type: "checkbox", name: "controlled", value: "true" });
    const showControlled = (is) => Object.assign(controlled, { checked: Boolean(is), disabled: Boolean(is) });
    showControlled(values.controlled);
    const fields = [
      field("Product id", { name: "product_id", required: true, maxlength: 200, value: values.product_id }),
      field("Name, with its strength", {
        name: "name",
        required: true,
        maxlength: 500,
        value: values.name,
      }),
      field("Name on the pack, if it differs", { name: "printed_name", maxlength: 500, value: values.printed_name }),
      h(
        ".pair",
        selectField("Kind", "kind", KINDS, values.kind),
        field("Units per pack", { name: "units_per_pack", type: "number", min: 1, value: values.units_per_pack }),
      ),
      field("What those are, if not tablets", { name: "unit", placeholder: "ml", value: values.unit }),
      h(
        ".pair",
        field("GTIN (optional)", { name: "gtin", inputmode: "numeric", "data-code": true, value: values.gtin }),
        field("Other codes", { name: "codes", placeholder: "A | B", "data-code": true, value: values.codes }),
      ),
      h("label.choice", controlled, "Controlled drug: a second person must check it"),
    ];
    const known = button(".quiet", "Known product…", async () => {
      const choice = await chooseProduct("Which product is it?");
      if (!choice) return;
      for (const [name, value] of Object.entries(valuesOf(choice.product, choice.level)))
        details.elements[name].value = value ?? "";
      showControlled(choice.product.controlled);
    });
    const details = form(fields, [!values.product_id && known, submit("Enrol")], async (query) => {
      if (!source.photo() && !query.gtin && !query.codes)
        throw new Error("take or choose a photo first, or give a code to know the product by");
      const before = await get("product", { product_id: query.product_id }).catch((error) => {
        if (error.status !== 404) throw error;
      });
      const surveyed = await call("POST", "references", { query, file: source.photo() ?? new Blob() });
      watching.abort();
      await conclude(surveyed, query, !before?.references.some((each) => each.id === surveyed.reference.id));
    });
    fill(body, h(".split", source.element, details));
  }

  /** A photo that the product had before is not this dialog's to replace. */
  async function conclude({ reference, survey, advice, warnings }, values, isNew) {
    const further = (await get("product", { product_id: reference.product_id })).advice;
    const retake = () => (isNew ? replace(reference, values) : begin(values));
    const again = async () => conclude(await get(`references/${reference.id}`), values, isNew);
    const read = [
      ...new Map(survey?.areas.filter((area) => ROLES[area.role]).map((area) => [area.text, area])).values(),
    ];
    const tips = [...advice, ...(reference.problem ? [] : further)];
    const outcome = h(
      ".stack",
      reference.problem
        ? note("review", h("b", "Enrolled, but it confirms nothing yet: "), reference.problem)
        : h(
            "div",
            warnings.length || reference.lacks.length
              ? tag("review", "Enrolled, with a warning")
              : tag("pass", isNew ? "Enrolled" : "Already enrolled"),
          ),
      warnings.map((text) => note("review", sentence(text))),
      h("h3", reference.product_name),
      read.length > 0 &&
        h(
          "div",
          h("h3.label", "Each pack must show"),
          h(
            "dl",
            read.map((area) => [h("dt", ROLES[area.role]), h("dd", area.text)]),
          ),
        ),
      tips.length > 0 &&
        h(
          "div",
          h("h3.label", "What would help"),
          h(
            "ul.advice",
            tips.map((each) => h("li", each)),
          ),
        ),
    );
    const actions = h(
      ".actions.end",
      survey && [button("", "Retake", retake), button("", "Mark areas", () => markAreas(reference.id).then(again))],
      awaitsApproval(reference) && button("", "Approve…", () => approvalQueue([reference]).then(again)),
      !reference.problem &&
        button("", "Another view", () => begin({ ...values, kind: reference.kind, controlled: reference.controlled })),
      button(".primary", "Done", () => dialog.close()),
    );
    fill(body, h(".split", h(".tile.alone", referenceThumbnail(reference)), outcome), actions);
    dialog.querySelector("h2").focus();
  }

  const values = product ? valuesOf(product, level ?? (product.levels.length === 1 ? product.levels[0] : {})) : {};
  if (replacing) replace(replacing, values);
  else begin({ ...values, controlled: product?.controlled }, photo);
  return new Promise((resolve) => dialog.addEventListener("close", () => resolve(watching.abort())));
}

const valuesOf = (product, { kind, units_per_pack, unit, gtin }) => ({
  product_id: product.id,
  name: product.name,
  kind,
  units_per_pack,
  unit,
  ...(gtin && { gtin }),
});
