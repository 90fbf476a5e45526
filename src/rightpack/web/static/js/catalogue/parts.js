import { url } from "../api.js";
import { thumbnail } from "../widgets.js";

export const productLink = (id) => `#catalogue?${new URLSearchParams({ id })}`;

export function referenceThumbnail(reference) {
  return thumbnail(
    reference?.photo_sha256 && url(`references/${reference.id}/thumbnail`, { revision: reference.revision }),
    "code",
  );
}

export function productThumbnail({ references }) {
  const withPhoto = references.filter((each) => each.photo_sha256);
  return referenceThumbnail(withPhoto.find((each) => each.active) ?? withPhoto[0]);
}
