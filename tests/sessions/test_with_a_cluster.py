"""Sessions stay on the client, whatever becomes of the cluster."""

import socket

from tests.sessions.scripted import use


def test_a_models_query_needs_no_cluster_and_its_text_outlives_one_that_fails(studio, server):
    studio.write({"raw/sold.csv": "sold\n3\n4\n"})
    recipe = "sources: [raw/sold.csv]\nsessions: [{id: a, prompt: Sum up.}]\noutputs: [md]"
    server.script = ["Nothing to report."]
    studio.write({"recipes/review.yaml": recipe}).run("build")  # the file is now read, and cached
    text = "We sold 7.^[raw/sold.csv]"
    server.script = [use("query", data="raw/sold.csv", query="select sum(sold) from data"), text]
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{closed.getsockname()[1]}"
        wait = {"DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT": "100ms"}
        done = studio.run("build", "--refresh", "--scheduler", address, status=1, env=wait)
    assert "no Dask scheduler answers" in done.stderr
    assert (studio / "lock/review/a.md").read_text(encoding="utf-8") == f"{text}\n"
