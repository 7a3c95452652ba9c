from contextlib import closing

import numpy as np
import pytest

import moonyard
from support.scenes import make

BRIEF = {"engine": "mujoco", "overrides": {"task.time_limit": {"choice": [0.2, 0.4]}}}


def test_it_equals_sb3s_own_over_single_environments_and_ppo_trains_on_it(tmp_path, monkeypatch):
    from stable_baselines3 import PPO
    from stable_baselines3.common.monitor import Monitor
    from stable_baselines3.common.vec_env import DummyVecEnv

    monkeypatch.setenv("SB3_LOGDIR", str(tmp_path))  # or its logger leaves a folder in /tmp
    theirs = DummyVecEnv([lambda: Monitor(make(**BRIEF))] * 3)
    with closing(moonyard.make_sb3_env(num_envs=3, workers=2, **BRIEF)) as ours, closing(theirs):
        assert ours.seed(4) == theirs.seed(4)
        assert np.array_equal(ours.reset(), theirs.reset())
        endings = 0
        for actions in np.random.default_rng(0).uniform(-1, 1, (9, 3, 2)).astype(np.float32):
            (*arrays, infos), (*expected, expected_infos) = ours.step(actions), theirs.step(actions)
            assert all(map(np.array_equal, arrays, expected))
            for info, reference in zip(infos, expected_infos, strict=True):
                assert info.keys() == reference.keys()
                if "episode" in info:
                    endings += 1
                    assert np.array_equal(
                        info["terminal_observation"], reference["terminal_observation"]
                    )
                    assert info["episode"] == pytest.approx(
                        {key: reference["episode"][key] for key in "rl"}, abs=1e-5
                    )
        assert endings >= 6
        for envs in (ours, theirs):
            envs.set_attr("label", str.upper, indices=[0, 2])
            assert envs.env_method("label", "a", indices=-1) == ["A"]
            assert not envs.has_attr("action_masks")
        assert [w.seed for w in ours.get_attr("world")] == [
            w.seed for w in theirs.get_attr("world")
        ]

        model = PPO("MlpPolicy", ours, n_steps=8, batch_size=24, n_epochs=1, device="cpu").learn(48)
        assert {episode["l"] for episode in model.ep_info_buffer} == {2, 4}
