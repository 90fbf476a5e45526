// One past check.

import { call, get, url } from "../api.js";
import { lineRow, packRow } from "../check/order.js";
import { reasonField, takeStep } from "../check/steps.js";
import { ask } from "../dialog.js";
import { h, sentence } from "../dom.js";
import { callUp } from "../station.js";
import { backLink, button, load, note } from "../widgets.js";
import { foldingTable, pagedList } from "./pages.js";
import { checkAddress, checkLink, lastSearch, save, savePacks, sequelWords, stateTag, stationTime } from "./parts.js";

const checkName = (check) => `${check.direction === "in" ? "delivery" : "order"} ${check.order_id}`;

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

function drawPastCheck(check, { steps, packs: records, is_prescription, time_zone, lost_photos }, show) {
  const allPacks = [...check.packs, ...check.undone_packs.map((pack) => ({ ...pack, undone: true }))];
  allPacks.sort((first, second) => first.number - second.number);
  const recordOf = new Map(records.map((record) => [record.pack_number, record]));
  const packRows = (packs) =>
    h(
      ".rows",
      packs.map((pack) => [
        packRow(pack, check, false, show, packFacts(recordOf.get(pack.number))),
        lost_photos[pack.number] && h("small.remark", `The photo of pack ${pack.number} ${lost_photos[pack.number]}.`),
      ]),
    );
  const stepCells = (step) => [
    step.number,
    stationTime(step.at),
    step.by,
    [sentence(step.summary), step.reason && h("small.detail", `Reason: ${step.reason}`)],
  ];
  return [
    h(
      "header",
      h("h1", `${sentence(checkName(check))} `, stateTag(check.state, check.status)),
      drawActions(check, is_prescription, show),
    ),
    check.sequel_of && h("p", sequelWords(check.sequel_of), " ", checkLink(check.sequel_of.order_id), "."),
    check.closing_reason &&
      note(
        "review",
        h("div", `It was closed although it was not complete: ${check.closing_reason}`),
        check.owed_order_id && h("div", "What is owed is order ", checkLink(check.owed_order_id), "."),
      ),
    check.stopped && note("stop", sentence(check.stopped)),
    check.later.map((event) => note("stop", `Since it was finished: ${event.message}.`)),
    check.discrepancies.length > 0 &&
      h("section", h("h3.label", "What was amiss"), pagedList(check.discrepancies, discrepancyTable)),
    h(
      ".split.even",
      h("section", h("h3.label", "Ordered"), h(".card.padded", check.lines.map(lineRow))),
      h(
        "section",
        h("h3.label", "Packs"),
        allPacks.length ? pagedList(allPacks, packRows) : h("p.muted", "No pack has been checked yet."),
      ),
    ),
    steps.length > 0 &&
      h(
        "section",
        h("h3.label", "Steps"),
        pagedList(steps, (some) => foldingTable(["Step", "When", "Who", "What"], some.map(stepCells))),
        h("small", `Times are the station's: ${time_zone}.`),
      ),
  ];
}

function packFacts(record) {
  if (!record) return null; // it was scanned between the two requests
  const { lot, expiry, serial, checked_by, decided_by } = record;
  const others = decided_by.filter((name) => name !== checked_by);
  const batch = [`Lot ${lot ?? "not read"}`, expiry && `expiry ${expiry}`, serial && `serial ${serial}`];
  return [
    h("small", batch.filter(Boolean).join(", ")),
    h("small", `Checked by ${checked_by}`, others.length > 0 && `, then ${others.join(", ")}`),
  ];
}

function discrepancyTable(discrepancies) {
  const cells = (each) => [
    h("b", sentence(each.kind.replaceAll("_", " "))),
    each.name,
    `${each.amount} × ${each.unit || "pack"}`,
    sentence(each.detail),
  ];
  return foldingTable(["What", "Product", "Amount", "Details"], discrepancies.map(cells));
}

const returnable = (check) => check.packs.filter((pack) => !pack.taken_out && !pack.returned);

function returnPacks(check) {
  const boxes = new Map(returnable(check).map((pack) => [pack, h("input", { type: "checkbox" })]));
  const choice = ([pack, box]) => {
    const about = [pack.lot && `lot ${pack.lot}`, pack.serial && `serial ${pack.serial}`].filter(Boolean).join(", ");
    return h("label.choice", box, h(".text", h("b", `Pack ${pack.number}: ${pack.name}`), h("small", about)));
  };
  return ask({
    title: check.direction === "in" ? "Return packs to the supplier" : "Return packs to stock",
    fields: [h("div", [...boxes].map(choice)), reasonField()],
    action: "Return the ticked packs",
    run: ({ reason }) => {
      const pack_numbers = [...boxes].filter(([, box]) => box.checked).map(([pack]) => pack.number);
      if (!pack_numbers.length) throw new Error("tick the packs that go back");
      return takeStep("check/return", check.order_id, { reason, pack_numbers });
    },
  });
}

async function startRepeat(check) {
  const needsReason = check.repeats === null;
  const started = await ask({
    title: `Start a repeat of order ${check.order_id}?`,
    text: needsReason && "This order does not say that it may be repeated, so the repeat rests on your word.",
    fields: needsReason && reasonField(),
    action: "Start the repeat",
    run: (json) => call("POST", "orders/repeat", { query: { order_id: check.order_id }, json }),
  });
  if (started) location.hash = checkAddress(started.order_id);
}

function drawActions(check, isPrescription, show) {
  const query = { order_id: check.order_id };
  const reopen = () =>
    ask({
      title: `Reopen ${checkName(check)}?`,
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
      returnable(check).length > 0 && button("", "Return packs…", () => returnPacks(check).then(show)),
      isPrescription && check.repeats !== 0 && button("", "Repeat…", () => startRepeat(check)),
      isPrescription && button("", "FHIR dispense", saveDispense),
    ],
    check.state === "open" &&
      button("", "Check it here", () => callUp(check.order_id).then(() => (location.hash = "#check"))),
    (check.direction === "in" || check.discrepancies.length > 0) &&
      h("a.button", { href: url("check/discrepancy-list", query), target: "_blank" }, "List of what was amiss"),
    button("", "Packs as CSV", () => savePacks({ ...query, exact: true })),
    h("a.button.primary", { href: url("check/report", query), target: "_blank" }, "Report to print"),
  );
}
