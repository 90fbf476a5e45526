// @ts-check
// Counting what a cut sheet, an opened pack or a case gives to its order.

import { ask } from "../dialog.js";
import { sentence } from "../dom.js";
import { amountText, isDelivery, measureOf, packMessage } from "../signals.js";
import { field } from "../widgets.js";
import { stepOn } from "./steps.js";

/** @typedef {{ product_ids: string[], ordered: number, confirmed: number, unit: string }} Line */
/** @typedef {{ order_id: string, direction: string, lines: Line[] }} Check */
/**
 * @typedef {object} Pack
 * @property {string} name
 * @property {string} product_id
 * @property {string | null} substitute_for
 * @property {{ product_id: string }[]} candidates
 * @property {string | null} level
 * @property {string | null} serial
 * @property {string[]} problems
 * @property {string[]} doubts
 * @property {boolean} is_case
 * @property {number} packs
 * @property {number} units_left
 * @property {number | null} units_seen
 * @property {number | null} most_units
 * @property {{ state: string }[]} pockets
 * @property {boolean} stacked
 */

/**
 * @param {Pack} pack
 * @param {Check} check
 */
const unfilledLines = (pack, check) =>
  check.lines.filter(
    (line) => line.product_ids.includes(pack.substitute_for ?? pack.product_id) && line.confirmed < line.ordered,
  );

/**
 * It holds more than the order needs, but the order would take a part of it.
 * @param {Pack} pack
 * @param {Check} check
 */
export const mayGivePart = (pack, check) =>
  pack.units_left > 0 ||
  (pack.problems.includes("surplus") &&
    !isDelivery(check) &&
    unfilledLines(pack, check).some((line) => pack.packs > 1 || line.unit === (measureOf(pack) ?? "unit")));

/**
 * The answers to a pack's question of how much it holds, as pairs of label and work.
 * @param {Pack} pack
 * @param {Check} check
 */
export function countAnswers(pack, check) {
  const count = () => askCount(pack, check);
  if (!pack.problems.includes("needs_count") && mayGivePart(pack, check)) return [["Take part of it…", count]];
  if (!pack.problems.includes("needs_count") && !pack.doubts.includes("count")) return [];
  if (pack.is_case) return [["Count its packs…", count]];
  const wasSplit = pack.serial && !pack.doubts.includes("count") && !pack.level?.startsWith("sheet");
  const isUsed = roomOf(pack) < sheetSize(pack) || pack.pockets.some(({ state }) => state === "empty");
  const ifWhole = (/** @type {string} */ label) =>
    wasSplit || isUsed ? [] : [[label, () => record(pack, check, null, label)]];
  if (pack.stacked && sheetSize(pack))
    return [["How many sheets…", () => askSheets(pack, check)], ...ifWhole("It is one whole sheet")];
  const seen = wasMeasured(pack) && pack.units_seen;
  if (!seen || seen === sheetSize(pack)) return [["Count it…", count], ...ifWhole("It is whole")];
  return [
    [`It holds ${seen}`, () => record(pack, check, seen, `It holds ${seen}`)],
    ["Another number…", count],
  ];
}

/**
 * With null for `units`, the pack is whole.
 * @param {Pack} pack
 * @param {Check} check
 * @param {number | null} units
 * @param {string} says
 */
const record = (pack, check, units, says) => stepOn(pack, check, "count", { units }, says);

/**
 * The camera measured a sheet as its first candidate, which says nothing of any other product.
 * @param {Pack} pack
 */
const wasMeasured = (pack) => pack.candidates[0]?.product_id === pack.product_id && Boolean(sheetSize(pack));
/** @param {Pack} pack */
const sheetSize = (pack) => Number(pack.level?.match(/^sheet of (\d+)/)?.[1] ?? 0);
/** @param {Pack} pack */
const roomOf = (pack) => (wasMeasured(pack) && pack.most_units) || Infinity;

/**
 * @param {Pack} pack
 * @param {Check} check
 */
function askSheets(pack, check) {
  const number = { type: "number", inputmode: "numeric", min: 0 };
  return ask({
    title: pack.name,
    text:
      "Only the top sheet was seen. Make sure that those under it are the same medicine, with every pocket full. " +
      "Or take this entry out, take the band off, and spread the sheets under the camera.",
    fields: [
      field(`Whole sheets of ${sheetSize(pack)}`, { name: "sheets", ...number, required: true }),
      field("Tablets in cut pieces among them", { name: "loose", ...number }, "Leave it empty if there are none."),
    ],
    action: "Record the count",
    run: ({ sheets, loose }) => {
      const units = Number(sheets) * sheetSize(pack) + Number(loose);
      return record(pack, check, units, `It holds ${units}, of which only the top sheet was seen`);
    },
  });
}

/**
 * The field starts empty: the number is what a person has counted, and not what the order asks for.
 * @param {Pack} pack
 * @param {Check} check
 */
export function askCount(pack, check) {
  const measure = measureOf(pack);
  const what = pack.is_case ? "Whole packs" : measure ? `Amount in ${measure}` : "Single units";
  const where = isDelivery(check) ? `in this ${pack.is_case ? "case" : "pack"}` : "that this order takes";
  const needs = unfilledLines(pack, check).map((line) => amountText(line.ordered - line.confirmed, line.unit));
  const text = [
    pack.problems.length > 0 && `${sentence(packMessage(pack, check))}.`,
    needs.length > 0 && !isDelivery(check) && `The order still needs ${needs.join(" and ")}.`,
  ];
  return ask({
    title: pack.name,
    text: text.filter(Boolean).join(" "),
    fields: field(`${what} ${where}`, { name: "count", type: "number", inputmode: "numeric", min: 1, required: true }),
    action: "Record the count",
    run: ({ count }) => {
      const json = pack.is_case ? { units: null, packs: Number(count) } : { units: Number(count) };
      return stepOn(pack, check, "count", json, `It holds ${count}`);
    },
  });
}
