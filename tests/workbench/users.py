import json
from base64 import b64decode

from cupcap.workbench.bench import Bench
from cupcap.workbench.materials import Materials


class User:
    """Acts on a bench as the page does, through JSON."""

    def __init__(self, materials=None, work=None):
        self.bench, self.work = Bench(materials or Materials()), work

    def __call__(self, do="show", **fields):
        reply = json.loads(json.dumps(self.bench.answer({"work": self.work, "action": {"do": do, **fields}})))
        self.work, self.view, self.notice, self.file = reply["work"], reply["view"], reply["notice"], reply.get("file")
        return self.view

    def take(self, rule, side=0, backwards=False, place=""):
        offers = self.view["sides"][side]["offers"]
        fits = [(each["rule"], each["backwards"]) == (rule, backwards) and place in each["place"] for each in offers]
        return self("take", number=fits.index(True), side=side)

    def export(self, what, suffix=""):
        self("export", name=what, text=suffix)
        assert self.file, self.notice
        return b64decode(self.file["base64"])

    def script(self):
        """Run the Python that is handed over, and return its variables."""
        exec(self.export("python"), variables := {})
        return variables

    def restarted(self):
        return User(self.bench.materials, self.work)
