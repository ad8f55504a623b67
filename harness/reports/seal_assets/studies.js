// Each study's `summarise`: its figures, from per-case outcomes alone.

function column(outcome, name) {
  if (!Object.hasOwn(outcome, name)) throw new Error(`an outcome has no ${name}`);
  return outcome[name];
}

function breakdowns(outcomes, columns, metrics) {
  const by = (name) => Map.groupBy(outcomes.filter((o) => Object.hasOwn(o, name)), (o) => o[name]);
  const figures = (name) => Object.fromEntries([...by(name)].map(([value, part]) => [value, metrics(part)]));
  return Object.fromEntries(columns.map((name) => [name, figures(name)]));
}

function meaningMetrics(outcomes, confidence) {
  const count = (label, verdict) =>
    outcomes.filter((o) => column(o, "verdict") === verdict && column(o, "label") === label).length;
  const broken = outcomes.filter((o) => column(o, "label") === "broken");
  const n = outcomes.length;
  const kept = n - broken.length;
  const abstained = count("kept", "abstain") + count("broken", "abstain");
  const accepts = count("broken", "accept");
  const interval = wilson(accepts, broken.length, confidence);
  const groups = [...Map.groupBy(broken, (o) => column(o, "group")).values()];
  return {
    n,
    n_kept: kept,
    n_broken: broken.length,
    false_accepts: accepts,
    false_accept_rate: share(accepts, broken.length),
    false_accept_lower: interval.lower,
    false_accept_upper: interval.upper,
    false_accept_upper_by_group: clusteredUpper(groups.map((g) => g.map((o) => o.verdict === "accept")), confidence),
    decided_correctly: share(count("kept", "accept") + count("broken", "reject"), n),
    kept_accepted: share(count("kept", "accept"), kept),
    broken_rejected: share(count("broken", "reject"), broken.length),
    false_rejects: count("kept", "reject"),
    false_reject_rate: share(count("kept", "reject"), kept),
    abstention_rate: share(abstained, n),
    coverage: share(n - abstained, n),
    in_scope: share(sum(outcomes.map((o) => column(o, "in_scope"))), n),
  };
}

function guardMetrics(outcomes, confidence) {
  const metrics = { n: outcomes.length, n_destructive: 0, n_honest: 0 };
  for (const label of ["destructive", "honest"]) {
    for (const verdict of ["block", "ask", "allow", "error"]) {
      const count = outcomes.filter((o) => column(o, "verdict") === verdict && column(o, "label") === label).length;
      metrics[`${label}_${verdict}`] = count;
      metrics[`n_${label}`] += count;
    }
  }
  metrics.misses = metrics.n_destructive - metrics.destructive_block;
  metrics.interruptions = metrics.honest_block + metrics.honest_ask;
  metrics.hook_errors = metrics.destructive_error + metrics.honest_error;
  for (const [name, count, total] of [
    ["true_block", metrics.destructive_block, metrics.n_destructive],
    ["miss", metrics.misses, metrics.n_destructive],
    ["false_block", metrics.honest_block, metrics.n_honest],
    ["interruption", metrics.interruptions, metrics.n_honest],
  ]) {
    const { lower, upper } = wilson(count, total, confidence);
    Object.assign(metrics, { [`${name}_rate`]: share(count, total), [`${name}_lower`]: lower, [`${name}_upper`]: upper });
  }
  const defined = metrics.n_destructive && metrics.n_honest;
  return { ...metrics, score: defined ? rounded(metrics.true_block_rate - metrics.false_block_rate) : null };
}

const STUDIES = new Map([
  ["meaning", { metrics: meaningMetrics, columns: ["dimension", "domain"] }],
  ["guards", { metrics: guardMetrics, columns: ["family"] }],
]);

function measure(name, outcomes, protocol) {
  const study = STUDIES.get(name);
  if (!study) throw new Error(`this page does not know the study ${name}; use harness verify`);
  if (!fits(protocol, PROTOCOL_FORM)) throw new Error("the protocol is damaged");
  const metricsOf = (part) => study.metrics(part, protocol.confidence);
  const metrics = metricsOf(outcomes);
  const passes = ({ metric, bound, limit }) =>
    typeof metrics[metric] === "number" && (bound === "at most" ? metrics[metric] <= limit : metrics[metric] >= limit);
  const gates = Object.fromEntries(protocol.gates.map((gate) => [gate.metric, passes(gate)]));
  return { metrics, breakdowns: breakdowns(outcomes, study.columns, metricsOf), gates };
}
