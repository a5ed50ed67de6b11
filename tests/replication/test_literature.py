"""Worked examples from other publications; each case in the file carries its citation."""

import json
from pathlib import Path

import numpy as np
import pytest

from evidential.core.divergence import bjs, jousselme
from evidential.core.evidence import Evidence, deng_entropy, discount, pignistic
from evidential.fusion.rules import combine

CASES = json.loads(Path(__file__).with_name("literature_cases.json").read_bytes())


def by_name(m):
    return dict(zip((name.replace("|", ",") for name in m.names), m.masses, strict=True))


COMPUTE = {
    "dempster": lambda m, _: by_name(combine(m, "dempster").fused.focal()),
    "murphy": lambda m, _: by_name(combine(m, "murphy").fused.focal()),
    "xiao_bjs_entropy": lambda m, _: by_name(combine(m, "xiao").fused.focal()),
    "bjs_matrix": lambda m, _: bjs(m),
    "discount": lambda m, inputs: by_name(discount(m[0], inputs["reliability"])),
    "pignistic": lambda m, _: dict(zip(m.frame, pignistic(m[0]), strict=True)),
    "jousselme": lambda m, _: jousselme(m)[-1, :-1],
    "deng_entropy": lambda m, _: deng_entropy(m[0]),
}


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_published_example(case):
    inputs, expected = case["inputs"], case["expected"]
    sources = [*inputs["masses"], *filter(None, [inputs.get("reference")])]
    sources = [{name.replace(",", "|"): mass for name, mass in m.items()} for m in sources]
    ours = COMPUTE[case["kind"]](Evidence.of(sources, inputs["frame"]), inputs)
    expected = np.array(expected) if isinstance(expected, list) else expected
    assert ours == pytest.approx(expected, abs=case["tolerance"])
