// The tone and the word for each state of a pack. The tone gives its colour, its shape and its sound.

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

/** `passes` must be true for a pack to be shown as good, and is null if there is no order that could take it. */
export function signal({ verdict, problems, origin, taken_out, recorded, basis }, passes) {
  if (recorded === false) return { tone: "stop", word: "Not recorded" };
  if (taken_out) return { tone: "idle", word: origin === "gap" ? "Recounted" : "Taken out" };
  if (origin === "gap" && !basis) return { tone: "review", word: "Recount" };
  const kind = Object.keys(PROBLEMS).find((each) => problems.includes(each) || (each === verdict && !basis));
  if (kind) return { tone: PROBLEMS[kind][0], word: PROBLEMS[kind][1] };
  if (passes === null) return { tone: "idle", word: "Identified" };
  if (!passes) return { tone: "stop", word: "Not counted" };
  return { tone: "pass", word: basis === "person" ? "Accepted" : "Confirmed" };
}

/** Of a recorded pack; `check` is null for one that belongs to no order. */
export const packSignal = (pack, check) => signal(pack, check ? pack.counted : null);

/** What a cut sheet or an opened pack holds, such as "7 counted, from a sheet of 15". False for a whole pack. */
export function partCount({ units, level, is_case, problems }) {
  if (!units || !level || is_case || problems.includes("needs_count")) return false;
  const whole = Number(level.match(/ of (\d+)/)?.[1]);
  return units !== whole && `${units} counted, from a ${level}`;
}

/** What is wrong with a recorded pack, or else why it is right. */
export function packMessage(pack, check) {
  const messages = check?.problems.filter((each) => each.pack_number === pack.number).map((each) => each.message);
  return messages?.length ? messages.join("; ") : pack.basis === "person" ? "named by a person" : pack.reason;
}
