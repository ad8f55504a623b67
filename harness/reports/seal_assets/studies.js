// Each study's `summarise`: its figures, from per-case outcomes alone.

function column(outcome, name) {
  if (!Object.hasOwn(outcome, name)) throw new Error(`an outcome has no ${name}`);
  return outcome[name];
}

const pluck = (rows, name) => rows.map((row) => column(row, name));
const tabulate = (names, figures) => Object.fromEntries(names.map((name) => [name, figures(name)]));
const prefixed = (prefix, figures) =>
  Object.fromEntries(Object.entries(figures).map(([name, value]) => [`${prefix}_${name}`, value]));

function breakdowns(outcomes, columns, metrics) {
  const by = (name) => Map.groupBy(outcomes.filter((o) => Object.hasOwn(o, name)), (o) => o[name]);
  const figures = (name) => Object.fromEntries([...by(name)].map(([value, part]) => [value, metrics(part)]));
  return tabulate(columns, figures);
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

const brokenDown = (metrics, columns) => (outcomes, { confidence }) => ({
  metrics: metrics(outcomes, confidence),
  breakdowns: breakdowns(outcomes, columns, (part) => metrics(part, confidence)),
});

// stability.js and generation.js add theirs.
const STUDIES = new Map([
  ["meaning", brokenDown(meaningMetrics, ["dimension", "domain"])],
  ["guards", brokenDown(guardMetrics, ["family"])],
]);

function measure(name, outcomes, protocol) {
  const summarise = STUDIES.get(name);
  if (!summarise) throw new Error(`this page does not know the study ${name}; use harness verify`);
  if (!fits(protocol, PROTOCOL_FORM)) throw new Error("the protocol is damaged");
  const summary = summarise(outcomes, protocol);
  const passes = ({ metric, bound, limit }) =>
    NUMBER(summary.metrics[metric]) && BOUNDS[bound].holds(summary.metrics[metric], limit);
  return { ...summary, gates: Object.fromEntries(protocol.gates.map((gate) => [gate.metric, passes(gate)])) };
}
