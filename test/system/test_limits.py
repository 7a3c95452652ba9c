import json
import re

import pytest

from moonyard import MoonyardError
from moonyard.world import prop_placement
from support.oversized_inputs import CASES, prop
from support.processes import output_of


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    one_thread = dict.fromkeys(("OPENBLAS_NUM_THREADS", "MALLOC_ARENA_MAX"), "1")
    program = (
        "import moonyard; from support import oversized_inputs; "
        + "moonyard.generate('moon_mare'); oversized_inputs.main()"
    )
    return json.loads(
        output_of(program, environment=one_thread, cwd=tmp_path_factory.mktemp("big"))
    )


@pytest.mark.parametrize("name", CASES)
def test_past_a_limit_the_refusal_names_it_and_needs_little_memory(results, name):
    kind, message, _ = results[name]
    assert kind == "MoonyardError", message
    assert re.search(CASES[name][1], message)
    assert len(message) < 1000


def test_the_faces_of_all_props_count_together(monkeypatch):
    monkeypatch.setitem(prop_placement.MAX_LOAD, "faces", 3000)  # five million take gigabytes
    prop(base="lunar_rock", count=2)
    with pytest.raises(MoonyardError, match=r"props\.a: .*over 3,000 faces in all"):
        prop(base="lunar_rock", count=3)
