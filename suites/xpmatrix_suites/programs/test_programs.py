from xpmatrix.session.items import suite_test

test_cell = suite_test("programs")
