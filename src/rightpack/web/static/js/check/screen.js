// The Check screen: the verdict, the picture, and the order beside them.

import { isLending, lendCamera, lendNextCamera, turnCameraOff } from "../camera.js";
import { frontWindow } from "../dialog.js";
import { h, redraw, sentence } from "../dom.js";
import { icon } from "../icons.js";
import { RESULT_SHOWN_MS } from "../patience.js";
import { refuseScan, scans } from "../scanning/scans.js";
import { station } from "../station.js";
import { followView, pictureWithOutlines } from "../viewer.js";
import { button, empty, fileButton, tag } from "../widgets.js";
import { takeFiles, takeText } from "./intake.js";
import { announce, clear, latest, show } from "./latest.js";
import { orderPanel } from "./panel.js";
import { codeEntry } from "./scanner.js";
import { drawVerdict, liveVerdict, outlineTone, resultPhoto, resultVerdict } from "./verdict.js";

export function checkScreen(signal) {
  let view = null;
  const verdict = h("section.verdict", { "aria-live": "assertive", "aria-atomic": "true" });
  const picture = pictureWithOutlines();
  const [cover, tools] = [h(".cover"), h(".stage-tools")];
  const panel = orderPanel();

  function draw() {
    const result = station.outage ? null : latest.result;
    const photo = resultPhoto(result);
    if (result && hasLapsed(result, photo)) return show(null);
    drawVerdict(verdict, result ? resultVerdict(result) : liveVerdict(view));
    if (photo) picture.show(photo.source, photo.size, photo.outlines);
    else picture.showLive(station.outage ? null : view, outlineTone);
    const hasPicture = !picture.element.hidden;
    const facts = [hasPicture, station.state?.camera, station.outage, isLending(), view?.behind, Boolean(photo)];
    facts.push(view?.troubles);
    redraw(cover, facts, () => !hasPicture && drawCover());
    redraw(tools, facts, () => drawTools(view, hasPicture, Boolean(photo)));
  }

  const on = (target, name, handle) => target.addEventListener(name, handle, { signal });
  clear();
  on(latest, "change", draw);
  on(latest, "change", panel.draw);
  on(station, "change", () => (isOutdated(latest.result) ? show(null) : draw()));
  on(station, "change", panel.draw);
  on(station, "pack", clear);
  on(scans, "scan", clear);
  on(scans, "refused", ({ detail }) => announce({ tone: "fault", word: "Not checked", detail: sentence(detail) }));
  on(window, "drop", ({ dataTransfer }) => takeDrop([...dataTransfer.files]));
  followView(signal, (newest) => {
    const changed = sceneOf(newest) !== sceneOf(view);
    view = newest;
    if (changed && station.state?.camera !== "off") clear();
    draw();
  });
  draw();
  panel.draw();
  const entry = codeEntry("Order number or barcode", "Order number or barcode", (text) => takeText(text, view));
  const stage = h("section.stage", picture.element, cover, tools);
  return h(".check", verdict, stage, h("aside.card.side", entry, panel.element));
}

const sceneOf = (view) => `${view?.state} ${view?.outlines.length} ${view?.current?.sequence}`;
/** Its order was put aside or closed. A green verdict must not stand over an order that was closed short. */
const isOutdated = (result) =>
  result?.parts?.some(
    (part) => part.packs && (part.orderId !== station.state.order_id || station.check?.state === "finished"),
  );

/** Only a verdict that stands beside its own photo can stay: any other might be taken for the next pack's. */
function hasLapsed(result, photo) {
  const mayStay = result.working || (photo && station.state?.camera === "off");
  return !mayStay && performance.now() - result.at > RESULT_SHOWN_MS;
}

function takeDrop(files) {
  if (!files.length) return;
  if (frontWindow().matches("dialog")) refuseScan("close this window, then drop the file again");
  else takeFiles(files);
}

const photoButton = () =>
  fileButton("", [icon("photo"), "Check a photo"], { accept: "image/*,.heic", multiple: true }, takeFiles);

function drawCover() {
  if (!station.state || station.outage) return null;
  if (station.state.camera === "own" || isLending()) return empty("camera", "No picture");
  return empty(
    "camera",
    "No camera is on",
    "Packs can also be checked from a photo dropped here, or with a barcode scanner.",
    button(".primary", [icon("camera"), "Use this device's camera"], () => lendCamera()),
    photoButton(),
  );
}

function drawTools(view, hasPicture, showsPhoto) {
  const camera = station.state?.camera;
  return [
    view?.behind && tag("review", "Falling behind: slow down"),
    ...Object.values(view?.troubles ?? {}).map((message) => tag("review", message)),
    showsPhoto && button("", [icon("close"), "Close photo"], () => show(null)),
    isLending() && button("", "Other camera", lendNextCamera),
    camera === "browser" && button("", "Camera off", turnCameraOff),
    (hasPicture || camera === "own") && photoButton(),
  ];
}
