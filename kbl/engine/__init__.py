"""Relations, join planning, the fixpoint with its two executors, and incremental upkeep."""
