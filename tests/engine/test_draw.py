from xpmatrix.inputs.draw import draw_batch

DRAWS = """
import sys
from hypothesis import strategies
from xpmatrix.inputs.draw import draw_batch
if sys.argv[1:]:
    import constants
print(draw_batch(lambda draw: draw(strategies.integers(0, 10**6)), "int8", 1, 0, 300))
"""


def test_local_modules_do_not_change_what_is_drawn(project):
    project.write("constants.py", f"VALUES = {list(range(500_000, 500_400))}")
    project.write("draws.py", DRAWS)
    alone, beside = project.python("draws.py"), project.python("draws.py", "with constants")
    assert alone.status == 0
    assert alone.out == beside.out
    assert not (project.root / ".hypothesis").exists()


def test_a_repeated_structure_gets_fresh_values():
    arrays = draw_batch(lambda draw: draw.ordinary(4).tobytes(), "float32", 1, 0, 20)
    assert len(set(arrays)) == 20


def test_the_seed_decides_the_cases():
    def shapes(seed):
        return draw_batch(lambda draw: draw.shape(), "float32", seed, 0, 10)

    assert shapes(1) == shapes(1) != shapes(2)
