// The checks that held a recalled lot.

import { url } from "../api.js";
import { counted, h } from "../dom.js";
import { foldingTable, pagedList } from "../history/pages.js";
import { checkLink, stationTime } from "../history/parts.js";
import { tag } from "../widgets.js";

const WHERE = {
  out: {
    finished: ["stop", "Order, finished"],
    reopened: ["stop", "Order, finished, then reopened"],
    unfinished: ["idle", "Order, not finished"],
  },
  in: {
    finished: ["review", "Delivery, received"],
    reopened: ["review", "Delivery, received, then reopened"],
    unfinished: ["idle", "Delivery, not finished"],
  },
};

export const lotText = (lot) => (lot === "*" ? "every lot" : `lot ${lot}`);

export const traceButtons = (recall) =>
  h(
    ".actions",
    h("a.button", { href: url(`recalls/${recall.id}/trace/report`), target: "_blank" }, "Trace to print"),
    h("a.button", { href: url(`recalls/${recall.id}/trace/export`), download: true }, "Export as CSV"),
  );

export function drawTrace(checks) {
  if (!checks.length) return h("p.muted", "No check holds such a lot, or a pack of the product whose lot is unknown.");
  const cells = (check) => [
    checkLink(check.order_id),
    `${check.product_id}, ${lotText(check.lot)}`,
    [
      check.packs > 0 && h("div", `${counted(check.packs, "pack")} of this lot`),
      check.packs_in_doubt > 0 && h("div", `${counted(check.packs_in_doubt, "pack")} that may be of it`),
      check.packs_returned > 0 && h("div", `${counted(check.packs_returned, "pack")} since returned`),
      check.packs_taken_out > 0 && h("div", `${counted(check.packs_taken_out, "pack")} taken out`),
    ],
    tag(...WHERE[check.direction][check.reopened ? "reopened" : check.finished ? "finished" : "unfinished"]),
    stationTime(check.last_step_at),
  ];
  const numbers = new Set(checks.map((check) => check.order_id)); // one check may hold several recalled lots
  return [
    h("p", `${counted(numbers.size, "check")} held, or may have held, such a pack.`),
    pagedList(checks, (some) => foldingTable(["Number", "Recall", "Packs", "Where", "Last step"], some.map(cells))),
  ];
}
