// @ts-check
// A further photo of an unclear pack, which is weighed with its earlier ones.

import { step } from "../api.js";
import { packSignal } from "../signals.js";
import { play } from "../sound.js";
import { refresh } from "../station.js";
import { fileButton } from "../widgets.js";
import { partOf, show } from "./latest.js";
import { stepQuery } from "./steps.js";

/**
 * The button, or null if no further photo can settle the pack.
 * @param {{ number: number, may_see_again: boolean } | undefined} pack
 * @param {{ order_id: string, state: string } | null} check
 * @param {(answer: object) => void} [done]
 */
export function anotherPhotoButton(pack, check, done = () => {}) {
  if (!pack?.may_see_again || check?.state !== "open") return null;
  /** @param {File[]} files */
  const weigh = async ([file]) => {
    const scan = await step("scans/again", { query: { ...stepQuery(check.order_id), pack_number: pack.number }, file });
    await refresh();
    show({ parts: [partOf(scan)] });
    play(packSignal(scan.packs[0], scan.check).tone);
    done(scan);
  };
  return fileButton(".large", "Take another photo", { accept: "image/*,.heic", capture: "environment" }, weigh);
}
