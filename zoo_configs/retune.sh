#!/usr/bin/env bash
# Makes the files in tuned/ again. Within an experiment, every arm gets the same number of trials and seeds.
set -euo pipefail

tune() {  # experiment, flags, arms...
    for arm in "${@:3}"; do
        compose-zoo tune --experiment "$1" --arm "$arm" --out tuning $2
    done
}

for slip in "" -slip; do
    tune "hmac-grid$slip" "--seeds 16" q-learning-tuned ez-greedy action-repeat hmac-plus
    tune "hmac-unseen$slip" "--seeds 16" q-learning-tuned hmac-plus
    tune "lovr1-grid$slip" "--seeds 2 --setting tasks=20" q-learning-tuned lovr-plus
    tune "lovr-unseen$slip" "--seeds 2" q-learning-tuned lovr-plus all-goals dyna-q
done
tune lovr1-grid "--seeds 2 --setting tasks=20" all-goals
tune hmac-chain "--seeds 8" q-learning-tuned
tune cql-elemental "" one-for-one-tuned
tune cql-composite "" one-for-one-tuned
tune cql-tuned "--setting budget=1e5" one-for-one-tuned cq-l-plus counterfactual
tune cql-scale "--seeds 1 --setting budget=2e6" one-for-one-tuned cq-l-plus counterfactual
tune options-four-rooms "" q-learning-tuned options-tuned intra-option
tune macros-motifs "" q-learning-tuned hmac-intra action-repeat hmac-plus
tune macros-transfer "--seeds 2" q-learning-tuned hmac-carried hmac-fresh
tune composite "--seeds 2" q-learning cq-l cq-l-plus counterfactual
tune macro "--seeds 2" q-learning ez-greedy action-repeat intra-option hmac hmac-plus
tune lifelong "--seeds 2" q-learning lovr1 lovr-plus all-goals dyna-q
tune lovr2-pixels "--trials 3 --seeds 1 --setting tasks=2 --setting episodes=150" dqn uvfa uvfa-reset lovr2
cp tuning/*.yaml "$(dirname "$0")/tuned"
