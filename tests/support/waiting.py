import time


def until(condition, seconds=30):
    """Poll until the condition gives something true, and return that."""
    give_up_at, pause_seconds = time.monotonic() + seconds, 0.02
    while time.monotonic() < give_up_at:
        if found := condition():
            return found
        time.sleep(pause_seconds := min(pause_seconds * 1.3, 0.2))
    raise TimeoutError(f"Waited {seconds} s in vain")
