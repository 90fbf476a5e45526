"""Composes scenes: items on a surface, with hands, shadows and glare, as a camera sees them."""

import math
import random
from collections.abc import Sequence

import cv2
import numpy as np

from rightpack.domain.picture import Array, Picture
from rightpack.imaging import geometry
from training.finder.items import drawn_item
from training.finder.paint import greyish, lit, log_uniform, noise
from training.finder.photos import Photo
from training.finder.surfaces import SIDE_PX, drawn_hand, drawn_surface

ITEMS, SURFACES, HANDS = 4500, 1500, 150
SHADOW_ROOM_PX = 14


class Props:
    """What scenes are made of. Drawing these takes longer than laying them out, so each is used many times."""

    def __init__(self, rng: random.Random, photos: Sequence[Photo]) -> None:
        self.photos = photos
        # A plain table is soon learnt. Photos with much else in them have more to teach.
        self.photo_weights = [10 + each.picture[each.owners == 0].std() for each in photos]
        self.real_items = [sprite for photo in photos for sprite in photo.sprites()]
        faces = [each[4:-4, 4:-4, :3].astype(np.float32) / 255 for each in self.real_items]
        self.items = [drawn_item(rng, faces) for _ in range(ITEMS)]
        self.surfaces = [drawn_surface(rng) for _ in range(SURFACES)]
        self.hands = [drawn_hand(rng) for _ in range(HANDS)]


