// Marking what belongs to the rig, such as a clamp, so that it is not reported as an item.

import { call, get } from "../api.js";
import { form, openDialog, submit } from "../dialog.js";
import { h } from "../dom.js";
import { button, tag, toast } from "../widgets.js";
import { photoSource } from "./photo_source.js";

const PATH = "station/fixtures";

export async function markFixtures() {
  const { rig, marked } = await get(PATH);
  const watching = new AbortController();
  const source = photoSource(null, watching.signal, {
    alt: "The empty rig",
    tip: "A photo must come from the rig's own camera, as it is mounted now.",
  });
  const conclude = (message) => {
    dialog.close();
    toast(message);
  };
  const mark = async () => {
    if (!source.photo()) throw new Error("take or choose a photo of the empty rig first");
    await call("PUT", PATH, { file: source.photo() });
    conclude("The fixtures are marked");
  };
  const remove = () => call("DELETE", PATH).then(() => conclude("The fixtures are reported as items again"));
  const about = [
    h("p", tag("idle", marked ? "Marked" : "Not marked"), ` Rig: ${rig}`),
    h("p", h("b", "Clear the rig of all medicines, "), "loose tablets too. Then take a photo of it."),
    h("p.muted", "What the photo shows is no longer reported, for as long as it lies there and looks the same."),
  ];
  const details = form(about, [marked && button("", "Remove the marking", remove), submit("Mark the fixtures")], mark);
  const dialog = openDialog(".wide", "The rig's fixtures", h(".scroll.stack", h(".split", source.element, details)));
  dialog.addEventListener("close", () => watching.abort());
}
