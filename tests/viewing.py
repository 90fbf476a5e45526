"""Lets a stand-in recogniser, which only has `recognise`, weigh several views."""

from dataclasses import dataclass, replace

import numpy as np

from rightpack.domain.results import Pack, Recognition


@dataclass
class Item:
    pack: Pack

    @property
    def outline(self):
        return np.array(self.pack.outline, np.float32)


class PlainViewing:
    """A difference is final, a confirmation stands otherwise, and codes add up."""

    def __init__(self):
        self.packs = []

    @property
    def is_spent(self):
        return len(self.packs) >= 5

    def add_item(self, item, camera=0):
        self.packs.append(replace(item.pack, view=len(self.packs)))
        best = max(self.packs, key=lambda pack: (pack.differs, bool(pack.product_id), bool(pack.candidates), pack.view))
        codes = {code.text: code for pack in self.packs for code in pack.codes}
        return replace(best, views=len(self.packs), codes=tuple(codes.values()))


class WeighsViews:
    def items_in(self, picture):
        return [Item(pack) for pack in self.recognise(picture).packs]

    def viewing(self):
        viewing = PlainViewing()

        def add(picture, within=None):
            items = self.items_in(picture)
            if within:
                items.sort(key=lambda item: np.abs(item.outline.mean(axis=0) - np.mean(within, axis=0)).sum())
                items = items[:1]
            if len(items) == 1:
                viewing.last = (viewing.add_item(items.pop()),)
            return Recognition((*getattr(viewing, "last", ()), *(item.pack for item in items)))

        viewing.add = add
        return viewing
