"""A real Dask scheduler or worker on loopback: `dask_node.py scheduler`, or `dask_node.py ADDRESS QUIRK`.

It prints a line when it is ready, and a worker prints each job that it starts.
"""

import asyncio
import os
import pickle
import signal
import sys
import threading

import distributed


async def scheduler():
    options = {"dashboard": False, "dashboard_address": "127.0.0.1:0", "allowed_failures": 1}
    async with distributed.Scheduler(host="127.0.0.1", port=0, **options) as node:
        print(node.address, flush=True)
        await node.finished()


async def worker(address, quirk):
    options = {"dashboard": False, "dashboard_address": "127.0.0.1:0", "memory_limit": 0}
    async with distributed.Worker(address, host="127.0.0.1", nthreads=1, **options) as node:
        if quirk == "paused":
            node.status = distributed.Status.paused
        print("ready", flush=True)
        await node.finished()


def watch_jobs(quirk):
    import pipeline
    from pipeline.engine import remote

    attempt = remote._attempt

    def watched(job):
        secret = " LEAK" if b"hush-hush" in pickle.dumps(job) else ""
        print(f"{job.function.__name__} {job.at.path}{secret}", flush=True)
        if quirk == "mortal" or (quirk == "allergic" and "poison" in job.at.path):
            os.kill(os.getpid(), signal.SIGKILL)
        if quirk == "stuck":
            threading.Event().wait()
        if (outcome := attempt(job)) is None:
            print(f"handed back {job.at.path}", flush=True)
        return outcome

    remote._attempt = watched
    if quirk == "old":
        pipeline.__version__ = "0.0.1"


class NoWikibake:
    def find_spec(self, name, *_):
        if name == "pipeline":
            raise ModuleNotFoundError("No module named 'pipeline'", name=name)


def main(address, quirk=""):
    if address == "scheduler":
        return asyncio.run(scheduler())
    if quirk == "bare":
        sys.meta_path.insert(0, NoWikibake())
    else:
        watch_jobs(quirk)
    while quirk == "allergic" and os.fork():  # as Dask's nanny would, but with nothing to import again
        os.wait()
    return asyncio.run(worker(address, quirk))


if __name__ == "__main__":
    main(*sys.argv[1:])
