"""The sentences with which a report answers first: how the main claim fares, or where an arm ranks."""

import numpy as np

from baselines.zoo.report.data import Data, Verdict
from baselines.zoo.report.ranking import Rank
from baselines.zoo.report.statistics import short

PUBLISHED, OURS = "Published claims", "Our own tests"
_CLEAR_GAIN = 1.05  # an arm that stumbles on the goal a little more often than random actions has still learnt nothing


def grouped(verdicts: list[Verdict]) -> dict[str, list[Verdict]]:
    """Return the published claims apart from the experimenter's own. A kind without any is left out."""
    groups = {name: [one for one in verdicts if one.claim.is_ours == (name == OURS)] for name in (PUBLISHED, OURS)}
    return {name: group for name, group in groups.items() if group}


def of_main_claim(verdicts: list[Verdict]) -> str:
    """That is the first claim that compares arms, or else the first. Each of its variants has its own verdict."""
    comparisons = [one for one in verdicts if one.claim.checks[0].rivals]
    text = (comparisons or verdicts)[0].claim.text
    outcomes = [
        f"{one.outcome} ({one.claim.variant})" if one.claim.variant else one.outcome
        for one in verdicts
        if one.claim.text == text
    ]
    return f"{text.rstrip('.')}: {'; '.join(outcomes)}."


def _of_ranks(arms: list[str], ranks: list[Rank], data: Data) -> str:
    """Say where the best of these arms ranks."""
    place = next(place for place, rank in enumerate(ranks) if rank.arm in arms)
    best = ranks[place].arm
    sentences = [f"{best} ranks {place + 1} of {len(ranks)}{', the best of yours' if len(arms) > 1 else ''}."]
    if best != data.reference:
        sentences.append(
            f"Its regret is {ranks[place].regret} times that of {data.kind_of_reference}, {data.reference}."
        )
    if place > 0:
        sentences.append(f"First is {ranks[0].arm}, at {short(ranks[0].regret.value)}.")
    return " ".join(sentences + _against_random(arms, data))


def _against_random(arms: list[str], data: Data) -> list[str]:
    """A rank can hide that an arm has learnt nothing, and the wide interval of a few seeds that it has learnt much."""
    if data.random_arm is None:
        return []
    sentences = []
    unclear = []
    for arm in arms:
        gain = data.ratio(data.random_arm, arm, "relative_regret")
        is_in_doubt = gain.value < _CLEAR_GAIN or gain.low <= 1
        if arm == data.random_arm or not is_in_doubt:
            continue
        gains = np.divide(*data.paired(data.random_arm, arm, "relative_regret"))
        if gains.min() < _CLEAR_GAIN:
            unclear.append(arm)
        else:
            sentences.append(
                f"{arm} beats random actions on each of the {len(gains)} seeds, by a factor of {short(gains.min())} or "
                "more. It takes more seeds to tell by how much."
            )
    if unclear:
        verb = "is" if len(unclear) == 1 else "are"
        sentences.append(f"{', '.join(unclear)} {verb} not clearly better than random actions.")
    return sentences


def _of_means(data: Data, metric: str) -> str:
    means = {arm: data.mean(arm, metric) for arm in data.runs if len(data.values(arm, metric))}
    lowest, highest = (pick(means, key=lambda arm: means[arm].value) for pick in (min, max))
    if len(means) == 1:
        return f"The mean {metric} of {lowest} is {means[lowest]}."
    if lowest == highest:
        return f"Every arm has a mean {metric} of {short(means[lowest].value)}."
    return (
        f"The mean {metric} is lowest for {lowest}, at {means[lowest]}, and highest for {highest}, at {means[highest]}."
    )


def of_arms(data: Data, ranks: list[Rank]) -> str:
    """Say where a suite ranks the arms that it is about. Without claims, compare the arms."""
    arms = data.experiment.ranked_arms
    if finished := [rank.arm for rank in ranks if rank.arm in arms]:
        return _of_ranks(finished, ranks, data)
    if ranks:
        return f"{arms[0]} has no rank, since none of its runs has finished."
    if data.experiment.claims:
        return ""
    return _of_means(data, data.metrics[0]) if data.metrics else "No run has finished."
