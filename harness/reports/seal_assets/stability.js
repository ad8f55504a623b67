// The figures of harness/conservation/outcomes.py.

const LOOP_CONDITIONS = ["baseline", "compression", "gate", "verified"];
const LOOP_TESTS = { stability: "recursion", fidelity: "sweep" };

const trialsOf = (outcomes, condition) =>
  outcomes.flatMap((o) => column(o, "trials")).filter((trial) => trial.condition === condition);
const scored = (outcomes, condition, test) =>
  trialsOf(outcomes, condition).filter((trial) => trial.test === test && trial.scores.length);

function keptBy(trial, drift = "drift") {
  const scores = trial.test === "recursion" ? trial.scores.slice(-1) : trial.scores;
  return 1 - sum(pluck(scores, drift)) / scores.length;
}

function loopGains(outcome, condition, test) {
  const baseline = new Map(scored([outcome], "baseline", test).map((trial) => [trial.seed, keptBy(trial)]));
  const paired = scored([outcome], condition, test).filter((trial) => baseline.has(trial.seed));
  return paired.map((trial) => keptBy(trial) - baseline.get(trial.seed));
}

function loopCondition(outcomes, condition) {
  const [recursions, sweeps] = Object.values(LOOP_TESTS).map((test) => scored(outcomes, condition, test));
  const steps = pluck(recursions, "scores").flat();
  const finals = recursions.map((trial) => trial.scores.at(-1));
  const kept = (trials, drift) => mean(trials.map((trial) => keptBy(trial, drift)));
  return {
    stability: kept(recursions),
    stability_to_original: kept(recursions, "drift_from_original"),
    both_ways: mean(pluck(finals, "both_ways")),
    accepted: mean(finals.map((score) => score.verdict === "accept")),
    rejected: mean(finals.map((score) => score.verdict === "reject")),
    copy_rate: mean(pluck(steps, "is_copy")),
    repeat_rate: mean(pluck(steps, "is_repeat")),
    novelty: mean(pluck(steps, "novelty")),
    length: mean(pluck(finals, "length")),
    retries: sum(pluck(steps, "retries")),
    fidelity: kept(sweeps),
    fidelity_to_original: kept(sweeps, "drift_from_original"),
    cut_rate: mean(pluck(pluck(sweeps, "scores").flat(), "cut")),
    errors: trialsOf(outcomes, condition).length - recursions.length - sweeps.length,
  };
}

function againstBaseline(outcomes, condition, { confidence, terms: { tie } }) {
  const metrics = {};
  for (const [figure, test] of Object.entries(LOOP_TESTS)) {
    const bySignal = outcomes.map((outcome) => loopGains(outcome, condition, test));
    const means = known(bySignal.map(mean)).sort((one, other) => one - other);
    const figures = {
      ...gainInterval(outcomes.length === 1 ? bySignal[0] : means, confidence),
      gain_smallest: means.at(0) ?? null,
      gain_largest: means.at(-1) ?? null,
      wins: sum(means.map((gain) => gain > tie)),
      losses: sum(means.map((gain) => gain < -tie)),
    };
    Object.assign(metrics, prefixed(`${condition}_${figure}`, figures));
  }
  return metrics;
}

function loopMetrics(outcomes, protocol) {
  const trials = pluck(outcomes, "trials").flat();
  return Object.assign(
    {
      n: outcomes.length,
      error_rate: share(sum(trials.map((trial) => !trial.scores.length)), trials.length),
      kernel_fidelity: mean(known(pluck(outcomes, "kernel_drift")).map((drift) => 1 - drift)),
      oracle_independent: mean(pluck(outcomes, "oracle_independent")),
    },
    ...LOOP_CONDITIONS.map((condition) => prefixed(condition, loopCondition(outcomes, condition))),
    ...["gate", "verified"].map((condition) => againstBaseline(outcomes, condition, protocol)),
  );
}

function firstBreaks(outcomes, condition) {
  const firsts = scored(outcomes, condition, "recursion").map((trial) => pluck(trial.scores, "broke").find(Boolean));
  return tabulate([...new Set(firsts.filter(Boolean))], (broke) => sum(firsts.map((first) => first === broke)));
}

STUDIES.set("stability", (outcomes, protocol) => {
  const { kind, id } = breakdowns(outcomes, ["kind", "id"], (part) => loopMetrics(part, protocol));
  const condition = tabulate(LOOP_CONDITIONS, (name) => loopCondition(outcomes, name));
  const breaks = tabulate(LOOP_CONDITIONS, (name) => firstBreaks(outcomes, name));
  return { metrics: loopMetrics(outcomes, protocol), breakdowns: { condition, broke_first: breaks, kind, signal: id } };
});
