"""Real vaults lose no text in a PDF."""

import re
import shutil
from collections import Counter

import pytest

from pipeline.document import tree
from pipeline.document.text import plain
from tests.render.pdf.reading import Pdf

pytestmark = pytest.mark.needs("corpus")
