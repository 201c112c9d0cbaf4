#!/usr/bin/env bash
# Makes the files in tuned/ again. Within an experiment, every arm gets the same number of trials.
set -euo pipefail

tune() {  # experiment, flags, arms...
    for arm in "${@:3}"; do
        compose-zoo tune --experiment "$1" --arm "$arm" --out tuning $2
    done
}

tune hmac-grid "--seeds 48" q-learning-tuned ez-greedy action-repeat
tune hmac-grid-slip "--seeds 16" q-learning-tuned ez-greedy
tune hmac-unseen "--seeds 16" q-learning-tuned
tune lovr1-grid "--seeds 2 --setting tasks=20" q-learning-tuned lovr-plus
tune lovr-unseen "--seeds 2" q-learning-tuned lovr-plus all-goals dyna-q
tune lovr1-grid-slip "--seeds 1 --setting tasks=10 --env-arg max_episode_steps=3000" q-learning-tuned lovr-plus
tune hmac-chain "--seeds 4" q-learning-tuned

# Discounted, a pessimistic table can stay stuck for whole episodes, and such trials take minutes.
undiscounted="-p gamma=1"
tune hmac-grid "--seeds 48 $undiscounted" dyna-q hmac-plus
tune hmac-grid-slip "--seeds 16 $undiscounted" action-repeat dyna-q hmac-plus
tune hmac-unseen "--seeds 16 $undiscounted" hmac-plus
tune hmac-unseen-slip "--seeds 16 $undiscounted" q-learning-tuned hmac-plus
tune lovr1-grid "--seeds 1 --setting tasks=20 $undiscounted" all-goals
tune cql-elemental "--seeds 2 $undiscounted" one-for-one-tuned
tune cql-composite "--seeds 2 $undiscounted" one-for-one-tuned
tune cql-tuned "--seeds 12 --setting budget=1e5 $undiscounted" one-for-one-tuned cq-l-plus counterfactual
tune composite "--seeds 1 $undiscounted" q-learning cq-l cq-l-plus counterfactual
tune macro "--seeds 2 $undiscounted" q-learning ez-greedy action-repeat intra-option hmac hmac-plus
tune lifelong "--seeds 1 $undiscounted" q-learning lovr1 lovr-plus all-goals dyna-q
tune options-four-rooms "--seeds 12 $undiscounted" q-learning-tuned options-tuned intra-option
tune macros-motifs "--seeds 6 $undiscounted" q-learning-tuned hmac-intra action-repeat hmac-plus
tune macros-transfer "--seeds 1 $undiscounted" q-learning-tuned hmac-carried hmac-fresh
tune lovr-unseen-slip "--seeds 1 --setting tasks=10 $undiscounted" q-learning-tuned lovr-plus all-goals dyna-q
for experiment in lovr1-grid lovr1-grid-slip lovr-unseen lovr-unseen-slip; do
    tune $experiment "--seeds 2 --setting tasks=20 --metric train_regret $undiscounted" q-learning-tuned-train
done
tune cql-scale "--trials 20 --seeds 4 --setting budget=2e6 $undiscounted" one-for-one-tuned cq-l-plus counterfactual
tune lovr2-pixels "--trials 3 --seeds 1 --setting tasks=2 --setting episodes=150" dqn uvfa uvfa-reset lovr2
cp tuning/*.yaml "$(dirname "$0")/tuned"
