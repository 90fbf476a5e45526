import random

from rightpack.checking.layered_dict import LayeredDict


def test_each_version_stays_the_dict_that_it_was():
    rng, versions = random.Random(0), [(LayeredDict(), {})]
    for value in range(300):
        growing, plain = rng.choice(versions[-3:])
        added = dict.fromkeys(rng.sample(range(500), rng.choice([0, 1, 5, 40])), value)
        versions.append((growing | added, plain | added))
    assert len(versions[-1][1]) > 300
    assert all(
        (list(growing.items()), len(growing)) == (list(plain.items()), len(plain)) for growing, plain in versions
    )
