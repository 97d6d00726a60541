"""Reads JSON from standard input as `j`; fails unless every argument evaluates to true."""

import json
import sys

document = json.load(sys.stdin)
names = {"j": document}
if isinstance(document, dict) and document.get("results"):
    names["r"] = document["results"][0]
for claim in sys.argv[1:]:
    if not eval(claim, names):
        sys.exit(f"false: {claim}\n{json.dumps(document, indent=1)}")
