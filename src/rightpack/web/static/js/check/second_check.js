// A second person's check of the controlled drugs.

import { get, step } from "../api.js";
import { ask, openDialog } from "../dialog.js";
import { h, sentence } from "../dom.js";
import { icon } from "../icons.js";
import { session } from "../session.js";
import { amountText, checkName, partCount } from "../signals.js";
import { refresh } from "../station.js";
import { button, note, tag, toast } from "../widgets.js";
import { show } from "./latest.js";
import { packThumbnail, signatureFields, stepQuery } from "./steps.js";

const TITLE = "Second check";

export function secondCheckRow(check, isFirst) {
  const content = [
    h(
      ".text",
      h("span", tag("review", "Second person")),
      h("span.what", "Controlled drug: somebody else must check it, once all packs are in"),
    ),
    isFirst ? h("kbd", "F2") : icon("next"),
  ];
  const attributes = { "data-key": "second", "aria-keyshortcuts": isFirst && "F2" };
  return button(".row.pack.review", content, () => askSecondCheck(check.order_id), attributes);
}

export async function askSecondCheck(orderId) {
  if (!session.accounts) {
    const text = "This station has no accounts, so it cannot tell two people apart. Add them under Accounts.";
    return void openDialog("", TITLE, note("review", text));
  }
  const check = await get("check", { order_id: orderId });
  const isUnready = check.problems.some((each) => each.kind !== "needs_second_check" || each.pack_number);
  const signed = await ask({
    title: `${TITLE} of ${checkName(check)}`,
    text: "Compare the packs in the tote with this list. Sign only if you did not handle them.",
    fields: [
      h(".rows", { "aria-label": "What you sign" }, drawControlled(check)),
      isUnready && note("review", "It is not complete. Any further step needs a new second check."),
      signatureFields("Your name"),
    ],
    action: "Sign",
    run: async (approver) => {
      await step("check/second-check", { query: { ...stepQuery(orderId), seen: check.revision }, approver });
      return approver.name;
    },
  });
  if (!signed) return;
  await refresh();
  show(null);
  toast(`The second check is on record under ${signed}`);
}

/** Every pack that the signature covers, also one that fills no line. */
function drawControlled(check) {
  const waiting = new Set(
    check.problems
      .filter((each) => each.kind === "needs_second_check" && !each.pack_number)
      .map((each) => each.product_id),
  );
  const lines = check.lines.filter((line) => line.product_ids.some((id) => waiting.has(id)));
  const lineText = (line) => `${line.name}: ${line.confirmed} of ${amountText(line.ordered, line.unit)}`;
  const packEntry = (pack) => {
    const facts = [
      partCount(pack) || pack.level,
      `lot ${pack.lot ?? "not read"}`,
      `expiry ${pack.expiry ?? "not read"}`,
      pack.serial && `serial ${pack.serial}`,
      ...pack.problems.map((kind) => kind.replaceAll("_", " ")),
    ];
    const about = sentence(facts.filter(Boolean).join(", "));
    return h(".signed", packThumbnail(pack, check), h(".text", h("b", `Pack ${pack.number}: ${pack.name}`), about));
  };
  return [
    lines.map((line) => h("p", h("b", lineText(line)))),
    check.packs.filter((pack) => waiting.has(pack.product_id) && !pack.taken_out).map(packEntry),
  ];
}
