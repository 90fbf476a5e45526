// Counting what a cut sheet, an opened pack or a case gives to its order.

import { ask } from "../dialog.js";
import { sentence } from "../dom.js";
import { amountText, isDelivery, measureOf, packMessage } from "../signals.js";
import { field } from "../widgets.js";
import { stepOn } from "./steps.js";

const unfilledLines = (pack, check) =>
  check.lines.filter((line) => line.product_ids.includes(pack.substitute_for ?? pack.product_id) && line.confirmed < line.ordered);

/** It holds more than the order needs, but the order would take a part of it. */
export const mayGivePart = (pack, check) =>
  pack.units_left > 0 ||
  (pack.problems.includes("surplus") &&
    !isDelivery(check) &&
    unfilledLines(pack, check).some((line) => pack.packs > 1 || line.unit === (measureOf(pack) ?? "unit")));

/** The answers to a pack's question of how much it holds, as pairs of label and work. */
export function countAnswers(pack, check) {
  const count = () => askCount(pack, check);
  if (!pack.problems.includes("needs_count") && mayGivePart(pack, check)) return [["Take part of it…", count]];
  if (!pack.problems.includes("needs_count") && !pack.doubts.includes("count")) return [];
  if (pack.is_case) return [["Count its packs…", count]];
  const wasSplit = pack.serial && !pack.doubts.includes("count") && !pack.level?.startsWith("sheet");
  const whole = ["It is whole", () => stepOn(pack, check, "count", { units: null }, "It is whole")];
  return [["Count it…", count], ...(wasSplit ? [] : [whole])];
}

/** The field starts empty: the number is what a person has counted, and not what the order asks for. */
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
