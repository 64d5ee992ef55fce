"""A scripted model that calls tools, and then writes its text."""

import json

from tests.sessions.scripted import Say


def acting(*steps, text="Done."):
    """Each step is a tool's name and its arguments."""
    calls = tuple((f"call{number}", *step) for number, step in enumerate(steps))
    return lambda call: Say(calls=calls) if calls and not call.results else text


def python(code):
    return "run_python", {"code": code}


def prepare(project, server, tools, *, outputs="md", sources="wiki/*.md", **settings):
    session = f"{{id: summary, prompt: Sum up., tools: [{tools}]}}"
    return project.write(
        {
            "wikibake.yaml": json.dumps(json.loads(server.settings()) | settings),
            "recipes/review.yaml": f"sources: [{sources}]\noutputs: [{outputs}]\nsessions:\n  - {session}\n",
        }
    )


def outcomes(project, server, *steps, text="Done.", env=None):
    """Build, and return what each step gave the model."""
    server.script = acting(*steps, text=text)
    project.run("build", "--refresh", env=env)
    return server.take()[-1].results
