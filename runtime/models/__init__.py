from runtime.models.flows import Flow, Secret, Version
from runtime.models.installation import AllowedHost, Worker
from runtime.models.memory import MemoryEntry, MemorySession
from runtime.models.runs import JournalChunk, Run, RunInput, Signal, TabEntry

__all__ = [
    "AllowedHost",
    "Flow",
    "JournalChunk",
    "MemoryEntry",
    "MemorySession",
    "Run",
    "RunInput",
    "Secret",
    "Signal",
    "TabEntry",
    "Version",
    "Worker",
]
