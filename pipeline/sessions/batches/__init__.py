"""Calls made through batch APIs. A session stops at each, and a later build resumes it with the reply."""

from pathlib import Path

from pipeline.options import Options

REGISTER = "lock/batches.json"


def concern(root: Path, options: Options) -> bool:
    """Whether a build has anything to do with batches. Most need import no more of this package."""
    return not (options.locked or options.keep_stale) and (options.batch or (root / REGISTER).exists())
