// The panel beside the live view: the order as it fills or, without one, what waits.

import { h, redraw } from "../dom.js";
import { session } from "../session.js";
import { isDelivery } from "../signals.js";
import { attend, station } from "../station.js";
import { button } from "../widgets.js";
import { importButton } from "./importing.js";
import { latest } from "./latest.js";
import { drawCheck, drawFoot, drawHead, progress } from "./order.js";
import { scannerButton } from "./scanner.js";
import { typeOrderButton } from "./typed_order.js";
import { drawWaiting } from "./waiting.js";

export function orderPanel() {
  const [head, body, foot] = [h("header"), h(".scroll"), h("footer")];
  let shown;
  function draw() {
    const { state, check, recent, openOrders, intake, outage } = station;
    if (!state) return;
    element.inert = Boolean(outage);
    element.classList.toggle("delivery", isDelivery(check));
    const stage = JSON.stringify([check?.order_id, check?.state]);
    redraw(head, [stage, check && progress(check), state.attendant], () => [
      check && drawHead(check),
      drawAttendant(state),
    ]);
    redraw(body, check ?? [recent, openOrders, intake], () =>
      check ? drawCheck(check) : drawWaiting(openOrders, recent, intake),
    );
    redraw(foot, [stage, check?.status, check?.may_close_short, check?.last_step === null, latest.unjudged > 0], () =>
      check ? drawFoot(check) : [typeOrderButton(), importButton(), scannerButton()],
    );
    if (stage !== shown) body.scrollTop = 0;
    shown = stage;
  }
  const element = h(".panel", head, body, foot);
  return { element, draw };
}

function drawAttendant({ attendant }) {
  if (attendant === session.person?.name) return null;
  return h(
    ".attendant",
    h("small", `The camera records under ${attendant ?? "nobody's name"}.`),
    button(".quiet", "Take over", attend),
  );
}
