// Importing order files.

import { call } from "../api.js";
import { ask } from "../dialog.js";
import { counted, h } from "../dom.js";
import { icon } from "../icons.js";
import { may } from "../session.js";
import { callUp, refresh, station } from "../station.js";
import { fileButton, toast } from "../widgets.js";

export const importButton = () => fileButton("", [icon("upload"), "Import orders"], { multiple: true }, importOrders);

/** Gives the order's number if the files hold just one, and it was accepted. */
export async function importOrders(files, latest = false) {
  const results = [];
  for (const file of files)
    results.push(...(await call("POST", "orders", { query: { name: file.name, latest }, file })));
  const refused = results.filter((each) => each.superseded || ["refused", "stopped", "amended"].includes(each.outcome));
  const mayInsist =
    may("pharmacist") && results.length === 1 && (results[0].superseded || results[0].disputed) && !latest;
  if (refused.length) {
    const causes = h(
      "ul.causes",
      refused.map((each) => h("li", h("b", each.order_id), ` is ${each.outcome}: ${each.cause}`)),
    );
    ask({
      title: `${results.length - refused.length} of ${counted(results.length, "order")} accepted`,
      fields: causes,
      action: mayInsist ? "Use this version" : "OK",
      danger: mayInsist,
      run: () => mayInsist && importOrders(files, true),
    });
  } else if (results.length === 1 && !station.state.order_id) {
    await callUp(results[0].order_id);
  } else {
    toast(`${counted(results.length, "order")} imported`);
  }
  await refresh();
  return results.length === 1 && !refused.length ? results[0].order_id : null;
}
