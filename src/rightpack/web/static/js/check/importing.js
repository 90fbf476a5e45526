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
  for (const file of files) {
    const query = { name: file.name, latest, saved_at: new Date(file.lastModified).toISOString() };
    results.push(...(await call("POST", "orders", { query, file })));
  }
  const refused = results.filter((each) => each.superseded || ["refused", "stopped", "amended"].includes(each.outcome));
  const mayInsist =
    may("pharmacist") && results.length === 1 && (results[0].superseded || results[0].disputed) && !latest;
  const callsUp = results.length === 1 && !refused.length && !station.state.order_id;
  // A line that cannot be filled shows in its order, but nobody looks there until that is called up.
  const remarked = results.filter((each) => refused.includes(each) || (each.faulty && !callsUp));
  const said = (each) => (refused.includes(each) ? `is ${each.outcome}` : "is accepted, but cannot be completed");
  if (remarked.length) {
    const causes = h(
      "ul.causes",
      remarked.map((each) => h("li", h("b", each.order_id), ` ${said(each)}: ${each.cause}`)),
    );
    ask({
      title: `${results.length - refused.length} of ${counted(results.length, "order")} accepted`,
      fields: causes,
      action: mayInsist ? "Use this version" : "OK",
      danger: mayInsist,
      run: () => mayInsist && importOrders(files, true),
    });
  } else if (callsUp) {
    await callUp(results[0].order_id);
  } else {
    toast(`${counted(results.length, "order")} imported`);
  }
  await refresh();
  return results.length === 1 && !refused.length ? results[0].order_id : null;
}
