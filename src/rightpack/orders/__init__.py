"""Order formats, and matching packs to order lines."""
