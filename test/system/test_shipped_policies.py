"""The policies that moonyard ships still do as well as the docs say."""

import pytest

from support.recordings import run


@pytest.mark.parametrize(
    ("env", "agent", "episodes", "least"),
    [
        # The usual rates are 79%, 87% and 99%. Each limit catches a fall of 15 points about nine times
        # in ten, and passes the usual rate about 99 times in 100 on a build whose episodes differ.
        ("Navigate-v0", "pretrained", 120, 0.73),
        ("Navigate-v1", "pretrained", 100, 0.79),
        ("Push-v0", "student", 32, 0.93),
        # Its usual rate is 67%. These few episodes catch only a fall towards blind driving's 31%.
        ("Navigate-v1", "pretrained_camera", 40, 0.47),
        # These are slow, and catch only a policy that has stopped working.
        ("Walk-v0", "pretrained", 10, 0.8),
        ("Push-v1", "student", 8, 0.5),
    ],
)
def test_a_shipped_policy_keeps_its_success_rate(env, agent, episodes, least):
    options = "--suite", "test", "--engine", "mujoco", "--episodes", episodes
    score = run("evaluate", env, "--agent", agent, *options)
    assert (score["episodes"], score["errors"]) == (episodes, 0)
    assert score["success_rate"] >= least
