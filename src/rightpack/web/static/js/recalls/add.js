// Adding recalls, from a list or by hand, and showing what was understood.

import { call } from "../api.js";
import { chooseProduct, reasonField } from "../check/steps.js";
import { ask, openDialog } from "../dialog.js";
import { counted, h, sentence } from "../dom.js";
import { foldingTable, pagedList } from "../history/pages.js";
import { field, note } from "../widgets.js";
import { drawTrace, lotText } from "./trace.js";

const REFUSED_KEY = "refused recall rows";
const REFUSED_KEPT = 5000; // a browser keeps only a few megabytes

const exactBox = () =>
  h(
    "label.choice",
    h("input", { type: "checkbox", name: "exact" }),
    h(
      ".text",
      h("b", "Exact: each entry is one lot, just as it is printed"),
      h("small", "For lots such as 24-0117. A range or a list that is taken for one lot bars nothing."),
    ),
  );

/** Gives what was understood, or undefined if the person gave up. */
export function importList() {
  return ask({
    title: "Import a recall list",
    text: "The list needs a column for the lot, and one for the product's id, GTIN, code or description. Its lots are barred at once.",
    fields: [field("Recall list", { type: "file", name: "file", required: true }), exactBox()],
    action: "Import",
    run: async ({ file, exact }) => {
      const result = await call("POST", "recalls/import", { query: { name: file.name, exact }, file });
      keepRefused(file.name, result.refused);
      return result;
    },
  });
}

export async function addByHand() {
  const product = (await chooseProduct("Which product is recalled?"))?.product;
  if (!product) return;
  const hint = "Write each lot in full, with commas between them. Write * to recall every lot.";
  return ask({
    title: `Recall ${product.name}`,
    fields: [field("Lots", { name: "lots", required: true }, hint), reasonField(), exactBox()],
    action: "Bar these lots",
    run: (values) =>
      call("POST", "recalls", { json: { ...values, product_id: product.id, exact: Boolean(values.exact) } }),
  });
}

/** Turns a notice's words into lots. The proposed ones are filled in, for the pharmacist to compare and correct. */
export function settle(recall) {
  const lots = h("textarea", { name: "lots", required: true, rows: 4 }, recall.proposed_lots.join(", "));
  return ask({
    title: `Which lots of ${recall.name || recall.product_id} are recalled?`,
    fields: [
      h("section", h("h3.label", "The notice says"), h("p", recall.lot), h("p.muted", recall.reason)),
      h("label.field", h("span", "Lots"), lots, h("small", "Compare them with the notice. * stands for every lot.")),
      exactBox(),
    ],
    action: "Bar these lots",
    run: (values) => call("POST", `recalls/${recall.id}/settle`, { json: { ...values, exact: Boolean(values.exact) } }),
  });
}

const drawCauses = (causes) =>
  h(
    "ul.causes",
    causes.map((cause) => h("li", sentence(cause.replace("--exact", '"Exact" ticked')))),
  );

/** The rows that imports have refused. They stay on the screen, through a reload too, until they are put away. */
export function refusedRows() {
  const { total, causes } = JSON.parse(sessionStorage.getItem(REFUSED_KEY)) ?? {};
  if (!total) return null;
  const putAway = () => {
    sessionStorage.removeItem(REFUSED_KEY);
    element.remove();
  };
  const title = `${counted(total, "row")} refused`;
  const show = () => openDialog(".wide.report", title, h(".stack.scroll", pagedList(causes, drawCauses)));
  const element = h(
    ".row",
    h(".text", h("b", title), h("small", "Compare them with the notices. What they name may not be barred.")),
    h("button", { onclick: show }, "Show them"),
    h("button", { onclick: putAway }, "Put away"),
  );
  return element;
}

function keepRefused(name, refused) {
  const kept = JSON.parse(sessionStorage.getItem(REFUSED_KEY)) ?? { causes: [] };
  const others = kept.causes.filter((cause) => !cause.startsWith(`${name}, `));
  const causes = [...refused.map((cause) => `${name}, ${cause}`), ...others];
  sessionStorage.setItem(REFUSED_KEY, JSON.stringify({ total: causes.length, causes: causes.slice(0, REFUSED_KEPT) }));
}

export function showUnderstood({ added, known, refused, held, understood, unread_columns, past_checks }) {
  const barred = (some) =>
    foldingTable(
      ["Product", "Name", "Barred", "Reason"],
      some.map((each) => [each.product_id, each.name, h("b", sentence(lotText(each.lot))), each.reason]),
    );
  const products = new Set(held.map((recall) => recall.product_id));
  const content = h(
    ".stack.scroll",
    products.size > 0 &&
      note(
        "stop",
        h("b", `${counted(products.size, "product")} held. `),
        'Open each recall that is marked "Lot unclear", and confirm the lots that are proposed.',
      ),
    refused.length > 0 && [
      note("review", h("b", `${counted(refused.length, "row")} refused.`)),
      pagedList(refused, drawCauses),
    ],
    unread_columns.length > 0 && note("review", h("b", "Columns that were not read: "), unread_columns.join(", ")),
    understood.length > 0 && [
      h("section", h("h3.label", "Understood: compare this with the notice"), pagedList(understood, barred)),
      h("section.stack", h("h3.label", "Past checks"), drawTrace(past_checks)),
    ],
  );
  const done = h(".actions.end", h("button.primary", { onclick: () => dialog.close() }, "Done"));
  const title = `${counted(added.length, "recall")} added${known ? `, ${known.toLocaleString()} already known` : ""}`;
  const dialog = openDialog(".wide.report", title, content, done);
}
