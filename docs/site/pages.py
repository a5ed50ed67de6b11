"""The parts of the site that come from the notebooks' outputs and from the ledger."""

import base64
import json
import re
from collections.abc import Iterator
from functools import cache
from html import escape
from pathlib import Path

import nbformat
import pandas as pd
from nbformat import NotebookNode

from evidential.compendium.ledger import LEDGER, anchor, read_text_table
from evidential.compendium.paths import REPORT, manifest

ROOT = Path(__file__).parents[2]
_DEEP_LINK = re.compile(r"\[([^][]+)\]\(([\w-]+)\.ipynb#([\w-]+)\)")
_PDF_LINK = '<p class="get"><a href="../report.pdf">Download this report as a PDF</a></p>'


@cache
def _notebooks() -> dict[str, NotebookNode]:
    return {Path(name).stem: nbformat.read(ROOT / name, 4) for name in manifest("notebooks")}


def _outputs(notebook: NotebookNode) -> Iterator[NotebookNode]:
    return (out for cell in notebook.cells for out in cell.get("outputs", []) if "data" in out)


def _html(content: str) -> NotebookNode:
    return nbformat.v4.new_output("display_data", {"text/html": content})


def _deep_links(markdown: str) -> str:
    """Links to a place in a notebook, as HTML, because Sphinx knows only of headings."""
    return _DEEP_LINK.sub(r'<a href="\2.html#\3">\1</a>', markdown)


def _picture(output: NotebookNode, file: str, heading: str, site: Path) -> NotebookNode:
    """A figure that opens at full size, described by its caption or else by its section."""
    name = output.metadata.get("figure")
    alt = output.metadata.get("image/png", {}).get("alt") or f"A figure in the section: {heading}"
    if name:
        source, large, place = f"figures/{name}.png", f"figures/{name}.svg", f' id="file-{name}"'
    else:
        source, large, place = f"_images/{file}.png", f"_images/{file}.png", ""
        (site / "_images").mkdir(parents=True, exist_ok=True)
        (site / source).write_bytes(base64.b64decode(output.data["image/png"]))
    image = f'<img src="../{source}" alt="{escape(alt)}">'
    return _html(f'<a class="figure"{place} href="../{large}" title="Enlarge">{image}</a>')


def notebook_page(name: str, source: str, site: Path) -> str:
    """A notebook with its code folded away, its figures described and its tables to download."""
    notebook, heading = nbformat.reads(source, 4), ""
    is_report = f"{name}.ipynb" == REPORT
    if (label := Path(name).name[:2]) != "00":  # the text refers to notebooks by their numbers
        notebook.cells[0].source = notebook.cells[0].source.replace("# ", f"# {label} · ", 1)
    for number, cell in enumerate(notebook.cells):
        if cell.cell_type == "markdown":
            heading = [heading, *re.findall(r"^#+ (.*)", cell.source, re.MULTILINE)][-1]
            cell.source = _deep_links(cell.source) + f"\n\n{_PDF_LINK}" * (is_report and not number)
        elif cell.cell_type == "code" and not name.startswith("notebooks/4"):  # not the templates
            cell.metadata.tags = ["remove-input" if is_report else "hide-input"]
        for position, output in enumerate(cell.get("outputs", [])):
            if "image/png" in output.get("data", {}):
                file = f"{Path(name).name}-{number}-{position}"
                cell.outputs[position] = _picture(output, file, heading, site)
            elif "text/markdown" in output.get("data", {}):
                text = _deep_links(output.data["text/markdown"])
                if table := output.metadata.get("table"):
                    link = f'<a href="../results/{table}.csv" download>Download</a>'
                    text = f'<span id="file-{table}"></span>{text} {link}'
                output.data["text/markdown"] = text
    return nbformat.writes(notebook)


@cache
def places() -> dict[tuple[str, str], tuple[str, str]]:
    """By paper and item, the notebook and the anchor at which the item is rebuilt."""
    first_rows = read_text_table(ROOT / LEDGER).drop_duplicates(["paper", "item"])
    found = {
        (row.paper, row.item): (Path(row.notebook).stem, anchor(row.id))
        for row in first_rows.itertuples()
    }
    for stem, notebook in _notebooks().items():
        for output in _outputs(notebook) if f"notebooks/{stem}.ipynb" != REPORT else ():
            name = output.metadata.get("figure") or output.metadata.get("table", "")
            if match := re.fullmatch(r"(fusion|ranking)-(fig|table)(\d+)", name):
                paper, kind, number = match.groups()
                if kind == "fig":
                    found[paper, f"Figure {number}"] = stem, f"file-{name}"
                else:
                    found.setdefault((paper, f"Table {number}"), (stem, f"file-{name}"))
    return found


def index_of_papers() -> str:
    """Each paper's items in its own order, with their verdicts, linked to their notebooks."""
    ledger, contents = read_text_table(ROOT / LEDGER), pd.read_csv(ROOT / "docs/site/papers.csv")
    unlisted = places().keys() - set(zip(contents.paper, contents["item"], strict=True))
    contents = pd.concat([contents, pd.DataFrame(sorted(unlisted), columns=["paper", "item"])])
    lines = []
    for paper, items in contents.fillna("").groupby("paper"):
        lines += [f"\n## The {paper} paper\n", "| Item | About | Verdicts |", "|---|---|---|"]
        for _, item, about in items.itertuples(index=False):
            if (paper, item) not in places():
                lines += [f"| **{item}** | **{about}** | |"] * bool(
                    re.fullmatch(r"Section \d", item)
                )
                continue
            verdicts = ledger.verdict[(ledger.paper == paper) & (ledger["item"] == item)]
            tally = ", ".join(f"{n} {verdict}" for verdict, n in verdicts.value_counts().items())
            page = "../../notebooks/{}.html#{}".format(*places()[paper, item])
            rows = f"claims.html?paper={paper}&amp;q={item.replace(' ', '+')}"
            lines.append(
                f'| <a href="{page}">{item}</a> | {about} | <a href="{rows}">{tally}</a> |'
            )
    return "\n".join(lines)


def ledger_rows() -> str:
    """The ledger as data for ledger.js, each row with the address of its computation."""
    rows = read_text_table(ROOT / LEDGER)
    pages = "../../notebooks/" + rows.notebook.str.removesuffix(".ipynb") + ".html#"
    records = rows.assign(link=pages + rows.id.map(anchor)).to_dict("records")
    content = json.dumps(records).replace("<", r"\u003c")
    return f'<script type="application/json" id="ledger-rows">{content}</script>'


def downloads() -> list[str]:
    """The results and figures that the build wrote."""
    written = [
        book.metadata.get("evidential", {}).get("writes", []) for book in _notebooks().values()
    ]
    return [LEDGER, *(name for names in written for name in names if not name.startswith("build/"))]


def list_of_downloads() -> str:
    """Every result and figure, by the notebook that writes it."""
    lines = []
    for stem, notebook in _notebooks().items():
        written = notebook.metadata.get("evidential", {}).get("writes", [])
        links = [
            f'<a href="../../{name}" download>{Path(name).name}</a>'
            for name in written
            if name.startswith("results/") or name.endswith(".svg")
        ]
        if links:
            lines.append(f"- [{stem}](/notebooks/{stem}.ipynb): {', '.join(links)}")
    return "\n".join(lines)


GENERATED = {
    "docs/site/claims": ledger_rows,
    "docs/site/papers": index_of_papers,
    "docs/site/downloads": list_of_downloads,
}
