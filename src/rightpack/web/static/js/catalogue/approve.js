// Deciding on the photos whose print could not settle that they are of their product.

import { call, get, url } from "../api.js";
import { reasonField } from "../check/steps.js";
import { ask, openDialog } from "../dialog.js";
import { fill, h, pause } from "../dom.js";
import { DOUBLE_TAP_MS } from "../patience.js";
import { button, complain, empty, note } from "../widgets.js";
import { awaitsApproval, productLink, thumbnailSource } from "./parts.js";

const BY_EYE = "the photo was compared with the name by eye";
const A_SLIP = "taken back in the approval queue";
const FACTS = { name: "Name", strength: "Strength", count: "Pack count" };

const decide = (reference, decision, json) =>
  call("POST", `references/${reference.id}/${decision}`, { json: { ...json, revision: reference.revision } });
const withdraw = (reference, reason) => call("POST", `references/${reference.id}/unapprove`, { json: { reason } });
const bringBack = (reference) =>
  call("POST", "product/restore", {
    query: { product_id: reference.product_id, reference_id: reference.id },
    json: { reason: A_SLIP },
  });

/** A tick box for each fact. `ticked` gives those that the person says the face shows. */
function factBoxes(facts, presumed = []) {
  const boxes = facts.map((fact) => h("input", { type: "checkbox", value: fact, checked: presumed.includes(fact) }));
  const labels = boxes.map((box) => h("label.choice", box, FACTS[box.value]));
  return {
    element: facts.length > 0 && h("div", h("b", "Tick what you can read on this face"), h(".actions", labels)),
    ticked: () => boxes.filter((box) => box.checked).map((box) => box.value),
  };
}

/**
 * Asks about the facts that were not read. An only face that has the strength is presumed to be the front. `answer`
 * gives nothing while that stands untouched, so that a front which is enrolled later still shows this face up.
 */
function faceQuestion(reference, product) {
  const others = product.references.filter((each) => each.active && each.photo_sha256 && each.id !== reference.id);
  const hasStrength = !reference.lacks.includes("strength") || Boolean(reference.contradicting_text);
  const isFront = hasStrength && others.every((each) => each.id === reference.replaces_id);
  const mayHaveCount = reference.lacks.length > 0 && reference.kind !== "blister" && !reference.pack_counts.length;
  const facts = Object.keys(FACTS).filter(
    (fact) => reference.lacks.includes(fact) || (fact === "count" && mayHaveCount),
  );
  const presumed = isFront ? facts.filter((fact) => fact !== "count") : [];
  const { element, ticked } = factBoxes(facts, presumed);
  return { element, answer: () => (isFront && String(ticked()) === String(presumed) ? undefined : ticked()) };
}

/** For a photo in use on which the name, strength or count was not found. */
export function sayWhatItShows(reference) {
  const facts = Object.keys(FACTS).filter((fact) => reference.lacks.includes(fact));
  const { element, ticked } = factBoxes(facts);
  const rest = ["name", "strength"].filter((fact) => !facts.includes(fact));
  return ask({
    title: "What does this face show?",
    text: "A face confirms a pack by itself only if it shows all of these. Other strengths and sizes may share the rest.",
    fields: [h(".candidate", h("img", { src: thumbnailSource(reference), alt: "The enrolled photo" })), element],
    action: "Save",
    run: () => decide(reference, "approve", { reason: BY_EYE, shows: [...rest, ...ticked()] }),
  });
}

export function withdrawApproval(reference) {
  return ask({
    title: "Withdraw the approval?",
    text: "The photo then waits for approval again. A photo that it replaced comes back.",
    fields: reasonField(),
    action: "Withdraw",
    run: ({ reason }) => withdraw(reference, reason),
  });
}

/** Shows both texts, and asks for a reason. Gives true if it was overruled. */
function overrule(reference, shows) {
  const texts = h(
    "dl",
    [h("dt", "The name"), h("dd", reference.product_name)],
    reference.count_disputed && [h("dt", "Units per pack"), h("dd", String(reference.units_per_pack))],
    [h("dt", "The photo"), h("dd", reference.contradicting_text)],
  );
  return ask({
    title: "The photo contradicts the catalogue",
    text: "If you overrule this, packs like the photo are confirmed under this name and count. It goes on record.",
    fields: [texts, reasonField()],
    action: "They are one product",
    danger: true,
    run: ({ reason }) =>
      decide(reference, "approve", { reason, shows, overrule: reference.contradicting_text }).then(() => true),
  });
}

