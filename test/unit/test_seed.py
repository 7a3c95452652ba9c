import numpy as np
import pytest

from moonyard import MoonyardError
from moonyard.seed import Seed


def test_a_stream_depends_on_its_root_and_its_whole_path():
    seeds = [
        Seed(1),
        Seed(2),
        Seed(1).child("a"),
        Seed(1).child("a", "b"),
        Seed(1).child("ab"),
        Seed(1).child(1),
        Seed(1).child("1"),
    ]
    assert len({seed.rng().random() for seed in seeds}) == len(seeds)
    assert Seed(np.int64(1)).child("a").child("b").integer() == Seed(1).child("a", "b").integer()
    assert Seed(1).child(np.int64(2)).integer() == Seed(1).child(2).integer()


def test_sequences_of_neighbouring_roots_share_no_episode():
    episodes = [Seed(root).episode(index) for root in range(20) for index in range(50)]
    assert len(set(episodes)) == len(episodes)
    assert max(episodes) < 2**63


@pytest.mark.parametrize("root", [-1, 2**63, 1.5, "7", None, True])
def test_a_bad_seed_is_refused(root):
    with pytest.raises(MoonyardError, match="whole number"):
        Seed(root)
