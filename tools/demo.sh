#!/bin/sh
# Installs wavescope into .venv, audits the sample, and writes report.html and port.patch.
set -eu
cd "$(dirname "$0")/.."
[ -x .venv/bin/pip ] || python3 -m venv .venv
.venv/bin/pip install --quiet --disable-pip-version-check --editable .
.venv/bin/wavescope audit samples/tinyllm --html report.html
.venv/bin/wavescope fix samples/tinyllm >port.patch