/** One photo at a time. The keys are arrows, which no barcode scanner types. Resolves when its dialog is closed. */
export async function approvalQueue(references) {
  const queue = references ?? (await get("approvals"));
  const body = h(".scroll.stack");
  const dialog = openDialog(".wide", "Is the photo of this product?", body);
  const outcomes = []; // "approved", "rejected" or "skipped", for each photo that was passed
  let keys = {};

  function next(outcome) {
    outcomes.push(outcome);
    return draw();
  }

  async function undo() {
    const reference = queue[outcomes.length - 1];
    if (outcomes.at(-1) === "approved") await withdraw(reference, A_SLIP);
    if (outcomes.at(-1) === "rejected") await bringBack(reference);
    outcomes.pop();
    await draw();
  }

  /** Only one decision is under way at a time, whichever buttons are pressed. */
  function choice(spec, label, work, attributes) {
    const once = async () => {
      if (body.ariaBusy) return;
      body.ariaBusy = "true";
      await work().finally(() => (body.ariaBusy = null));
    };
    return button(spec, label, once, attributes);
  }

  const undoButton = () =>
    outcomes.length > 0 && choice(".quiet", outcomes.at(-1) === "skipped" ? "Back" : "Undo", undo);

  function drawEnd() {
    const times = (outcome) => outcomes.filter((each) => each === outcome).length;
    const rejected = times("rejected") ? `, ${times("rejected")} rejected` : "";
    const left = times("skipped") ? "The others still confirm nothing, and need attention." : "";
    const done = button(".primary", "Done", () => dialog.close());
    fill(body, empty("tick", `${times("approved")} of ${queue.length} approved${rejected}`, left, undoButton(), done));
  }

  /** A decision on one face can change what the next one lacks, so each is fetched when its turn comes. */
  async function draw() {
    const place = outcomes.length;
    keys = {};
    if (!queue[place]) return drawEnd();
    fill(body);
    const product = await get("product", { product_id: queue[place].product_id });
    const reference = product.references.find((each) => each.id === queue[place].id);
    if (!awaitsApproval(reference)) {
      queue.splice(place, 1); // someone else has decided
      return draw();
    }
    const contradicts = reference.standing === "contradicts";
    const question = faceQuestion(reference, product);
    const approveIt = async () => {
      if (!contradicts) await decide(reference, "approve", { reason: BY_EYE, shows: question.answer() });
      else if (!(await overrule(reference, question.answer()))) return;
      await next("approved");
    };
    const rejectIt = () => decide(reference, "reject", { reason: BY_EYE }).then(() => next("rejected"));
    const skip = choice(".large", ["Not now", h("kbd", "↓")], () => next("skipped"));
    const reject = choice(".large", "Reject", rejectIt, { disabled: true });
    const approve = contradicts
      ? choice(".large", "Overrule…", approveIt, { disabled: true })
      : choice(".primary.large", ["It is this product", h("kbd", "→")], approveIt, { disabled: true });
    keys = { ArrowDown: skip, ...(contradicts ? {} : { ArrowRight: approve }) };
    // Nobody decides on a photo that is not on screen, or that came there in the middle of a double tap.
    const onload = async () => {
      if (place > 0) await pause(DOUBLE_TAP_MS);
      approve.disabled = reject.disabled = false;
    };
    const onerror = () => complain(new Error("the photo could not be loaded"));
    const photo = h("img", { src: thumbnailSource(reference), alt: "The enrolled photo", onload, onerror });
    if (queue[place + 1]) h("img", { src: thumbnailSource(queue[place + 1]) });
    const about = h(
      ".stack",
      h("small", { role: "status" }, `${place + 1} of ${queue.length}`),
      h("h3.claim", reference.product_name),
      h("p.muted", reference.product_id, reference.printed_name && ` · printed as ${reference.printed_name}`),
      note(contradicts ? "stop" : "review", h("b", contradicts ? "Contradicts: " : "Not settled: "), reference.problem),
      h("small", "Check the name, the strength, the form and the pack size."),
      h(
        ".actions",
        h("a", { href: url(`references/${reference.id}/photo`), target: "_blank" }, "The whole photo"),
        h("a", { href: productLink(reference.product_id) }, "Correct the product"),
      ),
    );
    const shown = h(".stack", h(".candidate", photo), question.element);
    fill(body, h(".split", shown, about), h(".actions.end.sticky", undoButton(), reject, skip, approve));
    dialog.querySelector("h2").focus();
  }

  dialog.addEventListener("keydown", (event) => {
    if (!keys[event.key] || event.altKey) return;
    event.preventDefault();
    if (!event.repeat) keys[event.key].click();
  });
  draw().catch(complain);
  return new Promise((resolve) => dialog.addEventListener("close", () => resolve()));
}
