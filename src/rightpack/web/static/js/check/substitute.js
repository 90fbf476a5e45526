// @ts-check
// Supplying a pack in place of a product that was ordered.

import { ask } from "../dialog.js";
import { h } from "../dom.js";
import { isDelivery } from "../signals.js";
import { field } from "../widgets.js";
import { reasonField, stepOn } from "./steps.js";

/**
 * @typedef {{ product_id: string, name: string, ordered: number, confirmed: number, fault: string | null }} Line
 * @typedef {{ order_id: string, direction: string, lines: Line[] }} Check
 * @typedef {{ number: number, product_id: string | null, name: string | null, problems: string[] }} Pack
 */

/** @param {Pack} pack @param {Check} check */
const openLines = (pack, check) =>
  check.lines.filter((line) => !line.fault && line.confirmed < line.ordered && line.product_id !== pack.product_id);

/** @param {Pack} pack @param {Check} check */
export const maySubstitute = (pack, check) =>
  !isDelivery(check) &&
  (!pack.product_id || pack.problems.includes("not_ordered")) &&
  openLines(pack, check).length > 0;

/** @param {Pack} pack @param {Check} check */
export function askSubstitute(pack, check) {
  const names = new Map(openLines(pack, check).map((line) => [line.product_id, line.name]));
  const options = [...names].map(([value, name]) => h("option", { value }, name));
  const choice = h("select", { name: "product_id", required: true }, h("option", { value: "" }, "Choose…"), options);
  return ask({
    title: `Supply ${pack.name ?? `pack ${pack.number}`} as a substitute`,
    text: "A pharmacist must approve. The record names the pack that is supplied, and the product that it replaces.",
    fields: [
      h("label.field", h("span", "In place of"), choice),
      !pack.product_id && [
        field("Its name, strength and maker", { name: "name", required: true, maxlength: 200 }),
        field("Units in a whole pack", { name: "units", type: "number", min: 1 }),
      ],
      reasonField(),
    ],
    action: "Record the substitution",
    /** @param {Record<string, string>} typed */
    run: ({ product_id = "", name, units, reason }) => {
      const json = { product_id, name, units_per_pack: Number(units) || null, reason };
      return stepOn(pack, check, "substitute", json, `${name ?? pack.name} replaces ${names.get(product_id)}`);
    },
  });
}
