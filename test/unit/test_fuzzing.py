"""A few edits of each format that we parse. `test/fuzz.py` goes on for minutes."""

import pytest

from support.fuzzing import FORMATS, Fuzzer


@pytest.mark.slow
@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("name", FORMATS)
def test_any_edit_of_a_file_is_refused_or_can_be_used(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert set(map(Fuzzer(name).is_accepted, range(40))) == {True, False}
