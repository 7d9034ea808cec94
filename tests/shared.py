"""Where the corpora and GitHub's reference files are, for the tests that read them."""

from pathlib import Path

import pytest

from tracebridge.optional import has_gensim

ROOT = Path(__file__).parents[1]
SHARED = ROOT.parent / "shared"

needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="../shared is absent")
needs_gensim = pytest.mark.skipif(not has_gensim(), reason="gensim does not build on this Python")
