import subprocess
import sys

import pytest

import assay
from assay.deep.extra import require_extra


def test_a_missing_extra_is_one_line_with_the_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(assay.AssayError, match=r'^a network needs .* pip install "\.\[deep\]"$'):
        require_extra("a network")


def test_no_public_name_imports_pytorch():
    code = "import sys; from assay.deep import *; import assay.cli; print('torch' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"
