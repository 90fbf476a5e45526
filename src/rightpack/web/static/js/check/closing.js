// Finishing a check, closing it although it is not complete, and going on from one that is over.

import { call, get, url } from "../api.js";
import { ask, openDialog } from "../dialog.js";
import { fill, h, sentence } from "../dom.js";
import { checkAddress } from "../history/parts.js";
import { may } from "../session.js";
import { amountText, checkName, closedWord, isDelivery } from "../signals.js";
import { callUp } from "../station.js";
import { button, note, tag } from "../widgets.js";
import { announce, show } from "./latest.js";
import { section } from "./lists.js";
import { reasonField, takeStep } from "./steps.js";

const KINDS = { wrong: "Not on the note", short_dated: "Short-dated", duplicate_serial: "Seen before" };

const listTitle = (check) => (isDelivery(check) ? "Discrepancies" : "Owed");

function discrepancyRow({ kind, name, amount, unit, detail, pack_number }) {
  const word = KINDS[kind] ?? sentence(kind.replaceAll("_", " "));
  return h(
    ".row.discrepancy",
    h(
      ".text",
      h("span", tag("review", word), " ", h("b", amountText(amount, unit))),
      h("span", name),
      h("small", pack_number ? `Pack ${pack_number}: ${detail}` : sentence(detail)),
    ),
  );
}

function printLink(check, spec = "") {
  const href = url("check/discrepancy-list", { order_id: check.order_id });
  return h(`a.button${spec}`, { href, target: "_blank", "data-key": "print" }, "Print the list");
}

export async function finish(check) {
  const finished = await takeStep("check/finish", check.order_id);
  const detail = "It is complete and on record. Call up the next one.";
  announce({ tone: "idle", shape: "pass", word: "Finished", name: sentence(checkName(check)), detail });
  if (!finished.discrepancies.length) return;
  const text = "Every line is filled. The packs that were taken out are on its list of discrepancies.";
  openDialog("", `${sentence(checkName(check))} is finished`, h("p.muted", text), printLink(check, ".primary"));
}

/** What is sealed is the list that was shown. If that has changed meanwhile, the new one is shown instead. */
export async function closeShort(check) {
  const list = h(".rows", { "aria-label": listTitle(check) });
  let shown;
  async function showList() {
    shown = await get("check/discrepancies", { order_id: check.order_id });
    fill(list, shown.map(discrepancyRow));
  }
  const close = ({ reason }) =>
    takeStep("check/finish-short", check.order_id, { reason, discrepancies: shown }).catch(async (error) => {
      if (error.status === 409) await showList();
      throw error;
    });
  await showList();
  const closed = await ask({
    title: isDelivery(check) ? `Close ${checkName(check)} as it is` : `Close ${checkName(check)} short`,
    text: isDelivery(check)
      ? "It goes on record with these discrepancies, and you can then print their list."
      : "It goes on record as short. What is missing becomes an order of its own.",
    fields: [list, reasonField()],
    action: isDelivery(check) ? "Close the delivery" : "Close it short",
    run: close,
  });
  if (closed) show(null);
}

/** Of a check that was closed although it was not complete. It stays called up, so that its list can be printed. */
export const drawClosure = (check) =>
  check.closing_reason && [
    note("review", h("b", "Reason: "), check.closing_reason),
    section(listTitle(check), check.discrepancies.map(discrepancyRow)),
  ];

export const closedFoot = (check) => [
  check.discrepancies.length > 0 && printLink(check),
  check.owed_order_id && button("", "Its owing", () => callUp(check.owed_order_id), { "data-key": "owing" }),
  button(".primary", "Done", () => callUp(null), { "data-key": "done" }),
];

/** Somebody gave the number of a check that is over. They choose what follows it, since a scan never starts a repeat. */
export async function offerSequels(number) {
  const past = await get("check/sequels", { order_id: number });
  if (past.state !== "finished") return;
  const takeUp = async (orderId) => {
    await callUp(orderId);
    show(null);
    dialog.close();
  };
  const repeat = async () => takeUp((await call("POST", "orders/repeat", { query: { order_id: number } })).order_id);
  const offers = [
    past.open_owing_id &&
      button(".primary", `Call up its owing, ${past.open_owing_id}`, () => takeUp(past.open_owing_id)),
    past.repeats > 0 && button("", "Start the next repeat", repeat),
    isDelivery(past) && printLink(past),
    may("pharmacist") && h("a.button", { href: checkAddress(past.order_id) }, "Open its record, or return packs"),
  ].filter(Boolean);
  if (!offers.length) return;
  const title = `${sentence(checkName(past))} is ${closedWord(past).toLowerCase()}`;
  const dialog = openDialog("", title, h("p.muted", "No more packs can be checked into it."), h(".rows", offers));
}
