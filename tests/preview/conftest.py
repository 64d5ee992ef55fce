from tests.preview.watching import watching
from tests.sessions.conftest import server

__all__ = ["server", "watching"]
