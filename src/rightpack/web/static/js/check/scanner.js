// The scanner test. What a scanner types depends on this device's keyboard layout, so the device keeps its name.

import { call, url } from "../api.js";
import { openDialog } from "../dialog.js";
import { fill, h, sentence } from "../dom.js";
import { icon } from "../icons.js";
import { button, note } from "../widgets.js";

const KEPT_AS = "scanner";

export const testedScanner = () => localStorage.getItem(KEPT_AS);
export const scannerButton = (spec = "") => button(spec, [icon("code"), "Test scanner"], testScanner);

function testScanner() {
  const name = testedScanner() ?? `scanner-${crypto.getRandomValues(new Uint32Array(1))[0].toString(36)}`;
  const result = h(".stack", { role: "status" });
  const typed = h("input", {
    placeholder: "Scan the code above",
    "aria-label": "What the scanner types",
    autocomplete: "off",
    autocapitalize: "none",
    spellcheck: "false",
    "data-typing": true,
  });
  const onsubmit = async (event) => {
    event.preventDefault();
    const text = typed.value;
    typed.value = "";
    try {
      const report = await call("POST", "scanner/test", { json: { name, text } });
      localStorage.setItem(KEPT_AS, name);
      fill(result, drawReport(report));
    } catch (error) {
      localStorage.removeItem(KEPT_AS); // what the last test showed may no longer hold
      fill(result, note("stop", sentence(error.message)));
    }
  };
  const code = h("img.test-code", { src: url("scanner/code"), alt: "The test code" });
  openDialog("", "Test the scanner", code, h("form.entry", { onsubmit }, icon("code"), typed), result);
  typed.focus();
}

function drawReport({ name, corrected, advice }) {
  return [
    advice ? note("review", advice) : h("p", h("b", "The scanner is ready.")),
    corrected.map((finding) => h("p", `${finding} The station corrects that.`)),
    h("small", `Its name is ${name}. Test again after changing the scanner or the keyboard layout.`),
  ];
}
