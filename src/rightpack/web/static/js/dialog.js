import { fill, h, sentence } from "./dom.js";
import { icon } from "./icons.js";
import { note } from "./widgets.js";

const SWEPT_AWAY = "swept away";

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

/** The dialog on top or, without one, the screen. */
export const frontWindow = () =>
  [...document.querySelectorAll("dialog[open]")].at(-1) ?? document.getElementById("screen");

export function closeDialogs() {
  for (const dialog of document.querySelectorAll("dialog")) dialog.close(SWEPT_AWAY);
}

/** Whether the page closed it, and not the person. */
export const wasSweptAway = (dialog) => dialog.returnValue === SWEPT_AWAY;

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
      fill(fault, note("stop", sentence(error.message))).scrollIntoView({ block: "nearest" });
    }
    element.ariaBusy = null;
  });
  return element;
}

export const submit = (label, spec = ".primary") => h(`button${spec}`, { type: "submit" }, label);

/**
 * Asks in a dialog. Gives what `run` gave, or undefined if the person gave up.
 * A scan is refused, unless there is an `onScan`. Whatever that gives, other than undefined, is then the answer.
 * @param {{ title: unknown, text?: unknown, fields?: unknown, action: string, danger?: boolean,
 *   run: (values: Record<string, string>) => unknown, onScan?: (text: string) => unknown }} question
 * @returns {Promise<any>}
 */
export function ask({ title, text, fields = [], action, danger = false, run, onScan }) {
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
    dialog.addEventListener("scan", async (event) => {
      if (!onScan) return;
      event.preventDefault();
      result = await onScan(event.detail);
      if (result !== undefined) dialog.close();
    });
    dialog.querySelector("input")?.focus({ preventScroll: true }); // what stands above it is to be read first
  });
}
