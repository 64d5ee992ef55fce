"""Incremental work: a step is fresh when the questions that it asked still get the same answers."""

from pipeline.engine.core import Answer, Engine, Reads
from pipeline.engine.jobs import Job
from pipeline.engine.rules import Question, Rule, given, rule

__all__ = ["Answer", "Engine", "Job", "Question", "Reads", "Rule", "given", "rule"]
