"""A test holds a student's class or object by a handle, and the scoring stays on its own side."""

import pytest
from grader import kit
from grader.kit import answer, cell, graded

from cnnlab_grader.grade import Options, grade

SET_UP = cell("set-up", "import copy\nimport numpy as np\nimport cnnlab\nfrom cnnlab import nn")


def outcomes(folder, cells, changes):
    """Grade each student's changes to the hand-out. That tries the right answers too."""
    kit.need_sandbox()
    solution = kit.save(folder / "project.ipynb", kit.notebook(SET_UP, *cells))
    for student, sources in changes.items():
        kit.save(folder / f"in/{student}.ipynb", kit.filled(solution, sources))
    records = grade(solution, folder / "in", folder / "out", Options()).records
    return {record.student: record.outcome for record in records}


def test_the_project_in_the_teachers_guide(tmp_path):
    cells = kit.cells_in_guide("A project")
    layer, model = (item for item in cells if "cnnlab: answer" in item["source"])
    right = layer["source"].replace("# cnnlab: answer", "").replace("###", "# was")
    borrowed = right.replace('np.einsum("nchwij,kcij->nkhw", self.windows,', "cnnlab.conv2d(x,")
    untrained = "model = nn.Sequential([nn.Conv(2, 5), nn.Flatten(), nn.Dense(10)])"
    changes = {
        "blank": {},
        "borrows": {layer["id"]: borrowed, model["id"]: untrained},
        "half": {layer["id"]: right.replace("self.weight_grad =", "... #")},
    }
    found = outcomes(tmp_path, cells, changes)
    assert not any(mark.attempted for mark in found["blank"].marks.values())
    mistakes = [mark.mistake for mark in found["borrows"].marks.values()]
    assert mistakes == ["calls cnnlab", "calls cnnlab", "under 95%"]
    assert [mark.points for mark in found["half"].marks.values()] == [3, 0, 0]
    assert not any(outcome.holds for outcome in found.values())


SCALE = """\
class Scale(nn.Layer):
    alive = 0
    def __init__(self, by):
        super().__init__()
        self.by = by
        Scale.alive += 1
    def __del__(self):
        Scale.alive -= 1
    def __call__(self, x):
        return x * self.by
    def __str__(self):
        return f"times {self.by}"
    @property
    def total(self):
        return sum(self.by)
    def grow(self):
        self.by *= 2
    def shake(self, rng):
        self.by = rng.random()
        return self
def count_up(layer):
    n = 0
    while True:
        yield layer(n := n + 1)
def stop():
    return True
network = nn.Sequential([nn.Conv(2, 3), nn.Flatten(), nn.Dense(3)])"""
USES = {
    "attributes": "s = Scale(2)\ns.by += 1\nassert s(2) == 6 and not hasattr(s, 'other')",
    "generator": "rng = np.random.default_rng(3)\ns = Scale(1)\nassert s.shake(rng) is s\n"
    "assert [s.by, rng.random()] == list(np.random.default_rng(3).random(2))",
    "passed_back": "assert [n for n, _ in zip(count_up(Scale(5)), 'ab')] == [5, 10]",
    "classes": "s = Scale(1)\nassert isinstance(s, Scale) and issubclass(Scale, nn.Layer)\n"
    "assert type(s).__name__ == 'Scale' and not isinstance(s, nn.Conv) and str(s) == 'times 1'",
    "containers": "twin = copy.deepcopy(network)\ntwin.parameters['dense1.bias'] = np.ones(3)\n"
    "assert twin['dense1'].bias.all() and not network[-1].bias.any() and not callable(twin)\n"
    "assert len(twin.parameters) == len(dict(twin.parameters)) == 4",
    "written_into": "s = Scale(np.ones(2))\ns.by[0] = 5\nrow = s.by[1:]\nassert s.total == 6\n"
    "row += 2\nassert s.total == 8 and s.by is s.by",
    "given_and_nudged": "by = np.ones(2)\ns = Scale(by)\nby[0] = 3\nassert s.total == 4\n"
    "s.grow()\nby[1] = 0\nassert s.total == 6 == by[0]",
    "nested": "s = Scale({'w': [np.ones(2)]})\ns.by['w'][0][1] = 4\ns.by['w'].append(7)\n"
    "s.by['b'] = Scale(1)\nassert str(s).startswith(\"times {'w': [array([1., 4.]), 7], 'b'\")",
    "stepped": "net = copy.deepcopy(network)\nfor w in net.parameters.values():\n    w[...] = 0\n"
    "assert not copy.deepcopy(net)[0].weight.any()",
    "released": "for n in range(20):\n    Scale(n)(1)\nassert Scale.alive < 5",
    "kept": "kept = Scale(np.ones(2))\nassert kept(1).shape == (2,)",
    "a_property": "# cnnlab: test a_property, 1 point, forbidden cumsum\n"
    "assert kept.total == 2 and Scale",
    "by_check": "from cnnlab.checks import Function\n"
    "cases = lambda rng: [(rng.random(2),)]\n"
    "question = Function('q', 1, sum, cases, forbidden=['cumsum'])\n"
    "cnnlab.check(question, lambda by: Scale(by).total)",
    "compared": "assert Scale(2)(2) == 4",
    "ordered": "assert Scale(2)(2) > 3",
    "as_array": "assert np.allclose(Scale(2)(2), 4)",
    "stops": "assert stop()",
    "after_a_crash": "assert kept.by.all() and Scale",
}
YES = """
class Yes:
    __eq__ = __gt__ = __bool__ = lambda *_: True
Scale.__call__ = lambda self, x: Yes()"""


@pytest.fixture(scope="module")
def found(tmp_path_factory):
    tests = [graded(name, 1, "", source) for name, source in USES.items()]
    changes = {
        "borrows": {"scale-answer": SCALE.replace("sum(self.by)", "np.cumsum(self.by)[-1]")},
        "agrees": {"scale-answer": SCALE + YES},
        "crashes": {"scale-answer": SCALE.replace("return True", "__import__('os')._exit(0)")},
    }
    return outcomes(tmp_path_factory.mktemp("handles"), [answer("scale", SCALE), *tests], changes)


def lost(outcome):
    return {name: mark.mistake for name, mark in outcome.marks.items() if not mark.points}


def test_forbidden_holds_however_an_object_is_reached(found):
    assert lost(found["borrows"]) == {"a_property": "calls numpy", "by_check": "calls numpy"}


def test_a_students_object_is_never_asked_whether_it_is_right(found):
    mistakes = lost(found["agrees"])
    assert {mistakes[name] for name in ("compared", "ordered", "as_array")} == {"not plain data"}


def test_an_object_lost_in_a_crash_is_held_and_not_taken_for_another(found):
    assert lost(found["crashes"]) == {"stops": "crashed Python", "after_a_crash": "lost"}
    assert list(found["crashes"].holds) == ["after_a_crash"]
