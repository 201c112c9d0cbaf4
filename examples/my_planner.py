"""Prioritized sweeping (Moore and Atkeson 1993). Try `compose-zoo bench my_planner:MySweeping --suite macro` here."""

import heapq

from baselines.rules import NONE, Rule, Table, TabularAgent, Variable, best_value, discounted, epsilon_greedy


def put(rows, row):
    """Add a row to a short list, and return its place. If the list is full, the row takes over the last place."""
    for place in range(len(rows)):
        if rows[place] in (row, NONE) or place == len(rows) - 1:
            rows[place] = row
            break
    return place


class Sweeping(Rule):
    gamma = 0.99
    epsilon = 0.01
    q_init = 1.0  # an untried action keeps this value, so an optimistic one gets it tried
    backups = 50  # at most, after each real step
    q = Table("rows", "actions", initial="q_init")
    v = Table("rows", initial="q_init")
    tries = Table("rows", "actions")
    rewards = Table("rows", "actions")  # summed over the tries
    successors = Table("rows", "actions", 8, dtype=int, initial=NONE)
    weights = Table("rows", "actions", 8)  # the summed discounts of the tries that led to each successor
    predecessors = Table("rows", 16, dtype=int, initial=NONE)
    n_backups = Variable(0, int, lasts="always")  # `bench` reports a variable of this name

    def act(self, row):
        return epsilon_greedy(self.q[row], self.mask(row), self.epsilon, self.random)

    def learn(self, experience):
        row, action, next_row = experience.row, experience.action, experience.next_row
        reward, discount = discounted(experience, self.gamma)
        self.tries[row, action] += 1
        self.rewards[row, action] += reward
        self.weights[row, action, put(self.successors[row, action], next_row)] += discount
        put(self.predecessors[next_row], row)
        queue = [(0.0, row)]  # the row whose successor has changed most comes first
        for _ in range(self.backups):
            if queue:
                self.back_up(heapq.heappop(queue)[1], queue)

    def back_up(self, row, queue):
        for action, tries in enumerate(self.tries[row]):
            total = self.rewards[row, action]
            for place, successor in enumerate(self.successors[row, action]):
                total += self.weights[row, action, place] * self.v[successor]
            self.q[row, action] = total / tries if tries else self.q_init
        self.n_backups += self.n_actions
        old_value, self.v[row] = self.v[row], best_value(self.q[row], self.mask(row))
        change = abs(self.v[row] - old_value)
        for predecessor in self.predecessors[row]:
            if predecessor != NONE and change > 1e-3:
                heapq.heappush(queue, (-change, predecessor))


class MySweeping(TabularAgent):
    rule = Sweeping
