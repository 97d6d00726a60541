"""Fails if a link of the manual leads to no file or heading, or if the README leaves out a page."""

import re
import sys
from pathlib import Path

root = Path(sys.argv[1]).resolve()
pages = [root / "README.md", *sorted(root.glob("docs/*.md"))]
prose = {page: re.sub(r"^```.*?^```$", "", page.read_text(), flags=re.M | re.S) for page in pages}


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose[page], flags=re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


faults = [
    f"README.md does not link to {p.name}" for p in pages[1:] if p.name not in prose[pages[0]]
]
for page in pages:
    for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", prose[page]):
        name, _, anchor = link.partition("#")
        target = (page.parent / name).resolve() if name else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            faults.append(f"{page.name}: {link} leads nowhere")
sys.exit("\n".join(faults) or 0)
