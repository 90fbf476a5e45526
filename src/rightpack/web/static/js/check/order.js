// The panel beside the live view: the order as it fills or, without one, the orders that wait and the latest packs.

import { get } from "../api.js";
import { ask } from "../dialog.js";
import { clock, counted, h, redraw, sentence } from "../dom.js";
import { icon } from "../icons.js";
import { session } from "../session.js";
import { packMessage, packSignal, partCount } from "../signals.js";
import { attend, callUp, listMoreOfCheck, listMoreOrders, station } from "../station.js";
import { button, empty, note, tag, terms } from "../widgets.js";
import { importButton } from "./importing.js";
import { announce } from "./latest.js";
import { openPack } from "./pack.js";
import { scannerButton } from "./scanner.js";
import { chooseProduct, packThumbnail, reasonField, takeScan, takeStep } from "./steps.js";

const RECENT_PACKS_KEPT = 100; // by the station

export function orderPanel() {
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
    redraw(foot, [check?.order_id, check?.status, check?.state, check?.last_step === null], () =>
      check ? drawFoot(check) : [importButton(), scannerButton()],
    );
  }
  const element = h(".panel", head, body, foot);
  return { element, draw };
}

function progress(check) {
  if (check.lines.length < check.totals.lines) return counted(check.totals.lines, "line");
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

/** Says that a list is cut short, and lengthens it. */
const rest = (text, label, work) =>
  h(".rest", h("small", text), work && button(".quiet", label, work, { "data-key": label }));

function restOf(check, list) {
  const [shown, total] = [check[list].length, check.totals[list]];
  return (
    shown < total &&
    rest(`${shown} of ${total.toLocaleString()} ${list} are listed.`, `Show more ${list}`, listMoreOfCheck)
  );
}

function drawCheck(check) {
  const open = check.packs.filter((pack) => pack.problems.length);
  const settled = check.packs.filter((pack) => !pack.problems.length);
  return [
    check.stopped && note("stop", `This order is stopped: ${check.stopped}.`),
    section(
      "Needs you",
      open.map((pack, place) => packRow(pack, check, place === 0)),
    ),
    section("Ordered", check.lines.map(lineRow)),
    restOf(check, "lines"),
    section(
      "Latest packs",
      settled.reverse().map((pack) => packRow(pack, check)),
    ),
    restOf(check, "packs"),
  ];
}

function drawWaiting({ orders, hasMore, mayListMore }, recent) {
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
  const attributes = {
    "data-key": `pack ${pack.number}`,
    "aria-keyshortcuts": isFirst && "F2",
    onclick: () => openPack(pack, check, onChange),
  };
  return h(
    `button.row.pack.${tone}`,
    attributes,
    packThumbnail(pack, check),
    h(
      ".text",
      h("span", tag(tone, word), h("small", `Pack ${pack.number}`)),
      h("span.what", pack.name ?? sentence(packMessage(pack, check))),
      partCount(pack) && h("small", partCount(pack)),
    ),
    isFirst ? h("kbd", "F2") : icon("next"),
  );
}

async function undoLatestStep(check) {
  const step = await get("check/step", { order_id: check.order_id, number: check.last_step });
  const names = step.packs.map((pack) => `Pack ${pack.number}: ${pack.name ?? "not named"}`);
  const about = [
    [`Step ${step.number}`, sentence(step.summary)],
    ["Concerns", names.join("; ")],
    ["Taken by", `${step.by}, at ${clock(step.at)}`],
  ];
  const undone = await ask({
    title: "Undo the latest step",
    text: "The record keeps both the step and its undoing.",
    fields: [terms(about), reasonField()],
    action: "Undo",
    run: ({ reason }) =>
      takeStep("check/undo", check.order_id, { reason, step: step.number }, { about: [["Action", "Undo"], ...about] }),
  });
  const detail = `Step ${step.number}, by ${step.by}: ${step.summary}`;
  if (undone) announce({ tone: "idle", word: "Undone", name: names.length === 1 ? names[0] : null, detail });
}

async function addByHand(check) {
  const choice = await chooseProduct("Add a pack by hand");
  if (!choice) return;
  const about = [["Add by hand", choice.text]];
  await ask({
    title: choice.text,
    text: "It is recorded as checked by you, and not by the camera.",
    fields: reasonField(),
    action: "Add it",
    run: ({ reason }) => takeScan("scans/hand", check.order_id, { ...choice.json, reason }, { about }),
  });
}

async function finish(check) {
  await takeStep("check/finish", check.order_id);
  const detail = "It is complete and on record. Call up the next one.";
  announce({ tone: "idle", shape: "pass", word: "Finished", name: `Order ${check.order_id}`, detail });
}

function drawFoot(check) {
  // The foot is drawn again only when its buttons change, so each asks for the check as it stands when pressed.
  const action = (spec, label, work, attributes) => button(spec, label, () => work(station.check), attributes);
  const isOpen = check.state === "open";
  return [
    action("", [icon("undo"), "Undo"], undoLatestStep, { disabled: check.last_step === null, "data-key": "undo" }),
    action("", [icon("plus"), "By hand"], addByHand, { disabled: !isOpen, "data-key": "hand" }),
    action(".finish.large", ["Finish order", h("kbd", "F4")], finish, {
      disabled: !isOpen || check.status !== "complete",
      "aria-keyshortcuts": "F4",
      "data-key": "finish",
    }),
  ];
}
