from collections.abc import Container
from itertools import count


def free_name(wanted: str, joint: str, taken: Container[str]) -> str:
    """The name itself, or else with the first number from 2 on that makes it new."""
    return next(name for n in count(1) if (name := wanted if n == 1 else f"{wanted}{joint}{n}") not in taken)
