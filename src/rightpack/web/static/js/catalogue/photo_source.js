// A photo from the station's camera, or from a file.

import { get } from "../api.js";
import { isLending, lendCamera } from "../camera.js";
import { fill, h, redraw } from "../dom.js";
import { icon } from "../icons.js";
import { callUp, station } from "../station.js";
import { followView, pictureWithOutlines } from "../viewer.js";
import { button, empty, fileButton, note } from "../widgets.js";

/** The live view, until a photo is taken or chosen. */
export function photoSource(given, signal, { alt, tip }) {
  let photo = null;
  let live = false;
  let putAside = null;
  const picture = pictureWithOutlines();
  const [cover, actions, warning] = [h(".cover"), h(".actions"), h("div")];

  function keep(file) {
    photo = file;
    const onerror = () =>
      fill(cover, empty("photo", file.name, "This browser cannot show the file, but the station may read it."));
    const onload = (event) => URL.revokeObjectURL(event.target.src);
    fill(cover, file && h("img", { src: URL.createObjectURL(file), alt, onerror, onload }));
    draw();
  }

  function draw() {
    const [orderId, canLend] = [station.state?.order_id, station.state?.camera !== "own" && !isLending()];
    const counts = live && !photo && orderId;
    if (counts && !putAside) {
      // Only once, or a forgotten window would take every later order away from the counter.
      putAside = orderId;
      callUp(null).catch(() => {}); // then the warning stays, and no photo can be taken
    }
    if (photo) picture.element.hidden = true;
    else fill(cover, !live && empty("camera", "No picture", "Choose a photo, or drop one here."));
    redraw(actions, [Boolean(photo), live, canLend, counts], () => [
      photo && live && button("", [icon("camera"), "Take another"], () => keep(null)),
      !photo &&
        live &&
        !counts &&
        button(".primary", [icon("camera"), "Take photo"], async () => keep(await get("station/picture"))),
      !live && canLend && button("", [icon("camera"), "Use this device's camera"], () => lendCamera()),
      fileButton("", [icon("photo"), "Choose a photo"], { accept: "image/*,.heic" }, ([file]) => keep(file)),
    ]);
    redraw(warning, [counts, putAside], () =>
      counts
        ? note(
            "review",
            `Packs under the camera count toward order ${orderId}. `,
            button("", "Put it aside", () => callUp(null)),
          )
        : putAside && h("p", `Order ${putAside} was put aside, so that nothing you show here counts toward it.`),
    );
  }

  followView(signal, (view) => {
    live = Boolean(view?.picture);
    if (!photo) picture.showLive(view && { ...view, outlines: [] });
    draw();
  });
  const takeDrop = (event) => {
    event.preventDefault();
    event.stopPropagation(); // it is not for the Check screen behind
    if (event.dataTransfer.files[0]) keep(event.dataTransfer.files[0]);
  };
  addEventListener("drop", takeDrop, { signal, capture: true });
  keep(given);
  return {
    element: h(".stack", warning, h(".stage.small", picture.element, cover), actions, h("small", tip)),
    photo: () => photo,
  };
}
