// One past check.

import { get, url } from "../api.js";
import { lineRow, packRow } from "../check/order.js";
import { reasonField, takeStep } from "../check/steps.js";
import { ask } from "../dialog.js";
import { h, sentence } from "../dom.js";
import { callUp } from "../station.js";
import { backLink, button, load, note } from "../widgets.js";
import { foldingTable } from "./pages.js";
import { lastSearch, save, stateTag, stationTime } from "./parts.js";

export function pastCheckScreen(id) {
  const content = h(".stack");
  const query = { order_id: id };
  const show = () =>
    load(content, async () =>
      drawPastCheck(...(await Promise.all([get("check", query), get("check/history", query)])), show),
    );
  show();
  return h(".page", backLink(lastSearch(), "History"), content);
}

function drawPastCheck(check, { steps, is_prescription, time_zone, lost_photos }, show) {
  const packs = check.packs.map((pack) => [
    packRow(pack, check, false, show),
    lost_photos[pack.number] && h("small.remark", `The photo of pack ${pack.number} ${lost_photos[pack.number]}.`),
  ]);
  const stepCells = (step) => [
    step.number,
    stationTime(step.at),
    step.by,
    [sentence(step.summary), step.reason && h("small.detail", `Reason: ${step.reason}`)],
  ];
  return [
    h("header", h("h1", `Order ${check.order_id} `, stateTag(check)), drawActions(check, is_prescription, show)),
    check.stopped && note("stop", sentence(check.stopped)),
    check.later.map((event) => note("stop", `Since it was finished: ${event.message}.`)),
    h(
      ".split.even",
      h("section", h("h3.label", "Ordered"), h(".card.padded", check.lines.map(lineRow))),
      h(
        "section",
        h("h3.label", "Packs"),
        packs.length ? h(".rows", packs) : h("p.muted", "No pack has been checked yet."),
      ),
    ),
    steps.length > 0 &&
      h(
        "section",
        h("h3.label", "Steps"),
        foldingTable(["Step", "When", "Who", "What"], steps.map(stepCells)),
        h("small", `Times are the station's: ${time_zone}.`),
      ),
  ];
}

function drawActions(check, isPrescription, show) {
  const query = { order_id: check.order_id };
  const reopen = () =>
    ask({
      title: `Reopen order ${check.order_id}?`,
      fields: reasonField(),
      action: "Reopen",
      run: (json) => takeStep("check/undo", check.order_id, json),
    }).then(show);
  const saveDispense = async () => {
    const bundle = new Blob([JSON.stringify(await get("check/dispense", query))], { type: "application/fhir+json" });
    save(bundle, `dispense-${check.order_id}.json`);
  };
  return h(
    ".actions",
    check.state === "finished" && [
      button("", "Reopen…", reopen),
      isPrescription && button("", "FHIR dispense", saveDispense),
    ],
    check.state === "open" &&
      button("", "Check it here", () => callUp(check.order_id).then(() => (location.hash = "#check"))),
    h("a.button.primary", { href: url("check/report", query), target: "_blank" }, "Report to print"),
  );
}
