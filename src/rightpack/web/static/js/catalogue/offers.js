// What the counter can add to the catalogue: a first photo, and a code that was unknown.

import { call, get } from "../api.js";
import { ask } from "../dialog.js";
import { fill, h } from "../dom.js";
import { may } from "../session.js";
import { button, note, toast } from "../widgets.js";
import { enrol } from "./enrol.js";

const inUse = (product) => product.references.filter((each) => each.active);
const asListed = ({ scheme, value }) =>
  ["gtin", "other"].includes(scheme) ? value : `${scheme.toUpperCase()} ${value}`;

/** Holds a button once it is known that this pack, which its code confirmed, is of a product with no photo. */
export function photoOffer(spec, pack, orderId) {
  if (!may("pharmacist") || !pack?.by_code || !pack.product_id || !pack.photo_sha256 || !pack.outline.length)
    return null;
  const place = h("span.offer");
  const offer = (product) => {
    if (inUse(product).some((each) => each.photo_sha256)) return;
    const numbers = pack.codes.flatMap((code) => code.products.map((each) => each.value));
    const coded = inUse(product).find((each) => numbers.includes(each.gtin));
    const use = async () => {
      await enrol({ photo: await get(`packs/${pack.number}/cutting`, { order_id: orderId }), product, level: coded });
      if (inUse(await get("product", { product_id: product.id })).some((each) => each.photo_sha256)) fill(place);
    };
    fill(place, button(spec, "Use as its photo…", use));
  };
  get("product", { product_id: pack.product_id }).then(offer, () => {});
  return place;
}

/** After a person has said what a pack is. `choice` is the product and packaging level that they chose. */
export async function offerToRemember(pack, { product, level }) {
  const [number] = pack.codes.find((code) => code.products.length && !code.problem)?.products ?? [];
  if (!may("pharmacist") || !number || (await get("products", { code: asListed(number), limit: 1 })).total) return;
  const [retired] = (await get("products", { code: asListed(number), retired: true, limit: 1 })).products;
  const code = { [number.scheme === "gtin" ? "gtin" : "codes"]: asListed(number) };
  const { kind, units_per_pack, unit } = level;
  const query = { product_id: product.id, name: product.name, kind, units_per_pack, unit, ...code };
  const added = await ask({
    title: "Remember this code?",
    text: `Packs with the code ${asListed(number)} would then be confirmed as ${product.name}, on every station.`,
    fields: retired ? note("stop", `It is the code of ${retired.name} (${retired.id}), which is retired.`) : [],
    action: "Remember it",
    run: () => call("POST", "references", { query, file: new Blob() }),
  });
  if (added) toast(added.warnings[0] ?? "the code is remembered", added.warnings.length ? "review" : "pass");
}
