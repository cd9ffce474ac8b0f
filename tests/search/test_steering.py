from xcheck.search.steering import Steering
from xcheck.spec.conditions import Condition
from xcheck.spec.rng import Rng


def test_a_bold_batch_enters_every_trigger_but_those_that_hang_or_spoil_the_device():
    crashes, hangs, spoils = (Condition.parse([name]) for name in ("new_axis", "huge_index", "outside_index"))
    steering = Steering(Rng(0))
    steering.chances = {crashes: 0.04, hangs: 0, spoils: 0.04}
    steering.spoil_device.add(spoils)
    closed = [condition for _ in range(100) for condition in steering.closed(boldness=25)]
    assert (closed.count(crashes), closed.count(hangs)) == (0, 100) and closed.count(spoils) > 80
