"""A build may run the embedded model and draw a PDF in one process, in either order."""

import subprocess
import sys

import pytest

MODULES = ["pipeline.sessions.local.embedded", "uharfbuzz", "fontTools.varLib.iup"]


@pytest.mark.parametrize("order", [MODULES, MODULES[::-1]])
def test_llama_cpp_loads_beside_the_font_libraries(project, order):
    code = f"import {', '.join(order)}; print(pipeline.sessions.local.embedded.xllamacpp.CommonParams())"
    done = subprocess.run([sys.executable, "-c", code], env=project.env, capture_output=True, text=True)
    assert "CommonParams" in done.stdout, done.stderr
