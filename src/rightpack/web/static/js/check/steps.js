// Taking the steps of a check, and choosing a product for one.

import { get, step, url } from "../api.js";
import { productThumbnail } from "../catalogue/parts.js";
import { ask, openDialog } from "../dialog.js";
import { h, sentence } from "../dom.js";
import { packSignal } from "../signals.js";
import { play } from "../sound.js";
import { refresh } from "../station.js";
import { empty, field, load, searchBox, terms, thumbnail } from "../widgets.js";
import { partOf, show } from "./latest.js";

const PRODUCTS_LISTED = 20;

/** The check is fetched after each step, so the step's own answer is kept short. */
export const stepQuery = (orderId) => ({ order_id: orderId, limit: 1 });

/**
 * A step that the person's role does not allow can be approved on the spot, and is then the approver's.
 * The approver is shown the order, the reason, the `pack` that it concerns, and the pairs of label and text in `about`.
 */
export async function takeStep(path, orderId, json, { query, pack, about = [] } = {}) {
  const send = (approver) => step(path, { query: { ...stepQuery(orderId), ...query }, json, approver });
  const answer = await send().catch(async (error) => {
    if (error.status !== 403) throw error;
    const signed = terms([
      ["Order", orderId],
      [`Pack ${pack?.number}`, pack && sentence([pack.name, pack.reason].filter(Boolean).join(": "))],
      ...about,
      ["Reason", json?.reason],
    ]);
    const approved = await ask({
      title: "A pharmacist must approve",
      text: `${error.message}. The step goes on record under the pharmacist's name.`,
      fields: [
        h(".signed", pack && packThumbnail(pack, { order_id: orderId }), signed),
        signatureFields("Pharmacist's name"),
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

/** `says` is what a pharmacist is shown, if the step needs their approval. */
export const stepOn = (pack, check, name, json, says) =>
  takeStep(`packs/${pack.number}/${name}`, check.order_id, json, { pack, about: [["You say", says]] });

/** A step that gives a pack a verdict, which is then shown and sounded. */
export async function takeScan(path, orderId, json, options) {
  const scan = await takeStep(path, orderId, json, options);
  if (!scan.packs.length) throw new Error("that is the label of a delivery, and no pack's code");
  show({ parts: [partOf(scan)] });
  play(packSignal(scan.packs[0], scan.check).tone);
  return scan;
}

export function packThumbnail(pack, check) {
  const query = { order_id: check?.order_id, photo: pack.photo_sha256?.slice(0, 8) };
  const source = pack.photo_sha256 && url(`packs/${pack.number}/thumbnail`, query);
  return thumbnail(source, { scanner: "code", hand: "person", gap: "alert" }[pack.origin]);
}

/** For somebody who signs one step, while another person stays logged in. */
export const signatureFields = (nameLabel) =>
  h(
    ".pair",
    field(nameLabel, { name: "name", required: true, autocapitalize: "none" }),
    field("Password", { name: "password", type: "password", required: true, autocomplete: "new-password" }),
  );

export const reasonField = (value) => field("Reason", { name: "reason", required: true, maxlength: 500, value });

export function levelText({ kind, units_per_pack, unit, inner }) {
  const noun = inner ? "case" : ({ carton: "carton", blister: "sheet", bottle: "bottle" }[kind] ?? "pack");
  const shownUnit = unit !== "tablet" && unit; // the station calls capsules and lozenges tablets too
  return [noun, units_per_pack && `of ${units_per_pack}`, units_per_pack && shownUnit].filter(Boolean).join(" ");
}

/** One for each packaging level: a sheet never fills a line for a carton. `json` names it in a step. */
export function choicesOf(product) {
  return product.levels.map((level) => ({
    product,
    level,
    text: product.levels.length > 1 ? `${product.name}, ${levelText(level)}` : product.name,
    json: { product_id: product.id, kind: level.kind, units_per_pack: level.units_per_pack },
  }));
}

export function chooseProduct(title) {
  return new Promise((resolve) => {
    const results = h(".rows.results");
    const search = (words) =>
      load(results, async () => {
        const { total, products } = await get("products", { search: words, limit: PRODUCTS_LISTED });
        const choices = products.flatMap(choicesOf);
        if (!choices.length)
          return empty("search", "No product fits", "Try a part of the name, the id or a barcode number.");
        const rows = choices.map((choice) => {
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
        const cut = `These are ${products.length} of ${total.toLocaleString()} products. Type more to narrow the list.`;
        return [total > products.length && h("small", cut), rows];
      });
    const dialog = openDialog("", title, searchBox("Name, id or code", search), results);
    dialog.addEventListener("close", () => resolve());
    dialog.querySelector("input").focus();
    search("");
  });
}
