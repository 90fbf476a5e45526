// Importing order files.

import { call } from "../api.js";
import { ask } from "../dialog.js";
import { counted, h, sentence } from "../dom.js";
import { icon } from "../icons.js";
import { may } from "../session.js";
import { signatureFields } from "./steps.js";
import { callUp, refresh, station } from "../station.js";
import { complain, fileButton, toast } from "../widgets.js";

const COMMAND_ADVICE = /[:;] if it never changes an order, a pharmacist can say so with: [^;]*/g;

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
  const title = `${results.length - refused.length} of ${counted(results.length, "order")} accepted`;
  const causes = h(
    "ul.causes",
    remarked.map((each) => h("li", h("b", each.order_id), ` ${said(each)}: ${each.cause?.replace(COMMAND_ADVICE, "")}`)),
  );
  const unread = remarked.flatMap((each) => each.unread);
  if (unread.length) {
    settleUnread(title, causes, unread).then((settled) => settled && importOrders(files, latest).catch(complain));
  } else if (remarked.length) {
    ask({
      title,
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

/** Lets a pharmacist say, in one step, which of the parts that were not read never change an order. */
export function settleUnread(title, causes, parts) {
  const unread = new Map(parts.map((part) => [part.name, part.what]));
  const names = [...unread.keys()];
  const choice = (name, place) =>
    h(
      "label.choice",
      h("input", { type: "checkbox", name: `part ${place}` }),
      h(".text", h("b", sentence(unread.get(name)))),
    );
  return ask({
    title,
    fields: [
      causes,
      h("p", "Look at these in the file. Tick each that never changes an order: it is then ignored in every file."),
      names.map(choice),
      !may("pharmacist") && signatureFields("Pharmacist's name"),
    ],
    action: "Ignore these and import again",
    run: (values) => {
      const ticked = names.filter((_, place) => values[`part ${place}`]);
      if (!ticked.length) throw new Error("tick what may be ignored, or have the order corrected");
      return call("POST", "ignored", { json: { names: ticked }, approver: may("pharmacist") ? undefined : values });
    },
  });
}
