// The tone and the words for each state of a pack or a check. The tone gives its colour, its shape and its sound.

import { counted } from "./dom.js";

// Gravest first.
const PROBLEMS = {
  recalled: ["stop", "Recalled"],
  expired: ["stop", "Expired"],
  duplicate_serial: ["stop", "Seen before"],
  not_ordered: ["stop", "Not ordered"],
  wrong_lot: ["stop", "Wrong lot"],
  damaged: ["stop", "Damaged"],
  surplus: ["stop", "Too many"],
  code_conflict: ["review", "Review"],
  review: ["review", "Review"],
  unknown: ["unknown", "Unknown"],
  code_doubt: ["review", "Code in doubt"],
  needs_second_check: ["review", "Second check"],
  needs_count: ["review", "Count it"],
  lot_unread: ["review", "Lot needed"],
  maybe_repeated: ["review", "Same pack?"],
};
const DOUBTS = { differs: { tone: "stop", word: "Differs" }, unclear: { tone: "review", word: "Unclear" } };

/** `passes` must be true for a pack to be shown as good, and is null if there is no order that could take it. */
export function signal({ verdict, doubt, outdated, problems, origin, taken_out, recorded, basis, units_left }, passes) {
  if (recorded === false) return { tone: "stop", word: "Not recorded" };
  if (taken_out) return { tone: "idle", word: origin === "gap" ? "Recounted" : "Taken out" };
  if (origin === "gap" && !basis) return { tone: "review", word: "Recount" };
  const kind = Object.keys(PROBLEMS).find((each) => problems.includes(each) || (each === verdict && !basis));
  if (kind === "duplicate_serial" && units_left > 0) return { tone: "stop", word: `Only ${units_left} left` };
  if (["review", "code_conflict"].includes(kind) && doubt && !basis && !outdated) return DOUBTS[doubt];
  if (kind) return { tone: PROBLEMS[kind][0], word: PROBLEMS[kind][1] };
  if (passes === null) return { tone: "idle", word: "Identified" };
  if (!passes) return { tone: "stop", word: "Not counted" };
  return { tone: "pass", word: basis === "person" ? "Accepted" : "Confirmed" };
}

/** Of a recorded pack; `check` is null for one that belongs to no order. */
export function packSignal(pack, check) {
  if (pack.undone) return { tone: "idle", word: "Undone" };
  if (pack.returned) return { tone: "idle", word: "Returned" };
  const found = signal(pack, check ? pack.counted : null);
  // Nobody may take a pack that was booked in for one that was checked for a patient.
  return found.tone === "pass" && isDelivery(check) ? { ...found, word: "Received" } : found;
}

export const isCertainFault = (kind) => PROBLEMS[kind]?.[0] === "stop";

/** Such as "ml", if its contents are measured out and not counted. */
export const measureOf = (pack) => pack.level?.match(/ of \d+ (\w+)$/)?.[1];

/** What a case, a cut sheet or an opened pack holds, such as "7 counted, from a sheet of 15". False for a whole pack. */
export function partCount(pack) {
  const { units, level, is_case, packs, problems, doubts } = pack;
  if (!level || problems.includes("needs_count") || doubts.includes("count")) return false;
  if (is_case && packs) return `${counted(packs, "pack")} in this case`;
  const whole = Number(level.match(/ of (\d+)/)?.[1]);
  const amount = [units, measureOf(pack)].filter(Boolean).join(" ");
  return Boolean(units) && units !== whole && `${amount} counted, from a ${level}`;
}

/** `unit` is a line's: "unit", a measure such as "ml", or a level such as "carton of 30". */
export function amountText(amount, unit) {
  if (unit === "unit") return counted(amount, "unit");
  return /^(carton|sheet|bottle|pack|case|$)/.test(unit) ? `${amount} × ${unit || "pack"}` : `${amount} ${unit}`;
}

export const isDelivery = (check) => check?.direction === "in";
export const checkName = (check) => `${isDelivery(check) ? "delivery" : "order"} ${check.order_id}`;
export const closedWord = ({ status }) =>
  ({ complete: "Finished", short: "Closed short" })[status] ?? "Closed with faults";
export const sequelText = ({ sequel_of }) =>
  sequel_of && `${sequel_of.kind === "owing" ? "Owed from" : `Repeat ${sequel_of.number} of`} ${sequel_of.order_id}`;

/** What is wrong with a recorded pack, or else why it is right. */
export function packMessage(pack, check) {
  const messages = check?.problems.filter((each) => each.pack_number === pack.number).map((each) => each.message);
  return messages?.length ? messages.join("; ") : pack.basis === "person" ? "named by a person" : pack.reason;
}
