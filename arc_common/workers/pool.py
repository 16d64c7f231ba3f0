from arc_common.processes.pool import ProcessFailed, WorkerPool, memory_limit

__all__ = ["ProcessFailed", "WorkerPool", "memory_limit"]
