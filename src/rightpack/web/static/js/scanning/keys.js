// Tells a barcode scanner from a person. Both type, but a scanner is far faster, and what it types has a known form.

import { SCAN_PAUSE_MS } from "../patience.js";

const SCANNER_GAP_MS = 45; // the fastest typists keep about twice this between keys
const SUFFIX_MS = 100;
const GAPS_TIMED = 9;
const SHORTEST_SCAN = 2;
const SHORTEST_UNENDED_SCAN = 8;
const SILENT_KEYS = ["Shift", "Control", "Alt", "AltGraph", "Meta", "CapsLock", "NumLock", "Dead"];
const STRUCTURED = /^(\][A-Za-z]\d|\[\)>|\(?0[12]\)?\d{14}|\(?00\)?\d{18}|\(?17\)?\d{6}\(?(10|21))|\/01\/\d{14}|\x1d/;

/** Whether text has the form of a code with several fields, such as a GS1 DataMatrix. */
export const isStructuredCode = (text) => STRUCTURED.test(text);

function isGtin(text) {
  const sum = [...text].reverse().reduce((total, digit, place) => total + digit * (place % 2 ? 3 : 1), 0);
  return /^\d{12,14}$/.test(text) && sum % 10 === 0;
}

const isCode = (text) => isStructuredCode(text) || isGtin(text);
const isTextField = (element) => element.matches("textarea, input:not([type=checkbox], [type=radio], [type=file])");

/** The keys that came one after another, and what the fields that they went into held before. */
class Burst {
  text = "";
  times = [];
  before = new Map();

  add(character, at) {
    const field = document.activeElement;
    if (isTextField(field) && !this.before.has(field)) this.before.set(field, field.value);
    this.text += character;
    this.times.push(at);
  }

  /** By the median of its last gaps, which one stall does not move. */
  isFast(shortest, ...laterTimes) {
    const times = [...this.times, ...laterTimes].slice(-GAPS_TIMED - 1);
    const gaps = times.slice(1).map((at, place) => at - times[place]);
    return this.text.length >= shortest && gaps.sort((a, b) => a - b)[gaps.length >> 1] <= SCANNER_GAP_MS;
  }

  takeBack() {
    for (const [field, value] of this.before) setValue(field, value);
  }
}

export function setValue(field, value) {
  field.value = value;
  for (const name of ["input", "change"]) field.dispatchEvent(new Event(name, { bubbles: true }));
}

/**
 * `onScan` gets the text of each scan, once it has been taken out of any field that it fell into.
 * `onUnended` is told of one that no Enter or Tab followed, and gets a function that takes it out.
 * `waitingField` gives the field, if any, for what is typed while no field has the focus.
 */
export function listenForScans({ onScan, onUnended, waitingField }) {
  let burst = null;
  let silence;
  let endedAt = -Infinity;
  let suffixMayFollow = false;
  let keyIsCounted = false;

  function add(character, at) {
    const mine = (burst ??= new Burst());
    mine.add(character, at);
    clearTimeout(silence);
    silence = setTimeout(() => {
      if (burst !== mine) return;
      burst = null;
      if (mine.isFast(SHORTEST_UNENDED_SCAN)) onUnended(() => mine.takeBack());
    }, SCAN_PAUSE_MS);
  }

  function onCharacter(event, character) {
    const isControl = character < " ";
    if (!isTextField(event.target)) waitingField()?.focus();
    const field = document.activeElement;
    add(character, event.timeStamp);
    keyIsCounted = true;
    if (isControl || !isTextField(field)) swallow(event); // a letter would choose in a list, and a space press a button
    if (isControl && field.matches("[data-typing]")) field.value += character;
  }

  function onEnd(event) {
    const [ended, field] = [burst, event.target];
    burst = null;
    // A field that waits for codes takes what came slowly by itself, and whole.
    const mustNotHoldCodes = isTextField(field) && !field.matches("[data-typing]");
    const wentNowhere = ended && !isTextField(field) && event.key === "Enter";
    let text;
    if (
      ended?.isFast(SHORTEST_SCAN, event.timeStamp) ||
      wentNowhere ||
      (mustNotHoldCodes && isCode(ended?.text ?? ""))
    ) {
      text = ended.text;
      ended.takeBack();
    } else if (mustNotHoldCodes && isStructuredCode(field.value)) {
      text = field.value; // some scanners paste their text, and press only Enter
      setValue(field, "");
    } else {
      return;
    }
    swallow(event);
    [endedAt, suffixMayFollow] = [event.timeStamp, true];
    onScan(text);
  }

  /** A code may begin with a space. One that is let go as fast as a scanner does waits to see whether more follows. */
  function onLoneSpace(down) {
    if (!down.target.matches("button")) return;
    swallow(down);
    const press = () => burst || endedAt > down.timeStamp || down.target.click();
    const onUp = (up) => setTimeout(press, up.timeStamp - down.timeStamp > SCANNER_GAP_MS ? 0 : SCAN_PAUSE_MS);
    if (!down.repeat) addEventListener("keyup", onUp, { once: true });
  }

  function onKeyDown(event) {
    keyIsCounted = false;
    if (!event.key || SILENT_KEYS.includes(event.key)) return; // a browser's autofill sends no key
    suffixMayFollow &&= !burst && event.timeStamp - endedAt < SUFFIX_MS && isSuffix(event);
    if (suffixMayFollow) return swallow(event);
    const isMidScan = burst?.isFast(SHORTEST_SCAN) && event.timeStamp - burst.times.at(-1) <= SCANNER_GAP_MS;
    const character = characterOf(event, isMidScan);
    if (event.key === "Enter" || event.key === "Tab") onEnd(event);
    else if (character === " " && !burst && !isTextField(event.target)) onLoneSpace(event);
    else if (event.repeat) [burst, keyIsCounted] = [null, true];
    else if (character) onCharacter(event, character);
    else if (isMidScan) swallow(event);
    else if (!event.altKey) burst = null;
  }

  /** Characters that no single key stands for: accented ones, and those sent as Alt and a number. */
  function onInput({ inputType, data, timeStamp }) {
    if (!keyIsCounted && inputType === "insertText" && data?.length === 1) add(data, timeStamp);
    else if (!keyIsCounted) burst = null;
    keyIsCounted = suffixMayFollow = false;
  }

  addEventListener("keydown", onKeyDown, { capture: true });
  addEventListener("beforeinput", onInput, { capture: true });
  addEventListener("keyup", () => (keyIsCounted = false), { capture: true });
  addEventListener("pointerdown", () => (suffixMayFollow = false), { capture: true });
  addEventListener("submit", () => (burst = null), { capture: true });
}

function swallow(event) {
  event.preventDefault();
  event.stopPropagation();
}

/** How scanners type the line feed after a carriage return. */
const isSuffix = ({ key, ctrlKey }) => ["Enter", "Tab", "ArrowDown"].includes(key) || (ctrlKey && /^[jm]$/i.test(key));

/** Control characters come as Ctrl with a key. That is known by its place, as other layouts give it another sign. */
function characterOf({ key, code, ctrlKey, altKey, metaKey }, isMidScan) {
  if (key === "F8") return "\x1d";
  if (ctrlKey && !altKey) {
    if (key === "]" || code === "BracketRight") return "\x1d";
    return isMidScan ? { Digit6: "\x1e", KeyD: "\x04" }[code] : undefined;
  }
  const isShortcut = metaKey || (altKey && !ctrlKey); // Ctrl with Alt is AltGr
  return key.length === 1 && !isShortcut ? key : undefined;
}
