// The Catalogue screen.

import { get, url } from "../api.js";
import { counted, fill, h } from "../dom.js";
import { icon } from "../icons.js";
import { may } from "../session.js";
import { button, empty, load, note, searchBox, segments, tag } from "../widgets.js";
import { approvalQueue } from "./approve.js";
import { enrol } from "./enrol.js";
import { markFixtures } from "./fixtures.js";
import { importList } from "./import.js";
import { productLink, productThumbnail, referenceThumbnail } from "./parts.js";

const PAGE = 48;
const VIEWS = [
  ["all", "All"],
  ["attention", "Needs attention"],
  ["lookalikes", "Look-alikes"],
  ["retired", "Retired"],
];
const NOTHING = {
  attention: ["tick", "Nothing needs attention", "Every photo in use can confirm its packs."],
  lookalikes: ["tick", "No look-alikes", "No two enrolled products share their artwork."],
  retired: ["box", "No product is retired", "A retired product is never confirmed, and stays on record."],
};
const kept = { view: "all", search: "" }; // for the way back from a product

export function catalogueScreen() {
  const results = h(".results", { "data-waiting": "Looking through the catalogue…" });
  const queue = h("span.offer");
  const offerQueue = (waiting) =>
    fill(
      queue,
      waiting.length > 0 && button("", `Approve ${counted(waiting.length, "photo")}`, () => approvalQueue().then(show)),
    );
  const show = (change) => {
    if (!change && may("pharmacist")) get("approvals").then(offerQueue, () => {}); // the list below tells of an outage
    Object.assign(kept, change);
    if (change?.view) results.replaceChildren();
    return load(results, kept.view === "lookalikes" ? drawLookalikes : drawProducts);
  };
  const actions = may("pharmacist") && [
    queue,
    button("", "Rig fixtures", markFixtures),
    button("", [icon("upload"), "Import a list"], () => importList(show)),
    button(".primary", [icon("plus"), "Enrol a pack"], () => enrol().then(show)),
  ];
  show();
  return h(
    ".page",
    h("header", h("h1", "Catalogue"), h(".actions", actions)),
    h(
      ".toolbar",
      searchBox("Name, id or code", (search) => show({ search }), kept.search),
      segments("Show", VIEWS, kept.view, (view) => show({ view })),
    ),
    results,
  );
}

const nothingFits = () =>
  empty("search", `Nothing fits “${kept.search}”`, "Try a part of the name, the id or a barcode number.");

async function drawProducts() {
  const query = {
    search: kept.search,
    attention: kept.view === "attention",
    retired: kept.view === "retired",
    limit: PAGE,
  };
  const { total, products } = await get("products", query);
  if (!total) {
    if (kept.search) return nothingFits();
    const advice = may("pharmacist")
      ? "One photo of a pack is enough. Enrol one, or import a list with its photos."
      : "A pharmacist can enrol products here.";
    return empty(...(NOTHING[kept.view] ?? ["box", "The catalogue is empty", advice]));
  }
  const grid = h(".grid", products.map(productCard));
  const more = button(
    ".more",
    "Show more",
    async () => {
      const page = await get("products", { ...query, offset: grid.children.length });
      grid.append(...page.products.map(productCard));
      more.hidden = grid.children.length >= page.total;
    },
    { hidden: total <= PAGE },
  );
  return [h("p.muted", counted(total, "product")), grid, more];
}

function productCard(product) {
  const photos = product.references.filter((each) => each.active && each.photo_sha256).length;
  const about = !product.active ? "retired" : photos ? counted(photos, "photo") : "by code only";
  return h(
    "a.card.tile",
    { href: productLink(product.id) },
    productThumbnail(product),
    h(
      ".text",
      h("b", product.name),
      h("small", `${product.id} · ${about}${product.controlled ? " · controlled" : ""}`),
    ),
    product.needs_attention && tag("review", "Needs attention"),
  );
}

async function drawLookalikes() {
  const groups = await get("lookalikes", { search: kept.search });
  if (!groups.length) return kept.search ? nothingFits() : empty(...NOTHING.lookalikes);
  const member = (each) =>
    h(
      "a.card.tile",
      { href: productLink(each.product_id) },
      referenceThumbnail(each),
      h(".text", h("b", each.product_name), h("small", each.product_id)),
    );
  const sheet = h("a.button", { href: url("lookalikes/sheet"), target: "_blank" }, "Sheet to print");
  return [
    h(
      ".toolbar",
      h(
        "p.muted",
        `${counted(groups.length, "group")} of packs that are easily confused. Keep them apart on the shelves.`,
      ),
      sheet,
    ),
    groups.map((group) => {
      const called = (id) => {
        const { product_name, product_id } = group.references.find((each) => each.id === id);
        return `${product_name} (${product_id})`;
      };
      const others = group.inseparable ? "The others differ" : "They differ";
      const how = [
        group.inseparable_pairs.map((pair) =>
          note("stop", `${pair.map(called).join(" and ")} cannot be told apart, and are always referred.`),
        ),
        group.differ_in.length > 0 && tag("idle", `${others} in ${group.differ_in.join(", ")}`),
      ];
      return h("section.group", how, h(".grid", group.references.map(member)));
    }),
  ];
}
