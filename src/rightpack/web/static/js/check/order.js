// An order or a delivery, as it fills.

import { get } from "../api.js";
import { ask } from "../dialog.js";
import { clock, counted, h, sentence } from "../dom.js";
import { icon } from "../icons.js";
import {
  checkName,
  closedWord,
  isCertainFault,
  isDelivery,
  packMessage,
  packSignal,
  partCount,
  sequelText,
} from "../signals.js";
import { callUp, listMoreOfCheck, station } from "../station.js";
import { button, note, tag, terms } from "../widgets.js";
import { closeShort, closedFoot, drawClosure, finish } from "./closing.js";
import { announce, latest } from "./latest.js";
import { rest, section } from "./lists.js";
import { openPack } from "./pack.js";
import { secondCheckRow } from "./second_check.js";
import { chooseProduct, packThumbnail, reasonField, takeScan, takeStep } from "./steps.js";

export function progress(check) {
  if (check.state === "finished") return closedWord(check);
  if (check.lines.length < check.totals.lines) return counted(check.totals.lines, "line");
  return `${check.lines.filter((line) => line.confirmed === line.ordered).length} of ${counted(check.lines.length, "line")} filled`;
}

export function drawHead(check) {
  const about = [isDelivery(check) && "Goods in", sequelText(check), progress(check)].filter(Boolean).join(" · ");
  return h(
    ".order-head",
    isDelivery(check) && icon("lorry"),
    h("div", h("h2", sentence(checkName(check))), h("small", about)),
    check.state !== "finished" && button(".quiet", "Put aside", () => callUp(null), { "data-key": "aside" }),
  );
}

function restOf(check, list) {
  const [shown, total] = [check[list].length, check.totals[list]];
  return (
    shown < total &&
    rest(`${shown} of ${total.toLocaleString()} ${list} are listed.`, `Show more ${list}`, listMoreOfCheck)
  );
}

export function drawCheck(check) {
  const isOver = check.state === "finished";
  // What is surely wrong with a delivery needs no answer: it goes on the list for the supplier.
  const isListed = (pack) => isDelivery(check) && pack.problems.length > 0 && pack.problems.every(isCertainFault);
  const asking = check.packs.filter((pack) => !isOver && pack.problems.length && !isListed(pack));
  const listed = check.packs.filter((pack) => !isOver && isListed(pack));
  const settled = check.packs.filter((pack) => isOver || !pack.problems.length);
  return [
    check.stopped && note("stop", `This ${isDelivery(check) ? "delivery" : "order"} is stopped: ${check.stopped}.`),
    check.later.map((event) => note("stop", `Since it was closed: ${event.message}.`)),
    drawClosure(check),
    section("Needs you", [
      ...asking.map((pack, place) => packRow(pack, check, place === 0)),
      check.needs_second_person && secondCheckRow(check, asking.length === 0),
    ]),
    section(isDelivery(check) ? "On the note" : "Ordered", check.lines.map(lineRow)),
    restOf(check, "lines"),
    check.state === "open" &&
      check.lines.some((line) => line.fault) &&
      rest("Has the catalogue been mended?", "Look it up again", () => callUp(check.order_id)),
    section(
      "For the list of discrepancies",
      listed.reverse().map((pack) => packRow(pack, check)),
    ),
    section(
      "Latest packs",
      settled.reverse().map((pack) => packRow(pack, check)),
    ),
    restOf(check, "packs"),
  ];
}

export function lineRow(line) {
  const filled = line.confirmed === line.ordered;
  const about = [
    h("span", line.unit === "unit" ? "units" : line.unit),
    line.lot && tag("idle", `Only lot ${line.lot}`),
    line.controlled && tag("idle", "Controlled"),
  ];
  return h(
    `.line.${filled ? "filled" : ""}`,
    h("span.mark", filled && icon("tick")),
    h(".text", h("b", line.name), h("small.about", about)),
    h("span.count", h("b", line.confirmed), ` / ${line.ordered}`),
    line.fault
      ? note("review", h("b", "Cannot be filled: "), line.fault)
      : h("progress", { value: line.confirmed, max: line.ordered, "aria-label": line.name }),
  );
}

export function packRow(pack, check, isFirst = false, onChange = undefined, facts = null) {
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
      facts,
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

/** A small screen has room only for the `brief` label. */
const label = (whole, brief) => [h("span.whole", whole), h("span.brief", brief)];

export function drawFoot(check) {
  if (check.state === "finished") return closedFoot(check);
  // The foot is drawn again only when its buttons change, so each asks for the check as it stands when pressed.
  const action = (spec, text, work, attributes) => button(spec, text, () => work(station.check), attributes);
  const isOpen = check.state === "open";
  const [closing, brief] = isDelivery(check) ? ["Close as it is…", "Close…"] : ["Close short…", "Short…"];
  const finishing = isDelivery(check) ? "Finish delivery" : "Finish order";
  return [
    action("", [icon("undo"), "Undo"], undoLatestStep, { disabled: check.last_step === null, "data-key": "undo" }),
    action("", [icon("plus"), "By hand"], addByHand, { disabled: !isOpen, "data-key": "hand" }),
    action(".short", label(closing, brief), closeShort, {
      disabled: !check.may_close_short || latest.unjudged > 0,
      "aria-label": closing,
      "data-key": "short",
    }),
    action(".finish.large", [label(finishing, "Finish"), h("kbd", "F4")], finish, {
      disabled: !isOpen || check.status !== "complete" || latest.unjudged > 0,
      "aria-label": finishing,
      "aria-keyshortcuts": "F4",
      "data-key": "finish",
    }),
  ];
}
