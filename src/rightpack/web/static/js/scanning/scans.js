// Where a scan goes. The window in front takes it, or it is refused aloud. Only these can take one:
//
// - a listener for "scan" on that window, which gets the text as `detail` and calls preventDefault;
// - a search field or a field with `data-code`, if it has the focus;
// - the window's field with `data-typing`, whose form is then submitted. It also gets what is typed outside any field.

import { frontWindow } from "../dialog.js";
import { session } from "../session.js";
import { play } from "../sound.js";
import { toast } from "../widgets.js";
import { listenForScans, setValue } from "./keys.js";

/** Tells of each "scan" before it is handed on, and of each that is "refused", with the cause as `detail`. */
export const scans = new EventTarget();

const waitingField = () => frontWindow().querySelector("[data-typing]");
const isPassive = (field) => field.matches("[type=search], [role=search] [type=text], [data-code]");

export function refuseScan(cause) {
  play("fault");
  toast(`Not checked: ${cause}`, "stop");
  scans.dispatchEvent(new CustomEvent("refused", { detail: cause }));
}

function onScan(text) {
  scans.dispatchEvent(new Event("scan"));
  if (!frontWindow().dispatchEvent(new CustomEvent("scan", { detail: text, cancelable: true }))) return;
  const field = isPassive(document.activeElement) ? document.activeElement : waitingField();
  if (!field) return refuseScan(`${wayToScan()}, then scan it again`);
  const listSoFar = /\|\s*$/.test(field.value) ? field.value : "";
  setValue(field, listSoFar + text);
  if (!field.matches("[data-code]")) field.form?.requestSubmit();
}

function wayToScan() {
  if (frontWindow().matches("dialog")) return "answer or close this window";
  return session.person ? "go to the Check screen" : "log in";
}

/** It may be only the first part of a code, so it is never checked. */
function onUnended(takeBack) {
  const field = document.activeElement;
  if (isPassive(field)) return;
  if (!field.matches("[data-typing]")) takeBack();
  refuseScan("the scan did not end with Enter. Set the scanner to send Enter after each code");
}

export const takeScans = () => listenForScans({ onScan, onUnended, waitingField });
