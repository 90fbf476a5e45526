// The Check screen: the verdict, the picture, and the order beside them.

import { step } from "../api.js";
import { isLending, lendCamera, lendNextCamera, turnCameraOff } from "../camera.js";
import { h, redraw, sentence } from "../dom.js";
import { icon } from "../icons.js";
import { packSignal } from "../signals.js";
import { play } from "../sound.js";
import { callUp, refresh, station } from "../station.js";
import { followView, pictureWithOutlines } from "../viewer.js";
import { button, complain, empty, fileButton, tag, toast } from "../widgets.js";
import { importOrders, orderPanel } from "./order.js";
import { testedScanner } from "./scanner.js";
import { drawVerdict, liveVerdict, scanVerdict } from "./verdict.js";

const SCAN_SHOWN_MS = 8000;
const ORDER_FILE = /\.(csv|tsv|txt|xlsx|json|hl7)$/i;

export function checkScreen(signal) {
  let view = null;
  let shown = null; // a photo's or a scanner's result, which stands in for the live view for a while
  let queue = Promise.resolve();

  const verdict = h("section.verdict", { "aria-live": "assertive", "aria-atomic": "true" });
  const picture = pictureWithOutlines();
  const [cover, tools] = [h(".cover"), h(".stage-tools")];
  const panel = orderPanel((verdictOfFinish) => show({ verdict: verdictOfFinish }));

  function show(result) {
    if (shown?.photo) URL.revokeObjectURL(shown.photo.source);
    shown = result && { ...result, at: performance.now() };
    draw();
  }

  function draw() {
    const cameraOn = station.state?.camera !== "off";
    // Only a verdict that stands beside its own photo can stay: any other might be taken for the next pack's.
    const lapses = shown && !shown.working && (cameraOn || !shown.photo);
    if (lapses && performance.now() - shown.at > SCAN_SHOWN_MS) return show(null);
    const result = station.outage ? null : shown;
    drawVerdict(verdict, result?.verdict ?? (result?.scan ? scanVerdict(result.scan) : liveVerdict(view)));
    if (result?.photo) {
      const outlines = result.scan.packs.map((pack) => ({
        points: pack.outline,
        tone: packSignal(pack, result.scan.check).tone,
      }));
      picture.show(result.photo.source, result.photo.size, outlines);
    } else {
      picture.showLive(station.outage ? null : view);
    }
    const facts = [
      picture.element.hidden,
      station.state?.camera,
      station.outage,
      isLending(),
      view?.behind,
      Boolean(result?.photo),
    ];
    redraw(cover, facts, () => picture.element.hidden && drawCover());
    redraw(tools, facts, () => drawTools(Boolean(result?.photo)));
  }

  const photoButton = (spec) =>
    fileButton(spec, [icon("photo"), "Check a photo"], { accept: "image/*,.heic", multiple: true }, takeFiles);

  function drawCover() {
    if (!station.state || station.outage) return null;
    if (station.state.camera === "own" || isLending()) return empty("camera", "No picture");
    const use = button(".primary", [icon("camera"), "Use this device's camera"], () => lendCamera());
    return empty(
      "camera",
      "No camera is on",
      "Packs can also be checked from a photo dropped here, or with a barcode scanner.",
      use,
      photoButton(""),
    );
  }

  function drawTools(showsPhoto) {
    const camera = station.state?.camera;
    return [
      view?.behind && tag("review", "Falling behind: slow down"),
      showsPhoto && button("", [icon("close"), "Close photo"], () => show(null)),
      isLending() && button("", "Other camera", lendNextCamera),
      camera === "browser" && button("", "Camera off", turnCameraOff),
      (!picture.element.hidden || camera === "own") && photoButton(""),
    ];
  }

  /** Scans keep their order, however fast they come, and none is shown under the verdict of the one before. */
  function inTurn(work) {
    queue = queue.then(async () => {
      show({ working: true, verdict: { tone: "idle", word: "Checking…" } });
      try {
        const result = await work();
        await refresh();
        show(result);
        if (result) play(scanVerdict(result.scan).tone);
      } catch (error) {
        show({ verdict: { tone: "fault", word: "Not accepted", detail: sentence(error.message) } });
        play("fault");
        if (view?.picture) complain(error); // the next pack clears the verdict
      }
    });
  }

  function takeFiles(files) {
    const query = { order_id: station.state?.order_id };
    for (const file of files) {
      if (ORDER_FILE.test(file.name)) importOrders([file]).catch(complain);
      else inTurn(() => scanPhoto(file, query, files.length > 1));
    }
  }

  function takeDrop(files) {
    if (!document.querySelector("dialog[open]")) takeFiles(files);
    else if (files.length) toast("not checked: close this window, then drop the file again", "review");
  }

  async function scanPhoto(file, query, oneOfMany) {
    const scan = await step("scans/photo", { query, file }).catch((error) => {
      error.message = `${file.name}: ${error.message}`;
      if (oneOfMany) complain(error);
      throw error;
    });
    const image = h("img", { src: URL.createObjectURL(file) });
    // Browsers cannot show every format that the station reads.
    const photo = await image.decode().then(
      () => ({ source: image.src, size: [image.naturalWidth, image.naturalHeight] }),
      () => null,
    );
    return { scan, photo };
  }

  function takeText(text) {
    const seen = view;
    inTurn(async () => {
      try {
        await callUp(text);
        return null;
      } catch (error) {
        if (error.status !== 404) throw error;
      }
      const orderId = station.state?.order_id;
      const json = { text, scanner: testedScanner(), pack_number: orderId ? packInView(seen, orderId) : null };
      const scan = await step("scans/code", { query: { order_id: orderId }, json }).catch((error) => {
        throw error.status === 400 ? new Error(`no order has that number, and ${error.message}`) : error;
      });
      return { scan };
    });
  }

  const entry = h("input", {
    placeholder: "Order number or barcode",
    "aria-label": "Order number or barcode",
    "data-typing": true,
    autocomplete: "off",
    autocapitalize: "none",
    spellcheck: "false",
    enterkeyhint: "go",
  });
  const onsubmit = (event) => {
    event.preventDefault();
    if (entry.value.trim()) takeText(entry.value);
    entry.value = "";
  };

  // Of a photo that stays on screen, the verdict must not outlast its order.
  station.addEventListener(
    "change",
    () => (shown?.scan && (shown.scan.check?.order_id ?? null) !== station.state.order_id ? show(null) : draw()),
    { signal },
  );
  station.addEventListener("change", panel.draw, { signal });
  station.addEventListener("pack", () => shown?.working || show(null), { signal });
  addEventListener("drop", ({ dataTransfer }) => takeDrop([...dataTransfer.files]), { signal });
  followView(signal, (latest) => {
    const changed = sceneOf(latest) !== sceneOf(view);
    view = latest;
    if (changed && shown && !shown.working && station.state?.camera !== "off") show(null);
    else draw();
  });
  draw();
  panel.draw();
  const side = h("aside.card.side", h("form.entry", { onsubmit }, icon("code"), entry), panel.element);
  return h(".check", verdict, h("section.stage", picture.element, cover, tools), side);
}

const sceneOf = (view) => `${view?.state} ${view?.outlines.length} ${view?.current?.sequence}`;

/** A scanner's code belongs to the pack in view. If that is in doubt, it belongs to none. */
function packInView(view, orderId) {
  const things = view?.outlines.filter((each) => each.whole || each.verdict) ?? [];
  if (things.length === 0) return null;
  if (things.length === 1 && view.current?.order_id === orderId && view.current.pack_number)
    return view.current.pack_number;
  throw new Error("it is not clear which pack in view has this code: open the pack in the list, and scan it there");
}
