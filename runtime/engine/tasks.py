"""Steps that are under way: each has asked for an effect and awaits its result."""

from collections import Counter, deque
from dataclasses import dataclass

from runtime.engine.effects import Delegated, Effect, Sleep, Steps, Stored
from runtime.engine.messages import Message
from runtime.engine.plan import PlannedNode


@dataclass(slots=True, eq=False)
class Task:
    number: int
    """That of its record, so the same in every replay."""
    node: PlannedNode
    message: Message
    steps: Steps
    effect: Effect
    is_step: bool = True
    """False for a loop's pause between passes, which has no outcome of its own."""

    @property
    def starts_run(self) -> bool:
        return isinstance(self.effect, Delegated) and self.effect.starts_run

    @property
    def awaits_store(self) -> bool:
        return isinstance(self.effect, Stored | Delegated)


class Tasks:
    def __init__(self) -> None:
        self.open: dict[int, Task] = {}
        self.per_node: Counter[PlannedNode] = Counter()
        self.blocking: Task | None = None
        self.dropped: list[int] = []
        """Those that the runtime should stop."""
        self.finished_count = 0
        self._fresh: deque[Task] = deque()

    def add(self, task: Task) -> None:
        self.open[task.number] = task
        self.per_node[task.node] += 1
        if isinstance(task.effect, Stored):
            self.blocking = task
        self._fresh.append(task)

    def start_timer(self, number: int, node: PlannedNode, message: Message, steps: Steps) -> None:
        effect = next(steps)
        assert isinstance(effect, Sleep)
        self.add(Task(number, node, message, steps, effect, is_step=False))

    def remove(self, number: int) -> Task | None:
        if task := self.open.pop(number, None):
            self.finished_count += 1
            self.per_node[task.node] -= 1
            if not self.per_node[task.node]:
                del self.per_node[task.node]
            if task is self.blocking:
                self.blocking = None
        return task

    def drop(self, number: int) -> None:
        self.remove(number)
        self.dropped.append(number)

    def take_back(self) -> None:
        """Hand out all that are open again, as to a new worker."""
        self._fresh = deque(self.open.values())
        self.dropped.clear()

    def hand_out(self) -> list[Task]:
        """The effects not yet given to the runtime. Calls and waits hold back while other steps can still go on."""
        if self.blocking:
            return [self._fresh.pop()] if self._fresh and self._fresh[-1] is self.blocking else []
        fresh = [task for task in self._fresh if self.open.get(task.number) is task]
        self._fresh.clear()
        return fresh
