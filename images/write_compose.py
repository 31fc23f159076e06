"""Prints compose.yaml, with a worker for each built-in framework."""

import re
from pathlib import Path

import jinja2

from arena.frameworks import built_in_names
from arena.runtimes.containers import layout

IMAGES = Path(__file__).parent

if __name__ == "__main__":
    dockerfiles = "".join(path.read_text() for path in IMAGES.glob("*.Dockerfile"))
    defaults = dict(re.findall(r"^ARG (\w+)=(.+)", dockerfiles, re.MULTILINE))
    template = jinja2.Template((IMAGES / "compose.yaml.jinja").read_text(), undefined=jinja2.StrictUndefined)
    print(template.render(frameworks=built_in_names(), layout=layout, defaults=defaults))
