"""A priority queue that lasts from one step to the next, and is saved with the agent."""

import numpy as np

from baselines.rules import Part, Table, Variable


class RowQueue(Part):
    """A binary heap that holds each row at most once, with the highest priority first."""

    queued_rows = Table("rows", dtype=np.int32)
    priorities = Table("rows")
    queue_positions = Table("rows", dtype=np.int32)  # of each row, counting from 1. It is 0 for one that is not queued
    queue_length = Variable(0, int)

    def clear(self) -> None:
        self.queue_positions[:] = 0
        self.queue_length = 0

    def top_priority(self) -> float:
        return self.priorities[0]

    def put(self, row: int, priority: float) -> None:
        """Add a row, or raise its priority."""
        position = self.queue_positions[row] - 1
        if position < 0:
            position = self.queue_length
            self.queue_length += 1
        elif priority <= self.priorities[position]:
            return
        while position > 0:
            parent = (position - 1) // 2
            if self.priorities[parent] >= priority:
                break
            self.store(position, self.queued_rows[parent], self.priorities[parent])
            position = parent
        self.store(position, row, priority)

    def pop(self) -> int:
        top = int(self.queued_rows[0])
        self.queue_length -= 1
        length = int(self.queue_length)
        last, priority = self.queued_rows[length], self.priorities[length]
        position = 0
        while 2 * position + 1 < length:
            child = 2 * position + 1
            if child + 1 < length and self.priorities[child + 1] > self.priorities[child]:
                child += 1
            if self.priorities[child] <= priority:
                break
            self.store(position, self.queued_rows[child], self.priorities[child])
            position = child
        self.store(position, last, priority)
        self.queue_positions[top] = 0
        return top

    def store(self, position: int, row: int, priority: float) -> None:
        self.queued_rows[position], self.priorities[position] = row, priority
        self.queue_positions[row] = position + 1
