// The checks that held a recalled lot.

import { counted, h } from "../dom.js";
import { foldingTable, pagedList } from "../history/pages.js";
import { checkLink, stationTime } from "../history/parts.js";
import { tag } from "../widgets.js";

const WHERE = {
  out: { finished: ["stop", "Order, finished"], unfinished: ["idle", "Order, not finished"] },
  in: { finished: ["review", "Delivery, received"], unfinished: ["idle", "Delivery, not finished"] },
};

export const lotText = (lot) => (lot === "*" ? "every lot" : `lot ${lot}`);

export function drawTrace(checks) {
  if (!checks.length) return h("p.muted", "No check holds such a lot, or a pack of the product whose lot is unknown.");
  const cells = (check) => [
    checkLink(check.order_id),
    `${check.product_id}, ${lotText(check.lot)}`,
    [
      check.packs > 0 && h("div", `${counted(check.packs, "pack")} of this lot`),
      check.packs_in_doubt > 0 && h("div", `${counted(check.packs_in_doubt, "pack")} that may be of it`),
      check.packs_returned > 0 && h("div", `${counted(check.packs_returned, "pack")} since returned`),
    ],
    tag(...WHERE[check.direction][check.finished ? "finished" : "unfinished"]),
    stationTime(check.last_step_at),
  ];
  return [
    h("p", `${counted(checks.length, "check")} held, or may have held, such a pack.`),
    pagedList(checks, (some) => foldingTable(["Number", "Recall", "Packs", "Where", "Last step"], some.map(cells))),
  ];
}
