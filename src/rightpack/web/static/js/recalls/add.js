// Adding recalls, from a list or by hand, and showing what was understood.

import { call } from "../api.js";
import { chooseProduct, reasonField } from "../check/steps.js";
import { ask, openDialog } from "../dialog.js";
import { counted, h, sentence } from "../dom.js";
import { foldingTable, pagedList } from "../history/pages.js";
import { field, note } from "../widgets.js";
import { drawTrace, lotText } from "./trace.js";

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
    text: "The list needs a column for the lot, and one for the product's id, GTIN or code. Its lots are barred at once.",
    fields: [field("Recall list", { type: "file", name: "file", required: true }), exactBox()],
    action: "Import",
    run: ({ file, exact }) => call("POST", "recalls/import", { query: { name: file.name, exact }, file }),
  });
}

/** Without a `product`, the person chooses one. */
export async function addByHand(product, reason) {
  product ??= (await chooseProduct("Which product is recalled?"))?.product;
  if (!product) return;
  const hint = "Write each lot in full, with commas between them. Write * to recall every lot.";
  return ask({
    title: `Recall ${product.name}`,
    fields: [field("Lots", { name: "lots", required: true }, hint), reasonField(reason), exactBox()],
    action: "Bar these lots",
    run: (values) =>
      call("POST", "recalls", { json: { ...values, product_id: product.id, exact: Boolean(values.exact) } }),
  });
}

export function showUnderstood({ added, known, refused, understood, unread_columns, past_checks }) {
  const barred = (some) =>
    foldingTable(
      ["Product", "Name", "Barred", "Reason"],
      some.map((each) => [each.product_id, each.name, h("b", sentence(lotText(each.lot))), each.reason]),
    );
  const causes = (some) =>
    h(
      "ul.causes",
      some.map((cause) => h("li", sentence(cause.replace("--exact", '"Exact" ticked')))),
    );
  const content = h(
    ".stack.scroll",
    refused.length > 0 && [
      note("stop", h("b", `${counted(refused.length, "row")} refused. `), "Nothing in a refused row is barred."),
      pagedList(refused, causes),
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
