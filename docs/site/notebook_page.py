"""A stored notebook as a page of the site."""

import base64
import re
from html import escape
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_output
from stored import tables_under, with_attachments

from evidential.compendium.paths import REPORT

_LINK_TO_CELL = re.compile(r'\[([^][]+)\]\(([\w-]+)\.ipynb#cell-id=[\w-]+(?: "([\w-]+)")?\)')
_PDF_LINK = '<p class="get"><a href="../report.pdf">Download this report as a PDF</a></p>'


def _site_links(markdown: str) -> str:
    """Send the ledger's link to its page, and a link to a cell to the anchor in its title."""
    markdown = markdown.replace("](../results/claims.csv)", "](../docs/site/claims.md)")
    return _LINK_TO_CELL.sub(r'<a href="\2.html#\3">\1</a>', markdown)


def _picture(output: NotebookNode, file: str, heading: str, site: Path) -> NotebookNode:
    """A figure that can be enlarged, described by its caption or else by its section."""
    name = output.metadata.get("figure")
    alt = output.metadata.get("image/png", {}).get("alt") or f"A figure in the section: {heading}"
    if name:
        source, large, place = f"figures/{name}.png", f"figures/{name}.svg", f' id="file-{name}"'
    else:
        source, large, place = f"_images/{file}.png", f"_images/{file}.png", ""
        (site / "_images").mkdir(parents=True, exist_ok=True)
        (site / source).write_bytes(base64.b64decode(output.data["image/png"]))
    image = f'<img src="../{source}" alt="{escape(alt)}">'
    link = f'<a class="figure"{place} href="../{large}" title="Enlarge">{image}</a>'
    return new_output("display_data", {"text/html": link})


def _prose(output: NotebookNode) -> NotebookNode:
    """Computed prose. A table's caption gets the table's anchor, and a link to its file."""
    text, tables = _site_links(output.data["text/markdown"]), tables_under(output)
    for name in tables:
        words = f"Download {name}.csv" if len(tables) > 1 else "Download"
        link = f'<a href="../results/{name}.csv" download>{words}</a>'
        text = f'<span id="file-{name}"></span>{text} {link}'
    return new_output("display_data", {"text/markdown": text})


def _fit_outputs(cell: NotebookNode, file: str, heading: str, site: Path) -> None:
    for position, output in enumerate(cell.outputs):
        if "image/png" in output.get("data", {}):
            cell.outputs[position] = _picture(output, f"{file}-{position}", heading, site)
        elif "text/markdown" in output.get("data", {}):
            cell.outputs[position] = _prose(output)


def _has_bare_value(cell: NotebookNode) -> bool:
    """Whether a cell shows only a value such as `(0, 0.5)`, which needs its code as a label."""
    return [list(output.get("data", {})) for output in cell.outputs] == [["text/plain"]]


def _as_document(cell: NotebookNode) -> list[NotebookNode]:
    """A cell without its code. Computed prose becomes a cell, so that its headings are real."""
    if cell.cell_type != "code":
        return [cell]
    return [
        new_markdown_cell(output.data["text/markdown"])
        if "text/markdown" in output.get("data", {})
        else new_code_cell("...", outputs=[output], metadata={"tags": ["remove-input"]})
        for output in cell.outputs
    ]


def notebook_page(name: str, source: str, site: Path) -> str:
    """A notebook with its code folded away, its figures described and its tables to download."""
    notebook, stem, heading = nbformat.reads(source, 4), Path(name).name, ""
    is_template = stem.startswith("4")
    for number, cell in enumerate(notebook.cells):
        if cell.cell_type == "markdown":
            heading = [heading, *re.findall(r"^#+ (.*)", cell.source, re.MULTILINE)][-1]
            cell.source = _site_links(with_attachments(cell))
        elif cell.cell_type == "code":
            if not (is_template or _has_bare_value(cell)):
                cell.metadata.tags = ["hide-input"]
            _fit_outputs(cell, f"{stem}-{number}", heading, site)
    if f"{name}.ipynb" == REPORT:
        notebook.cells = [part for cell in notebook.cells for part in _as_document(cell)]
        notebook.cells.insert(1, new_markdown_cell(_PDF_LINK))
    elif not stem.startswith("00"):  # the text refers to notebooks by their numbers
        notebook.cells[0].source = notebook.cells[0].source.replace("# ", f"# {stem[:2]} · ", 1)
    return nbformat.writes(notebook)
