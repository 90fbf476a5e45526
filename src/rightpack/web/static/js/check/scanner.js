// The field for codes, and the scanner test.
// What a scanner types depends on this device's keyboard layout, so the device keeps its name.

import { call, url } from "../api.js";
import { openDialog } from "../dialog.js";
import { fill, h, sentence } from "../dom.js";
import { icon } from "../icons.js";
import { isStructuredCode } from "../scanning/keys.js";
import { button, note } from "../widgets.js";

const KEPT_AS = "scanner";
const SHORTEST_GARBLED_TEST = 50; // of its 81 characters

export const testedScanner = () => localStorage.getItem(KEPT_AS);
export const scannerButton = (spec = "") => button(spec, [icon("code"), "Test scanner"], testScanner);

/** The field that takes a window's scans, and codes that are typed by hand. */
export function codeEntry(label, placeholder, onText) {
  const input = h("input", {
    placeholder,
    "aria-label": label,
    "data-typing": true,
    autocomplete: "off",
    autocapitalize: "none",
    spellcheck: "false",
    enterkeyhint: "go",
  });
  const onsubmit = (event) => {
    event.preventDefault();
    if (input.value.trim()) onText(input.value);
    input.value = "";
  };
  return h("form.entry", { onsubmit }, icon("code"), input);
}

function testScanner() {
  const name = testedScanner() ?? `scanner-${crypto.getRandomValues(new Uint32Array(1))[0].toString(36)}`;
  const result = h(".stack", { role: "status" });
  const onText = async (text) => {
    try {
      const report = await call("POST", "scanner/test", { json: { name, text } });
      localStorage.setItem(KEPT_AS, name);
      fill(result, drawReport(report));
    } catch (error) {
      // Only a garbled test code shows that the last test no longer holds. A pack's code shows nothing.
      const wasTestCode = text.length >= SHORTEST_GARBLED_TEST && !isStructuredCode(text);
      if (error.status === 400 && wasTestCode) localStorage.removeItem(KEPT_AS);
      fill(result, note("stop", sentence(error.message)));
    }
  };
  const code = h("img.test-code", { src: url("scanner/code"), alt: "The test code" });
  const entry = codeEntry("What the scanner types", "Scan the code above", onText);
  openDialog("", "Test the scanner", code, entry, result).querySelector("input").focus();
}

function drawReport({ name, corrected, advice }) {
  return [
    advice ? note("review", advice) : h("p", h("b", "The scanner is ready.")),
    corrected.map((finding) => h("p", `${finding} The station corrects that.`)),
    h("small", `Its name is ${name}. Test again after changing the scanner or the keyboard layout.`),
  ];
}