class Scene:
    """`picture`, and `owners`: for each pixel, the number of the item that is seen there, or 0."""

    def __init__(self, rng: random.Random, props: Props, width: int, height: int) -> None:
        self._rng, self._props, self._size = rng, props, (width, height)
        self._shadow_px = np.array([rng.gauss(0, 3), rng.gauss(0, 3)]).clip(-7, 7)
        self._shadow_depth = rng.choice((0.15, 0.5, 0.7)) * rng.uniform(0.3, 1)
        if rng.random() < 0.25:
            self._canvas, self.owners = self._from_photo()
            count = rng.choice((0, 0, 0, 1, 2, 3))
        else:
            self._canvas, self.owners = self._from_surface(), np.zeros((height, width), np.uint8)
            count = rng.choice((0, 1, 1, 1, 1, 1, 2, 2, 2, 3, 3, 3, 4, 5, 6, 7, 9, 14))
        self._placed: list[Array] = []
        hand_chance = rng.random()
        if hand_chance < 0.1:
            self._lay_hand()
        self._lay_items(count)
        if hand_chance > 0.94:
            self._lay_hand()
        self.picture = self._photographed()

    def _view_of(self, centre: Sequence[float], radians: float, zoom: float) -> Array:
        mirror = np.diag([self._rng.choice((zoom, -zoom)), zoom * self._rng.uniform(0.9, 1.1), 1])
        middle = geometry.shift(self._size[0] / 2, self._size[1] / 2)
        return (middle @ geometry.turn(radians) @ mirror @ geometry.shift(-centre[0], -centre[1]))[:2]

    def _any_turn(self) -> float:
        """People lay things square more often than chance would."""
        rng = self._rng
        return rng.uniform(0, math.tau) if rng.random() < 0.5 else rng.randrange(4) * math.pi / 2 + rng.gauss(0, 0.06)

    def _from_surface(self) -> Array:
        rng = self._rng
        view = self._view_of([rng.gauss(SIDE_PX / 2, 15) for _ in range(2)], self._any_turn(), rng.uniform(0.8, 1.4))
        surface = cv2.warpAffine(rng.choice(self._props.surfaces), view, self._size, borderMode=cv2.BORDER_REFLECT)
        return surface.astype(np.float32) * (1 / 255)

    def _from_photo(self) -> tuple[Array, Array]:
        rng = self._rng
        photo = rng.choices(self._props.photos, self._props.photo_weights)[0]
        zoom = math.sqrt(math.prod(self._size) / photo.owners.size) * log_uniform(rng, 0.85, 1.3)
        radians = self._any_turn()
        if np.mean(photo.owners > 0) > 0.25 or rng.random() < 0.4:  # a close-up would lose too much at another turn
            crosswise = (photo.owners.shape[1] > photo.owners.shape[0]) != (self._size[0] > self._size[1])
            radians = (rng.choice((0, 2)) + crosswise) * math.pi / 2 + rng.gauss(0, 0.08)
        view = self._view_of([side * rng.gauss(0.5, 0.07) for side in photo.owners.shape[::-1]], radians, zoom)
        picture = cv2.warpAffine(photo.picture, view, self._size, borderMode=cv2.BORDER_REFLECT)
        if rng.random() < 0.3:
            picture = np.ascontiguousarray(picture[..., rng.sample(range(3), 3)])
        # Beyond its edges the photo is mirrored, and each image of an item is an item of its own.
        owners = cv2.warpAffine(photo.owners, view, self._size, None, cv2.INTER_NEAREST, cv2.BORDER_REFLECT)
        numbered = np.zeros_like(owners)
        for number in range(1, photo.owners.max() + 1):
            parts = cv2.connectedComponents((owners == number).astype(np.uint8))[1]
            numbered = np.where(parts > 0, parts + numbered.max(), numbered).astype(np.uint8)
        return picture.astype(np.float32) * (rng.uniform(0.85, 1.25) / 255), numbered

    def _lay_items(self, count: int) -> None:
        rng, view_px = self._rng, math.sqrt(math.prod(self._size))
        crowd = count + 2 * bool(self.owners.any())
        usual_px = view_px * (
            rng.choice((log_uniform(rng, 0.14, 1), rng.uniform(0.5, 1.3)))
            if crowd == 1
            else rng.uniform(0.4, 1.1) / max(crowd, 1) ** 0.42
        )
        sprite, length_px, radians = None, usual_px, 0.0
        for _ in range(count):
            if sprite is None or rng.random() > 0.25:  # an order often holds several of one pack
                sprite = rng.choice(self._props.real_items if rng.random() < 0.2 else self._props.items)
                length_px = (
                    usual_px * log_uniform(rng, 0.7, 1.3) * min(1.25, (sprite.shape[1] / sprite.shape[0] / 2) ** 0.4)
                )
            size = length_px, length_px * sprite.shape[0] / sprite.shape[1] * rng.uniform(0.92, 1.08)
            radians = (
                radians + rng.choice((0, 0, 1, 2)) * math.pi / 2 + rng.gauss(0, 0.03)
                if self._placed and rng.random() < 0.45
                else self._any_turn()
            )
            if crowd == 1 and length_px > 0.9 * view_px:  # a close-up is framed to hold the item
                radians = (rng.choice((0, 2)) + (self._size[1] > self._size[0])) * math.pi / 2 + rng.gauss(0, 0.07)
            corners = self._place_for(size, radians, alone=crowd == 1)
            if corners is not None:
                self._placed.append(corners)
                self._lay(sprite, corners, int(self.owners.max()) + 1)

    def _place_for(self, size: tuple[float, float], radians: float, alone: bool) -> Array | None:
        """Anywhere, or against another item, or partly on one."""
        rng, frame = self._rng, geometry.rectangle(*self._size)
        shape = geometry.project(geometry.turn(radians), geometry.rectangle(*size, -size[0] / 2, -size[1] / 2))
        shape += np.reshape([rng.gauss(0, 0.025 * min(size)) for _ in range(8)], (4, 2)).astype(np.float32)
        overlap, in_view = rng.choice((0.01, 0.01, 0.04, 0.35)), rng.choice((0.95, 0.9, 0.7, 0.3))
        touching = self._placed and rng.random() < 0.65
        for _ in range(12):
            if touching:
                other = rng.choice(self._placed)
                heading = geometry.heading(other) + rng.randrange(4) * math.pi / 2 + rng.gauss(0, 0.25)
                away = np.array([math.cos(heading), math.sin(heading)], np.float32)
                corners = shape + other.mean(axis=0) + 0.5 * min(size) * away
                while geometry.shared_area(corners, other) > overlap * min(math.prod(size), geometry.area(other)):
                    corners += 1.5 * away
            else:
                spread = 0.1 if alone and (size[0] > min(self._size) or rng.random() < 0.4) else 0.5
                corners = shape + np.array(
                    [side * (0.5 + rng.uniform(-spread, spread)) for side in self._size], np.float32
                )
            taken = np.count_nonzero(geometry.filled([corners], self.owners.shape) & (self.owners > 0))
            if taken < (overlap + 0.04) * math.prod(size) and geometry.shared_area(
                corners, frame
            ) > in_view * math.prod(size):
                return corners
        return corners if alone else None

    def _lay_hand(self) -> None:
        rng = self._rng
        width_px, radians = rng.uniform(70, 190), rng.uniform(0, math.tau)
        reach_px = rng.uniform(-0.1, 0.4) * min(self._size)
        upright = geometry.rectangle(width_px, max(2 * width_px, 200), -width_px / 2, reach_px - 0.1 * width_px)
        middle = geometry.shift(self._size[0] * rng.uniform(0.3, 0.7), self._size[1] * rng.uniform(0.3, 0.7))
        self._lay(rng.choice(self._props.hands), geometry.project(middle @ geometry.turn(radians), upright), 0)

    def _lay(self, sprite: Array, corners: Array, number: int) -> None:
        rng = self._rng
        left, top = np.maximum(corners.min(axis=0) - SHADOW_ROOM_PX, 0).astype(int)
        right, bottom = np.minimum(corners.max(axis=0) + SHADOW_ROOM_PX, self._size).astype(int)
        if min(right - left, bottom - top) < 2:
            return
        sprite = geometry.shrink(sprite, 1.3 * max(geometry.sides(corners)))[0]
        sprite = cv2.copyMakeBorder(sprite, 1, 1, 1, 1, cv2.BORDER_REPLICATE)
        sprite[[0, -1], :, 3] = sprite[:, [0, -1], 3] = 0
        matrix = geometry.shift(-left, -top) @ geometry.onto(corners, sprite.shape[1] - 2, sprite.shape[0] - 2)
        size = int(right - left), int(bottom - top)
        warped = cv2.warpPerspective(sprite, matrix @ geometry.shift(-0.5, -0.5), size)
        opacity = warped[..., 3].astype(np.float32) * (1 / 255)
        crevice = rng.uniform(0, 0.6) * cv2.blur(opacity, (3, 3))  # little light gets between things that touch
        cast = geometry.shift(*self._shadow_px * rng.uniform(0.2, 1.2))[:2]
        shadow = cv2.GaussianBlur(cv2.warpAffine(opacity, cast, size), (0, 0), rng.uniform(0.8, 3))
        colours = cv2.cvtColor(warped, cv2.COLOR_RGBA2RGB).astype(np.float32)
        box = np.s_[top:bottom, left:right]
        beneath = lit(self._canvas[box], (1 - self._shadow_depth * shadow) * (1 - crevice) * (1 - opacity))
        self._canvas[box] = beneath + lit(colours, opacity * (rng.uniform(0.75, 1.1) / 255))
        self.owners[box][opacity > 0.3] = number

    def _photographed(self) -> Picture:
        rng, (width, height) = self._rng, self._size
        coarse = width // 4, height // 4
        light = 1 + rng.uniform(0, 0.14) * noise(rng, *coarse, 45)
        if rng.random() < 0.3:  # the shadow of a person or a phone
            light *= 1 - rng.uniform(0.1, 0.5) * np.clip(rng.uniform(2, 14) * (noise(rng, *coarse, 28) - 0.5), 0, 1)
        if rng.random() < 0.15:  # glare
            light += np.clip(noise(rng, *coarse, rng.uniform(8, 25)) - 1.2, 0, 1) * rng.uniform(0.5, 2)
        canvas = lit(self._canvas, cv2.resize(light, self._size))
        saturation, haze = rng.uniform(0.6, 1.25), rng.choice((0, 0.05, 0.2)) * rng.random()
        mixing = (saturation * np.eye(3) + (1 - saturation) / 3) * greyish(rng, 0.65, 1.2)[:, None]
        canvas = cv2.transform(canvas, np.hstack([(1 - haze) * mixing, np.full((3, 1), haze)]))
        canvas = cv2.GaussianBlur(canvas, (5, 5), rng.choice((0.3, 0.45, 0.6, rng.uniform(0.5, 1.2))))
        canvas += cv2.cvtColor(log_uniform(rng, 0.001, 0.015) * noise(rng, width, height, 1), cv2.COLOR_GRAY2RGB)
        return cv2.convertScaleAbs(np.maximum(canvas, 0), alpha=255)
