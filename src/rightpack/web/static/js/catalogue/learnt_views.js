// @ts-check
// The further views that a reference learns from recorded packs.

import { call, url } from "../api.js";
import { fill, h, moment } from "../dom.js";
import { may } from "../session.js";
import { button, toast } from "../widgets.js";

/** @typedef {{ id: number, photo_sha256: string, learnt_at: string, vouched_by: string | null }} LearntView */
/** @typedef {{ product_id: string, learnt_views: LearntView[] }} Reference */
/**
 * @typedef {object} Pack
 * @property {number} number
 * @property {boolean} has_slight_doubt
 * @property {string | null} basis
 * @property {string | null} photo_sha256
 * @property {string | null} damage
 * @property {boolean} taken_out
 * @property {unknown[]} outline
 */

/**
 * A button, if this pack had a slight doubt and a person has said what it is.
 * @param {string} spec
 * @param {Pack | undefined} pack
 * @param {string | undefined} orderId
 */
export function learningOffer(spec, pack, orderId) {
  if (!may("pharmacist") || !orderId || !pack?.has_slight_doubt || pack.basis !== "person") return null;
  if (!pack.photo_sha256 || !pack.outline.length || pack.taken_out || pack.damage) return null;
  const place = h("span.offer");
  const learn = async () => {
    const lesson = await call("POST", `packs/${pack.number}/learn`, { query: { order_id: orderId } });
    toast(lesson.message, lesson.still_referred ? "review" : "pass");
    fill(place);
  };
  fill(place, button(spec, "Learn this view", learn));
  return place;
}

/**
 * Their photos may show a patient's label, so only those who may see the record get a link.
 * @param {Reference} reference
 * @param {(spec: string, label: string, work: () => Promise<unknown>) => Node} action
 */
export function learntViews(reference, action) {
  const query = { product_id: reference.product_id };
  return reference.learnt_views.map((view) =>
    h(
      "p.muted.remark",
      `View ${view.id}, learnt ${view.vouched_by ? `on the word of ${view.vouched_by}` : "from a confirmed pack"}, `,
      moment(view.learnt_at),
      may("pharmacist") && [
        " ",
        h("a", { href: url(`photos/${view.photo_sha256}`), target: "_blank" }, "Photo"),
        " ",
        action(".quiet", "Remove view", () => call("DELETE", `product/views/${view.id}`, { query })),
      ],
    ),
  );
}
