#!/usr/bin/env bash
# Makes the files in tuned/ again. Within an experiment, every arm gets the same trials, seeds and settings.
set -euo pipefail

tune() {  # experiment, flags, arms...
    for arm in "${@:3}"; do
        textbook=$([ "$arm" != dyna-q ] || echo "-p model=samples")
        compose-zoo tune --experiment "$1" --arm "$arm" --out tuning $2 $textbook
    done
}

# Regret is undiscounted. Discounted, a pessimistic table can also stay stuck for whole episodes, which takes minutes.
undiscounted="-p gamma=1"
flat=prioritized-sweeping

tune composite-v1 "--seeds 5 $undiscounted" q-learning cq-l cq-l-plus counterfactual dyna-q $flat cq-planner
tune macro-v1 "--seeds 5 $undiscounted" q-learning ez-greedy action-repeat intra-option hmac hmac-plus dyna-q $flat macro-planner
tune lifelong-v1 "--seeds 5 $undiscounted" q-learning lovr1 lovr-plus all-goals dyna-q $flat landmark-planner

tune composite-v2 "--trials 20 --seeds 5 $undiscounted" q-learning cq-l cq-l-plus counterfactual dyna-q $flat shared-moves cq-planner
tune macro-v2 "--trials 20 --seeds 10 $undiscounted" q-learning hmac hmac-plus dyna-q $flat macro-planner
tune lifelong-v2 "--trials 15 --seeds 5 $undiscounted" q-learning lovr1 lovr-plus dyna-q $flat landmark-planner

tune classic-v1 "--trials 30 --seeds 10 $undiscounted" $flat {cq,macro,landmark}-planner q-learning hmac-plus dyna-q

tune options-v1 "--trials 20 --seeds 5" eigenoptions betweenness covering random
tune options-v1 "--trials 20 --seeds 5 $undiscounted" q-learning $flat
tune cql-elemental "--seeds 5 $undiscounted" one-for-one-tuned dyna-q
tune cql-composite "--seeds 5 $undiscounted" one-for-one-tuned cq-l-plus counterfactual dyna-q
tune cql-tuned "--seeds 12 --setting budget=1e5 $undiscounted" one-for-one-tuned cq-l-plus counterfactual dyna-q
tune cql-scale "--trials 20 --seeds 5 --setting budget=2e6 $undiscounted" one-for-one-tuned cq-l-plus counterfactual dyna-q
tune cql-command "--seeds 5 $undiscounted" {cq-l,q-learning}-{numbered,awaited} cq-l-spelled
tune cql-order "--seeds 5 $undiscounted" {cq-l,one-for-one}-{mixed,elemental-first,composite-first,in-turn}
tune office "--seeds 10" q-learning-tuned dyna-q crm-tuned hrm-tuned

for experiment in hmac-grid hmac-grid-slip; do
    tune $experiment "--seeds 16 $undiscounted" q-learning-tuned ez-greedy action-repeat dyna-q hmac-plus
done
for experiment in hmac-unseen hmac-unseen-slip; do
    tune $experiment "--seeds 16 $undiscounted" q-learning-tuned hmac-plus dyna-q
done
tune hmac-chain "--seeds 10" q-learning-tuned dyna-q
tune options-four-rooms "--seeds 12 $undiscounted" q-learning-tuned options-tuned intra-option dyna-q
tune option-critic "--seeds 20 -p gamma=0.99" option-critic-{4,8} actor-critic sarsa q-learning-tuned dyna-q
tune maxq-taxi "--seeds 8 --setting tests=1 $undiscounted" maxq maxq-no-abstraction q-learning dyna-q
tune macros-motifs "--seeds 6 $undiscounted" q-learning-tuned hmac-intra action-repeat hmac-plus dyna-q
tune macros-transfer "--seeds 5 $undiscounted" q-learning-tuned hmac-carried hmac-fresh dyna-q

# Greedy tests play no part in charged_regret, so they are cut short while tuning for it.
charged="--seeds 5 --metric charged_regret --setting test_limit=1 $undiscounted"
for experiment in lovr1-grid lovr1-grid-slip; do
    tune $experiment "$charged --setting tasks=40" q-learning-tuned-train lovr-plus lovr-plus-short all-goals dyna-q
done
tune lovr2-grid "$charged --setting tasks=40" lovr2-tuned
for experiment in lovr-unseen lovr-unseen-slip; do
    tune $experiment "$charged" q-learning-tuned-train lovr-plus lovr-plus-short all-goals dyna-q
done
# The one arm that is tuned for the thesis's own accounting, which counts the greedy tests.
for experiment in lovr1-grid lovr1-grid-slip lovr-unseen lovr-unseen-slip; do
    tune $experiment "--seeds 5 --metric total_regret --setting tasks=10 $undiscounted" q-learning-tuned
done

tune cql-networks "--trials 6 --seeds 5" dqn cq-dqn-exits cq-dqn-values
tune lovr2-pixels "--trials 3 --seeds 5 --setting tasks=1" dqn uvfa lovr2
tune deep-composite-v1 "--trials 12 --seeds 1 --setting only=[trial,letters]" compositional-dqn smdp-dqn dqn ppo $flat
tune deep-goals-v1 "--trials 12 --seeds 1 --setting only=[trial,maze]" lovr-dqn smdp-dqn dqn ppo $flat
tune deep-minigrid-v1 "--trials 12 --seeds 2 --setting only=[trial]" hmac-dqn smdp-dqn dqn ppo $flat
python -m baselines.zoo.config.tuned_parameters tuning/*.yaml
