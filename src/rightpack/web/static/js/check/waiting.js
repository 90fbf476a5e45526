// What the panel lists while no order is called up.

import { counted, h } from "../dom.js";
import { icon } from "../icons.js";
import { isDelivery, packSignal, sequelText } from "../signals.js";
import { callUp, listMoreOrders } from "../station.js";
import { button, empty } from "../widgets.js";
import { intakeRows } from "./arrivals.js";
import { rest, section } from "./lists.js";
import { packRow } from "./order.js";

const RECENT_PACKS_KEPT = 100; // by the station

export function drawWaiting({ orders, hasMore, mayListMore }, recent, intake) {
  const isReferred = (pack) => packSignal(pack, null).tone !== "idle";
  return [
    section(
      "Referred",
      recent.filter(isReferred).map((pack, place) => packRow(pack, null, place === 0)),
    ),
    intakeRows(intake),
    section("Open orders", orders.filter((each) => !isDelivery(each)).map(orderRow)),
    section("Deliveries", orders.filter(isDelivery).map(orderRow)),
    orders.length === 0 &&
      empty("list", "No order is waiting", "Type one, or import a list, a FHIR request or an HL7 message."),
    hasMore &&
      rest(
        `These are the ${orders.length} that changed last. Type or scan the number of any other.`,
        "Show more orders",
        mayListMore && listMoreOrders,
      ),
    section(
      "Identified",
      recent
        .filter((pack) => !isReferred(pack))
        .reverse()
        .map((pack) => packRow(pack, null)),
    ),
    recent.length >= RECENT_PACKS_KEPT &&
      rest(`Only the latest ${RECENT_PACKS_KEPT} packs are listed. The history has them all.`),
  ];
}

function orderRow(order) {
  const begun = order.packs ? `${counted(order.packs, "pack")} so far` : "not begun";
  const about = [sequelText(order), counted(order.lines, "line"), begun].filter(Boolean).join(" · ");
  const content = [
    isDelivery(order) && icon("lorry"),
    h(".text", h("b", order.order_id), h("small", about)),
    icon("next"),
  ];
  return button(".row", content, () => callUp(order.order_id), { "data-key": `order ${order.order_id}` });
}
