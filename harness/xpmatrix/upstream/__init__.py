"""Running array-api-tests, and importing its outcome as the suite `upstream`."""
