import { fill, h, sentence } from "./dom.js";
import { icon } from "./icons.js";
import { note } from "./widgets.js";

/** The focus starts on the title, never on a button: a scanner's Enter must not decide anything. */
export function openDialog(spec, title, ...content) {
  const heading = h("h2", { tabindex: -1, autofocus: true }, title);
  const close = h("button.quiet.square", { "aria-label": "Close", onclick: () => dialog.close() }, icon("close"));
  const attributes = { "aria-label": heading.textContent, onclose: () => dialog.remove() };
  const dialog = h(`dialog${spec}`, attributes, h("header", heading, close), content);
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

export function closeDialogs() {
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
}

/** A form that gives its values to `run`, and keeps them on screen with the cause if that fails. */
export function form(fields, buttons, run) {
  const fault = h("div", { role: "alert" });
  const element = h("form.stack", fields, fault, h(".actions.end", buttons));
  element.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (element.ariaBusy) return;
    element.ariaBusy = "true";
    fill(fault);
    try {
      await run(Object.fromEntries(new FormData(element)));
    } catch (error) {
      fill(fault, note("stop", sentence(error.message)));
    }
    element.ariaBusy = null;
  });
  return element;
}

export const submit = (label, spec = ".primary") => h(`button${spec}`, { type: "submit" }, label);

/** Asks in a dialog. Gives what `run` gave, or undefined if the person gave up. */
export function ask({ title, text, fields = [], action, danger = false, run }) {
  return new Promise((resolve) => {
    let result;
    const buttons = [
      h("button", { onclick: () => dialog.close() }, "Cancel"),
      submit(action, danger ? ".danger" : ".primary"),
    ];
    const dialog = openDialog(
      "",
      title,
      text && h("p.muted", text),
      form(fields, buttons, async (values) => {
        result = await run(values);
        dialog.close();
      }),
    );
    dialog.addEventListener("close", () => resolve(result));
    dialog.querySelector("input")?.focus();
  });
}
