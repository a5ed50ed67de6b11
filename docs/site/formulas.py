"""A page's formulas as MathML, which browsers draw without fetching a script."""

import re

import pypandoc
from docutils import nodes
from sphinx.util import logging


def _equations(line: str) -> list[str]:
    """The equations that stand side by side on a line, so that a narrow window can wrap them."""
    parts = [part for part in re.split(r"\\qquad|(?<=[,;])\s*\\quad", line) if part.strip()]
    pairs = ("{", "}"), (r"\left", r"\right"), (r"\begin", r"\end")
    whole = all(part.count(start) == part.count(end) for part in parts for start, end in pairs)
    return parts if whole else [line]


def _sources(node: nodes.Element) -> list[str]:
    """A formula as Markdown, one text for each equation."""
    line = " ".join(node.astext().split())
    if isinstance(node, nodes.math_block):
        return [f"$${equation}$$" for equation in _equations(line)]
    return [f"${line}$"]


def _mathml(sources: list[str]) -> list[str]:
    """Convert them in one call. Where pandoc cannot, the TeX stays."""
    paragraphs = "".join(f"\n\n<!-- next -->\n\n{source}" for source in sources)
    html = pypandoc.convert_text(
        paragraphs, "html", "commonmark+tex_math_dollars", ["--mathml"], verify_format=False
    )
    html = re.sub("(?s)<annotation .*?</annotation>|</?p>", "", html)
    return [formula.strip() for formula in html.split("<!-- next -->")[1:]]


def write_math(page: nodes.document) -> None:
    """Replace each formula of a page."""
    found = list(page.findall(lambda node: isinstance(node, nodes.math | nodes.math_block)))
    if not found:
        return
    converted = iter(_mathml([source for node in found for source in _sources(node)]))
    for node in found:
        parts = [next(converted) for _ in _sources(node)]
        if not all("<math" in part for part in parts):  # a reader's formula must not stop the site
            logging.getLogger(__name__).warning(f"shown as TeX: {node.astext()}", location=node)
        if isinstance(node, nodes.math_block):
            parts = ['<span class="formula">', *(f"<span>{p}</span>" for p in parts), "</span>"]
        node.replace_self(nodes.raw("", "".join(parts), format="html"))
