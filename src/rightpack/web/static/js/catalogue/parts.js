import { url } from "../api.js";
import { thumbnail } from "../widgets.js";

export const PHOTO = /\.(jpe?g?|jfif|png|webp|tiff?|bmp|hei[cf])$/i;
export const isPhoto = (file) => PHOTO.test(file.name) || file.type.startsWith("image/");

export const productLink = (id) => `#catalogue?${new URLSearchParams({ id })}`;

export const awaitsApproval = (reference) => Boolean(reference.active && reference.problem && reference.standing);
export const thumbnailSource = ({ id, revision }) => url(`references/${id}/thumbnail`, { revision });
export const referenceThumbnail = (reference) =>
  thumbnail(reference?.photo_sha256 && thumbnailSource(reference), "code");

export function productThumbnail({ references }) {
  const withPhoto = references.filter((each) => each.photo_sha256);
  return referenceThumbnail(withPhoto.find((each) => each.active) ?? withPhoto[0]);
}
