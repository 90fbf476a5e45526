// The panel beside the live view: the order as it fills or, without one, the orders that wait and the latest packs.

import { call, url } from "../api.js";
import { ask } from "../dialog.js";
import { counted, h, redraw, sentence } from "../dom.js";
import { icon } from "../icons.js";
import { may, session } from "../session.js";
import { packMessage, packSignal } from "../signals.js";
import { attend, callUp, refresh, station } from "../station.js";
import { button, empty, fileButton, note, tag, thumbnail, toast } from "../widgets.js";
import { openPack } from "./pack.js";
import { scannerButton } from "./scanner.js";
import { chooseProduct, reasonField, takeStep } from "./steps.js";

const SETTLED_SHOWN = 30;

export function orderPanel(onFinished) {
  const [head, body, foot] = [h("header"), h(".scroll"), h("footer")];
  function draw() {
    const { state, check, recent, openOrders, outage } = station;
    if (!state) return;
    element.inert = Boolean(outage);
    redraw(head, [check?.order_id, check && progress(check), state.attendant], () => [
      check && drawHead(check),
      drawAttendant(state),
    ]);
    redraw(body, [check, recent, openOrders], () => (check ? drawCheck(check) : drawWaiting(openOrders, recent)));
    redraw(foot, [check?.order_id, check?.status, check?.state, check?.last_step], () =>
      check ? drawFoot(check, onFinished) : [importButton(), scannerButton()],
    );
  }
  const element = h(".panel", head, body, foot);
  return { element, draw };
}

function progress(check) {
  return `${check.lines.filter((line) => line.confirmed === line.ordered).length} of ${counted(check.lines.length, "line")} filled`;
}

function drawHead(check) {
  const away = button(".quiet", "Put aside", () => callUp(null), { "data-key": "aside" });
  return h(".order-head", h("div", h("h2", `Order ${check.order_id}`), h("small", progress(check))), away);
}

function drawAttendant({ attendant }) {
  if (attendant === session.person?.name) return null;
  return h(
    ".attendant",
    h("small", `The camera records under ${attendant ?? "nobody's name"}.`),
    button(".quiet", "Take over", attend),
  );
}

function drawCheck(check) {
  const open = check.packs.filter((pack) => pack.problems.length);
  const settled = check.packs
    .filter((pack) => !pack.problems.length)
    .slice(-SETTLED_SHOWN)
    .reverse();
  return [
    check.stopped && note("stop", `This order is stopped: ${check.stopped}.`),
    section(
      "Needs you",
      open.map((pack, place) => packRow(pack, check, place === 0)),
    ),
    section("Ordered", check.lines.map(lineRow)),
    section(
      "Latest packs",
      settled.map((pack) => packRow(pack, check)),
    ),
  ];
}

function drawWaiting(orders, recent) {
  const isReferred = (pack) => packSignal(pack, null).tone !== "idle";
  const orderRow = (order) => {
    const about = `${counted(order.lines, "line")} · ${order.packs ? `${counted(order.packs, "pack")} so far` : "not begun"}`;
    const content = [h(".text", h("b", order.order_id), h("small", about)), icon("next")];
    return button(".row", content, () => callUp(order.order_id), { "data-key": `order ${order.order_id}` });
  };
  return [
    section(
      "Referred",
      recent.filter(isReferred).map((pack, place) => packRow(pack, null, place === 0)),
    ),
    section("Open orders", orders.map(orderRow)) ||
      empty("list", "No order is waiting", "Import a pick list, a FHIR request or an HL7 message."),
    section(
      "Identified",
      recent
        .filter((pack) => !isReferred(pack))
        .slice(-SETTLED_SHOWN)
        .reverse()
        .map((pack) => packRow(pack, null)),
    ),
  ];
}

const section = (title, rows) =>
  rows.length > 0 && h("section", { "aria-label": title }, h("h3.label", title), h(".rows", rows));

