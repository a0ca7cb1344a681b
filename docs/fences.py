"""A Griffe extension that fences the docstrings' examples, which Markdown would take for quotations."""

import re

from griffe import Extension, Object


class FenceExamples(Extension):
    def on_instance(self, *, obj: Object, **_: object) -> None:
        if obj.docstring:
            obj.docstring.value = re.sub(r"(?m)^>>> .*(\n.+)*", "```pycon\n\\g<0>\n```", obj.docstring.value)
