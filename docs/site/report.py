"""The replication report as a PDF, from the stored outputs of its notebook."""

import re
from pathlib import Path

import matplotlib
import nbformat
import pypandoc
import typst

from evidential.compendium.paths import REPORT


def markdown(root: Path) -> str:
    """The report's prose, tables and figures, without its code."""
    parts = []
    for cell in nbformat.read(root / REPORT, 4).cells:
        if cell.cell_type == "markdown":
            parts.append(cell.source)
        for output in cell.get("outputs", []):
            if name := output.get("metadata", {}).get("figure"):
                parts.append(f'```{{=typst}}\n#picture("/figures/{name}.svg")\n```')
            elif "text/markdown" in output.get("data", {}):
                parts.append(output.data["text/markdown"])
    # Links lead to the site, in whose top folder the PDF lies.
    text = re.sub(r"\]\(([\w-]+)\.ipynb", r"](notebooks/\1.html", "\n\n".join(parts))
    return re.sub(r"\]\(\.\./([\w/-]+)\.md", r"](\1.html", text)


def write_pdf(root: Path, target: Path) -> None:
    """Typeset the report. Both programs come in Python packages, and need no network."""
    body = pypandoc.convert_text(
        markdown(root), "typst", "commonmark_x-fancy_lists", ["--columns=100000"]
    )
    source = Path(__file__).with_name("report.typ").read_text("utf-8") + body
    fonts = [str(Path(matplotlib.get_data_path(), "fonts", "ttf"))]  # the figures' own
    target.write_bytes(
        typst.compile(source.encode(), root=root, font_paths=fonts, ignore_system_fonts=True)
    )
