// @ts-check
// Typing an order, as from a prescription on paper.

import { call } from "../api.js";
import { form, openDialog, submit } from "../dialog.js";
import { h } from "../dom.js";
import { icon } from "../icons.js";
import { callUp } from "../station.js";
import { button, complain, field, select } from "../widgets.js";
import { chooseProduct, levelText } from "./steps.js";

/**
 * @typedef {{ kind: string | null, units_per_pack: number | null, unit: string | null, inner: Level | null }} Level
 * @typedef {{ product: { name: string }, level: Level, json: object }} Choice
 */

export const typeOrderButton = () => button("", [icon("plus"), "Type an order"], typeOrder);

function typeOrder() {
  /** @type {Map<Element, () => object>} Each row, and how to read its line. */
  const lines = new Map();
  const rows = h(".rows", { "aria-label": "Lines" });

  async function addLine() {
    /** @type {Choice | undefined} */
    const choice = await chooseProduct("What is ordered?");
    if (!choice) return;
    const { row, read } = lineRow(choice);
    lines.set(row, read);
    rows.append(row);
    row.querySelector("input").focus();
  }

  /** @param {{ order_id: string }} typed */
  async function save({ order_id }) {
    const json = { order_id, lines: [...rows.children].map((row) => lines.get(row)?.()) };
    if (!json.lines.length) throw new Error("add a product first");
    const order = await call("POST", "orders/typed", { json });
    dialog.close();
    await callUp(order.order_id).catch(complain);
  }

  const fields = [
    rows,
    button(".add-line", [icon("plus"), "Add a product"], addLine),
    field("Its number (optional)", { name: "order_id", maxlength: 100 }, "Never a patient's name."),
  ];
  const buttons = [h("button", { onclick: () => dialog.close() }, "Cancel"), submit("Start the check")];
  const dialog = openDialog(".medium", "Type an order", form(fields, buttons, save));
  addLine();
}

/**
 * Neither the amount nor its unit is filled in: 28 cartons must not be ordered for 28 tablets, or the reverse.
 * @param {Choice} choice
 */
function lineRow({ product, level, json }) {
  const numeric = { type: "number", inputmode: "numeric", min: 1, max: 1_000_000, required: true };
  const amount = h("input", { ...numeric, placeholder: "Amount", "aria-label": `Amount of ${product.name}` });
  const wholePacks = ["packs", `× ${levelText(level)}`];
  const units = ["units", level.unit && level.unit !== "tablet" ? level.unit : "single units"];
  const choices = level.units_per_pack ? [["", "Choose…"], wholePacks, units] : [wholePacks];
  const unit = select({ required: true, "aria-label": `Unit of ${product.name}` }, choices);
  const removal = { "aria-label": `Remove ${product.name}`, onclick: () => row.remove() };
  const row = h(
    ".row.typed-line",
    h("b", product.name),
    amount,
    unit,
    h("button.quiet.square", removal, icon("close")),
  );
  return { row, read: () => ({ ...json, quantity: Number(amount.value), in_units: unit.value === "units" }) };
}
