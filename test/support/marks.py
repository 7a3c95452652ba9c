"""Marks that several test files use."""

import pytest

# pytest resets the filter by which moonyard hides Gymnasium's advice to leave a -v0 task.
without_warnings = pytest.mark.filterwarnings("error", "ignore:.*is out of date")
