"""Fails if `rightpack evaluate --json` on standard input has a wrong confirmation, or confirms too few packs.

rightpack evaluate SET --json | python scripts/check_figures.py 0.7
"""

import json
import sys

floor = float(sys.argv[1])
figures = next(row for row in map(json.loads, sys.stdin) if row["case"] == "all")
print("{pictures} pictures: {wrong} wrong, {confirmed} of {packs} packs confirmed".format(**figures))
if figures["wrong"] or figures["confirmed"] < floor * figures["packs"]:
    sys.exit(f"Required: none wrong, and {floor:.0%} confirmed.")
