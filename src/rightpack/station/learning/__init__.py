"""How references gain further views from recorded packs, and lose them again."""
