"""Sphinx settings for `make html`: the stored notebooks and the docs, readable with no network."""

import json
import re
import shutil
import sys
from importlib.resources import files
from pathlib import Path

import pypandoc
from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.util import logging

from evidential.compendium.paths import manifest

sys.path.insert(0, str(Path(__file__).parent))

import pages
import report

project = html_title = "evidential"
extensions = ["myst_nb"]
root_doc = "docs/site/contents"
include_patterns = ["README.md", "CHANGELOG.md", "docs/*.md", "docs/site/*.md", "data/**README.md"]
include_patterns += manifest("notebooks")
nb_execution_mode = "off"
nb_merge_streams = True
nb_render_markdown_format = "myst"
nb_code_prompt_show, nb_code_prompt_hide = "Show the code", "Hide the code"
myst_enable_extensions = ["dollarmath"]
myst_dmath_double_inline = True
myst_heading_anchors = 3
html_theme = "furo"
html_show_copyright = html_copy_source = html_show_search_summary = html_use_index = False
html_static_path = ["static"]
html_extra_path = ["index.html"]
html_css_files = ["site.css"]


def write_math(app: Sphinx, page: nodes.document) -> None:
    """Turn a page's formulas into MathML, which browsers draw without fetching a script."""
    found = list(page.findall(lambda node: isinstance(node, nodes.math | nodes.math_block)))
    marks = ["$$" if isinstance(node, nodes.math_block) else "$" for node in found]
    source = [m + " ".join(node.astext().split()) + m for m, node in zip(marks, found, strict=True)]
    if not source:
        return
    html = pypandoc.convert_text(
        "\n\n".join(source), "html", "markdown", ["--mathml"], verify_format=False
    )
    for node, formula in zip(found, re.findall("(?s)<p>(.*?)</p>", html), strict=True):
        if "<math" not in formula:  # a reader's formula must not stop the site
            logging.getLogger(__name__).warning(f"shown as TeX: {node.astext()}", location=node)
        formula = re.sub("(?s)<annotation .*?</annotation>", "", formula)
        if isinstance(node, nodes.math_block):
            formula = f'<span class="formula">{formula}</span>'
        node.replace_self(nodes.raw("", formula, format="html"))


def prepare(app: Sphinx, name: str, source: list[str]) -> None:
    """Fit a notebook to the site, or add to a page what comes from the results."""
    if name.startswith("notebooks/"):
        source[0] = pages.notebook_page(name, source[0], Path(app.outdir))
    elif name in pages.GENERATED:
        source[0] += f"\n{pages.GENERATED[name]()}\n"


def index_items(app: Sphinx, page: nodes.document) -> None:
    """Let a search for "Table 14" lead with the place where that table is rebuilt."""
    entries = [
        ("single", words, anchor, "main", None)
        for (paper, item), (notebook, anchor) in pages.places().items()
        for words in (item, f"{paper} {item}", f"{paper} paper {item}")
        if app.env.docname == f"notebooks/{notebook}"
    ]
    page.append(addnodes.index(entries=entries))


def add_table_component(app: Sphinx, name: str, *_: object) -> None:
    """DataTables, as the package itables ships it, for the ledger's page alone."""
    if name == "docs/site/claims":
        app.add_css_file("datatables.css")
        app.add_js_file("datatables.js")
        app.add_js_file("ledger.js")


def add_files(app: Sphinx, error: Exception | None) -> None:
    """Put the table component, the results, the figures and the PDF beside the pages."""
    if error:
        return
    site, component = Path(app.outdir), files("itables") / "html"
    # A page opened from a disk may not load a module from a file, but may from a string.
    module = json.dumps((component / "dt_bundle.js").read_text("utf-8"))
    (site / "_static/datatables.js").write_text(f"const dataTablesModule = {module};", "utf-8")
    (site / "_static/datatables.css").write_bytes((component / "dt_bundle.css").read_bytes())
    for name in pages.downloads():
        (site / name).parent.mkdir(exist_ok=True)
        shutil.copyfile(pages.ROOT / name, site / name)
    report.write_pdf(pages.ROOT, site / "report.pdf")


def setup(app: Sphinx) -> None:
    """Register the hooks."""
    app.connect("doctree-read", write_math)
    app.connect("source-read", prepare)
    app.connect("doctree-read", index_items)
    app.connect("html-page-context", add_table_component)
    app.connect("build-finished", add_files)