export function lineRow(line) {
  const filled = line.confirmed === line.ordered;
  return h(
    `.line.${filled ? "filled" : ""}`,
    h("span.mark", filled && icon("tick")),
    h(".text", h("b", line.name), h("small", line.unit === "unit" ? "units" : line.unit)),
    h("span.count", h("b", line.confirmed), ` / ${line.ordered}`),
    h("progress", { value: line.confirmed, max: line.ordered, "aria-label": line.name }),
  );
}

export function packRow(pack, check, isFirst = false, onChange = undefined) {
  const { tone, word } = packSignal(pack, check);
  const source =
    pack.photo_sha256 &&
    url(`packs/${pack.number}/thumbnail`, { order_id: check?.order_id, photo: pack.photo_sha256.slice(0, 8) });
  const attributes = {
    "data-key": `pack ${pack.number}`,
    "aria-keyshortcuts": isFirst && "F2",
    onclick: () => openPack(pack, check, onChange),
  };
  return h(
    `button.row.pack.${tone}`,
    attributes,
    thumbnail(source, { scanner: "code", hand: "person", gap: "alert" }[pack.origin]),
    h(
      ".text",
      h("span", tag(tone, word), h("small", `Pack ${pack.number}`)),
      h("span.what", pack.name ?? sentence(packMessage(pack, check))),
    ),
    isFirst ? h("kbd", "F2") : icon("next"),
  );
}

function drawFoot(check, onFinished) {
  const id = check.order_id;
  const undo = () =>
    ask({
      title: "Undo the latest step",
      text: "The record keeps both the step and its undoing.",
      fields: reasonField(),
      action: "Undo",
      run: ({ reason }) => takeStep("check/undo", id, { reason, step: check.last_step }),
    });
  const byHand = async () => {
    const choice = await chooseProduct("Add a pack by hand");
    if (!choice) return;
    const run = ({ reason }) => takeStep("scans/hand", id, { ...choice.json, reason });
    await ask({
      title: choice.text,
      text: "It is recorded as checked by you, and not by the camera.",
      fields: reasonField(),
      action: "Add it",
      run,
    });
  };
  const finish = async () => {
    await takeStep("check/finish", id);
    onFinished({
      tone: "idle",
      shape: "pass",
      word: "Finished",
      name: `Order ${id}`,
      detail: "It is complete and on record. Call up the next one.",
    });
  };
  const ready = check.status === "complete" && check.state === "open";
  return [
    button("", [icon("undo"), "Undo"], undo, { disabled: check.last_step === null, "data-key": "undo" }),
    button("", [icon("plus"), "By hand"], byHand, { disabled: check.state !== "open", "data-key": "hand" }),
    button(".finish.large", ["Finish order", h("kbd", "F4")], finish, {
      disabled: !ready,
      "aria-keyshortcuts": "F4",
      "data-key": "finish",
    }),
  ];
}

const importButton = () => fileButton("", [icon("upload"), "Import orders"], { multiple: true }, importOrders);

export async function importOrders(files, latest = false) {
  const results = [];
  for (const file of files)
    results.push(...(await call("POST", "orders", { query: { name: file.name, latest }, file })));
  const refused = results.filter((each) => each.superseded || ["refused", "stopped", "amended"].includes(each.outcome));
  const mayInsist =
    may("pharmacist") && results.length === 1 && (results[0].superseded || results[0].disputed) && !latest;
  if (refused.length) {
    const causes = h(
      "ul.causes",
      refused.map((each) => h("li", h("b", each.order_id), ` is ${each.outcome}: ${each.cause}`)),
    );
    ask({
      title: `${results.length - refused.length} of ${counted(results.length, "order")} accepted`,
      fields: causes,
      action: mayInsist ? "Use this version" : "OK",
      danger: mayInsist,
      run: () => mayInsist && importOrders(files, true),
    });
  } else if (results.length === 1 && !station.state.order_id) {
    await callUp(results[0].order_id);
  } else {
    toast(`${counted(results.length, "order")} imported`);
  }
  await refresh();
}
