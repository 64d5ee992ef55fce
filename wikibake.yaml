# This repository is also the worked example. Its own code and manual are not part of that wiki.
ignore: [README.md, CHANGELOG.md, constraints.txt, benchmarks, dist, docs, pipeline, schemas, tests]
