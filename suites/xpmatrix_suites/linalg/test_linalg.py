import pytest

from xpmatrix.session.items import Item


@pytest.mark.xpm_suite("linalg")
def test_cell(cell: Item, request: pytest.FixtureRequest) -> None:
    cell.check(request)
