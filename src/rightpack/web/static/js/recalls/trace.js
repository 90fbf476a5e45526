// The checks that held a recalled lot.

import { counted, h } from "../dom.js";
import { foldingTable, pagedList } from "../history/pages.js";
import { checkLink, stationTime } from "../history/parts.js";
import { tag } from "../widgets.js";

export const lotText = (lot) => (lot === "*" ? "every lot" : `lot ${lot}`);

export function drawTrace(checks) {
  if (!checks.length) return h("p.muted", "No check holds such a lot, or a pack of the product whose lot is unknown.");
  const cells = (check) => [
    checkLink(check.order_id),
    `${check.product_id}, ${lotText(check.lot)}`,
    [
      check.packs > 0 && h("div", `${counted(check.packs, "pack")} of this lot`),
      check.packs_in_doubt > 0 && h("div", `${counted(check.packs_in_doubt, "pack")} that may be of it`),
    ],
    check.finished ? tag("stop", "Finished") : tag("idle", "Not finished"),
    stationTime(check.last_step_at),
  ];
  return [
    h("p", `${counted(checks.length, "check")} held, or may have held, such a pack.`),
    pagedList(checks, (some) => foldingTable(["Order", "Recall", "Packs", "State", "Last step"], some.map(cells))),
  ];
}
