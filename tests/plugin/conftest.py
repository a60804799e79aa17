import textwrap

import pytest
from fake_lab import FakeLab
from support import Outcome


@pytest.fixture
def fake_lab():
    return FakeLab()


@pytest.fixture
def suite(pytester, fake_lab):
    """``suite(source, *options)`` runs rows on the fake lab, against the first sample."""

    def run(source, *options):
        imports = "import pytest\nfrom tigersetup_lab.api import *\n"
        pytester.makepyfile(test_rows=imports + textwrap.dedent(source))
        name = f"run-{len(list(pytester.path.glob('results/*')))}"
        result = pytester.runpytest_inprocess(
            f"--lab-run={name}", *options, plugins=[fake_lab], no_reraise_ctrlc=True
        )
        output = "\n".join(result.outlines + result.errlines)
        return Outcome(result.ret, output, pytester.path / "results" / name)

    return run
