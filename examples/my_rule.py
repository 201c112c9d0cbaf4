"""Q-learning as a rule of your own. Try `compose-zoo bench my_rule:MyQLearning --suite macro` in this folder."""

from baselines.rules import Rule, Table, TabularAgent, any_allowed, best_value, discounted, first_best


class MyRule(Rule):
    learning_rate = 0.1
    gamma = 0.99
    epsilon = 0.1
    q = Table("rows", "actions")

    def act(self, row):
        if self.random.uniform() < self.epsilon:
            return any_allowed(self.mask(row), self.random)
        return first_best(self.q[row], self.mask(row))

    def learn(self, experience):
        row, action, next_row = experience.row, experience.action, experience.next_row
        reward, discount = discounted(experience, self.gamma)
        target = reward + discount * best_value(self.q[next_row], self.mask(next_row))
        self.q[row, action] += self.learning_rate * (target - self.q[row, action])


class MyQLearning(TabularAgent):
    rule = MyRule
