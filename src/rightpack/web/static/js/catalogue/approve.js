// Approving the photos whose print could not settle that they are of their product.

import { call, get, url } from "../api.js";
import { reasonField } from "../check/steps.js";
import { ask, openDialog } from "../dialog.js";
import { fill, h } from "../dom.js";
import { button, complain, empty, note } from "../widgets.js";
import { productLink, thumbnailSource } from "./parts.js";

const BY_EYE = "the photo was compared with the name by eye";

const send = (reference, json) =>
  call("POST", `references/${reference.id}/approve`, { json: { ...json, revision: reference.revision } });

/** Shows both texts, and asks for a reason. Gives true if it was overruled. */
export function overrule(reference) {
  const texts = h(
    "dl",
    [h("dt", "The name"), h("dd", reference.product_name)],
    [h("dt", "The photo"), h("dd", reference.contradicting_text)],
  );
  return ask({
    title: "The photo contradicts the name",
    text: "If you overrule this, packs like the photo are confirmed under this name. It goes on record.",
    fields: [texts, reasonField()],
    action: "They are one product",
    danger: true,
    run: ({ reason }) => send(reference, { reason, overrule: reference.contradicting_text }).then(() => true),
  });
}

/** One photo at a time. The keys are arrows, which no barcode scanner types. Resolves when its dialog is closed. */
export async function approvalQueue(references) {
  const queue = references ?? (await get("approvals"));
  const body = h(".scroll.stack");
  const dialog = openDialog(".wide", "Is the photo of this product?", body);
  let [place, approved, keys] = [0, 0, {}];

  function next(wasApproved) {
    [place, approved] = [place + 1, approved + Number(wasApproved)];
    draw();
  }

  function draw() {
    const reference = queue[place];
    keys = {};
    if (!reference) {
      const left = approved < queue.length ? "The others still confirm nothing, and need attention." : "";
      const done = button(".primary", "Done", () => dialog.close());
      return fill(body, empty("tick", `${approved} of ${queue.length} approved`, left, done));
    }
    const contradicts = reference.standing === "contradicts";
    const skip = button(".large", ["Not now", h("kbd", "↓")], () => next(false));
    const approve = contradicts
      ? button(".large", "Overrule…", async () => (await overrule(reference)) && next(true), { disabled: true })
      : button(
          ".primary.large",
          ["It is this product", h("kbd", "→")],
          () => send(reference, { reason: BY_EYE }).then(() => queue[place] === reference && next(true)),
          { disabled: true },
        );
    keys = { ArrowDown: skip, ...(contradicts ? {} : { ArrowRight: approve }) };
    const photo = h("img", {
      src: thumbnailSource(reference),
      alt: "The enrolled photo",
      onload: () => (approve.disabled = false), // nobody vouches for a photo that is not on screen
      onerror: () => complain(new Error("the photo could not be loaded")),
    });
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
    fill(body, h(".split", h(".candidate", photo), about), h(".actions.end", skip, approve));
    dialog.querySelector("h2").focus();
  }

  dialog.addEventListener("keydown", (event) => {
    if (!keys[event.key] || event.altKey) return;
    event.preventDefault();
    if (!event.repeat) keys[event.key].click();
  });
  draw();
  return new Promise((resolve) => dialog.addEventListener("close", () => resolve()));
}
