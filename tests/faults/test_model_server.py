"""A model server that fails between two calls of one session, for longer than it is retried."""

import pytest

from tests.faults import mill
from tests.sessions.scripted import Fail, Say

_FAULTS = {
    "stall": (None, "timed out"),
    "drop": (Say("Half of a sentence that nobody may publish.", stop="drop"), "without finishing it"),
    "429": (Fail(429, "slow down"), "429"),
    "500": (Fail(500, "out of order"), "500"),
}


@pytest.mark.parametrize("fault", _FAULTS)
def test_the_next_build_pays_only_for_what_is_missing(second, forker, server, tmp_path, fault):
    reply, cause = _FAULTS[fault]
    answered = []

    def script(call):
        if call.results and failing:
            return reply or server.closing.wait()
        if not call.results:  # a try that timed out may still be on its way
            answered.append(call)
        return mill.script(call)

    root, failing = second.copy(tmp_path), True
    server.script = script
    if fault == "stall":
        # The calls before it are made first, so that a busy machine cannot make one of them time out.
        reply = Fail(429, headers={"retry-after": "3600"})
        forker.run(root, "build", status=1)
        reply = None
        (root / "wikibake.yaml").write_text(server.settings(timeout=0.1))
    assert cause in forker.run(root, "build", status=1).said
    (root / "wikibake.yaml").write_text(server.settings())
    second.assert_whole(root)
    assert mill.files(root)["outputs/review/review.md"] == second.before["outputs/review/review.md"]

    failing = False
    forker.run(root, "build")
    assert len(answered) == second.requests.total() - 1
    # These count the tokens of the tries that failed, too.
    for name in ("lock/review/facts.json", "outputs/manifest.json"):
        (root / name).write_bytes(second.after[name])
    second.assert_as_clean(root)
