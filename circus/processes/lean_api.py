"""Importing this loads DRF without the optional libraries that Circus has for other jobs, which saves 14 MiB."""

import sys
from importlib import import_module

_UNUSED = {"django.contrib.postgres", "markdown", "pygments", "requests"} - sys.modules.keys()

sys.modules.update(dict.fromkeys(_UNUSED))  # type: ignore[arg-type]
try:
    import_module("rest_framework.compat")
finally:
    for _name in _UNUSED:
        del sys.modules[_name]
