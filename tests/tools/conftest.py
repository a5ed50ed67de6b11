"""What the tests of the tools share."""

import pytest

from evidential.tools.advice import in_shell


@pytest.fixture
def shell_advice():
    """Messages give their advice as flags."""
    with in_shell():
        yield
