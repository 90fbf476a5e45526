// Taking the steps of a check, and choosing a product for one.

import { get, step } from "../api.js";
import { ask, openDialog } from "../dialog.js";
import { h, sentence } from "../dom.js";
import { refresh } from "../station.js";
import { empty, field, load, searchBox } from "../widgets.js";
import { productThumbnail } from "../catalogue/parts.js";

/** A step that the person's role does not allow can be approved on the spot, and is then the approver's. */
export async function takeStep(path, orderId, json, query = {}) {
  const send = (approver) => step(path, { query: { order_id: orderId, ...query }, json, approver });
  const answer = await send().catch(async (error) => {
    if (error.status !== 403) throw error;
    const approved = await ask({
      title: "A pharmacist must approve",
      text: `${sentence(error.message)}. The step goes on record under the pharmacist's name.`,
      fields: [
        field("Pharmacist's name", { name: "name", required: true, autocapitalize: "none" }),
        field("Password", { name: "password", type: "password", required: true, autocomplete: "new-password" }),
      ],
      action: "Approve",
      run: send,
    });
    if (!approved) throw error;
    return approved;
  });
  await refresh();
  return answer;
}

export const reasonField = (value) => field("Reason", { name: "reason", required: true, maxlength: 500, value });

export function levelText({ kind, units_per_pack }) {
  const noun = { carton: "carton", blister: "sheet", bottle: "bottle" }[kind] ?? "pack";
  return noun + (units_per_pack ? ` of ${units_per_pack}` : "");
}

/** One for each packaging level: a sheet never fills a line for a carton. */
export function choicesOf(product) {
  return product.levels.map((level) => ({
    product,
    level,
    text: product.levels.length > 1 ? `${product.name}, ${levelText(level)}` : product.name,
    json: { product_id: product.id, ...level },
  }));
}

export function chooseProduct(title) {
  return new Promise((resolve) => {
    const results = h(".rows.results");
    const search = (words) =>
      load(results, async () => {
        const choices = (await get("products", { search: words, limit: 20 })).products.flatMap(choicesOf);
        if (!choices.length)
          return empty("search", "No product fits", "Try a part of the name, the id or a barcode number.");
        return choices.map((choice) => {
          const onclick = () => {
            resolve(choice);
            dialog.close();
          };
          const { product, level } = choice;
          return h(
            "button.row",
            { onclick },
            productThumbnail(product),
            h(".text", h("b", product.name), h("small", `${product.id} · ${levelText(level)}`)),
          );
        });
      });
    const dialog = openDialog("", title, searchBox("Name, id or code", search), results);
    dialog.addEventListener("close", () => resolve());
    dialog.querySelector("input").focus();
    search("");
  });
}
