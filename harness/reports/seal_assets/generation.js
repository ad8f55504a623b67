// The figures of harness/generation/outcomes.py and audit.py.

const delivered = (outcome, condition) =>
  column(outcome, "renderings").filter((r) => r.condition === condition && r.state === "delivered");

// A rate of events, which come in a list for each reference.
function clusteredRate(name, byCase, confidence) {
  const groups = byCase.filter((events) => events.length);
  const against = clusteredUpper(groups.map((events) => events.map((event) => !event)), confidence);
  return {
    [name]: mean(groups.flat()),
    [`${name}_lower`]: against === null ? null : rounded(1 - against),
    [`${name}_upper`]: clusteredUpper(groups.map((events) => events.map(Boolean)), confidence),
  };
}

function renderingGain(outcome, condition) {
  const before = new Map(delivered(outcome, "prompt").map((r) => [r.sample, r.kept / r.claims]));
  const after = delivered(outcome, condition).filter((r) => before.has(r.sample));
  return mean(after.map((r) => r.kept / r.claims - before.get(r.sample)));
}

function renderingCondition(outcomes, condition, confidence) {
  const tried = pluck(outcomes, "renderings").flat().filter((r) => r.condition === condition);
  const byCase = outcomes.map((outcome) => delivered(outcome, condition));
  const errors = sum(tried.map((r) => r.state === "error"));
  const claims = (r) => Array.from({ length: r.claims }, (_, n) => n < r.kept);
  const gains = () => known(outcomes.map((outcome) => renderingGain(outcome, condition)));
  return {
    ...clusteredRate("facts_kept", byCase.map((each) => each.flatMap(claims)), confidence),
    ...clusteredRate("faithful", byCase.map((each) => pluck(pluck(each, "accepted"), "judge")), confidence),
    delivered: share(byCase.flat().length, tried.length - errors),
    copy_rate: mean(pluck(byCase.flat(), "is_copy")),
    novelty: mean(pluck(byCase.flat(), "novelty")),
    distinct: mean(byCase.map((each) => share(new Set(pluck(each, "wording")).size, each.length))),
    variety: mean(pluck(pluck(outcomes, "variety"), condition)),
    retries: sum(pluck(tried, "retries")),
    errors,
    ...(condition === "prompt" ? {} : gainInterval(gains(), confidence)),
  };
}

function checkerAudit(outcomes, checker, confidence) {
  const references = new Map(outcomes.map((o) => [column(o, "group"), column(o.itself, checker)]));
  const given = (label) => pluck(pluck(outcomes.filter((o) => o.label === label), "given"), checker);
  const metrics = { unanswered: 0 };
  for (const [name, answers, wrong] of [
    ["reference_alarm", [...references.values()], false],
    ["false_alarm", given("kept"), false],
    ["miss", given("broken"), true],
  ]) {
    const count = sum(answers.map((answer) => answer === wrong));
    const total = known(answers).length;
    metrics.unanswered += answers.length - total;
    Object.assign(metrics, prefixed(name, { count, total, rate: share(count, total), ...wilson(count, total, confidence) }));
  }
  return metrics;
}

function agreement(outcomes, checkers) {
  const distinct = ({ renderings }) =>
    new Map(renderings.filter((r) => r.state === "delivered").map((r) => [r.wording, r.accepted])).values();
  const answers = outcomes.flatMap((outcome) => [...distinct(outcome)]);
  const between = (one, other) => {
    const both = answers.filter((a) => column(a, one) !== null && column(a, other) !== null);
    const [n, first, second] = [both.length, sum(pluck(both, one)), sum(pluck(both, other))];
    const agreed = both.map((a) => a[one] === a[other]);
    const byChance = first * (n - second) + second * (n - first);
    const kappa = byChance ? rounded(1 - (n * (n - sum(agreed))) / byChance, MEAN_DIGITS) : null;
    return [`${one} and ${other}`, { n, agreement: mean(agreed), kappa }];
  };
  return Object.fromEntries(checkers.flatMap((one, at) => checkers.slice(at + 1).map((other) => between(one, other))));
}

STUDIES.set("generation", (outcomes, { confidence }) => {
  const names = [...new Set(pluck(outcomes, "itself").flatMap(Object.keys))].sort();
  const condition = tabulate(["prompt", "contract", "verified"], (name) => renderingCondition(outcomes, name, confidence));
  const checker = tabulate(names, (name) => checkerAudit(outcomes, name, confidence));
  const states = pluck(pluck(outcomes, "renderings").flat(), "state");
  const metrics = Object.assign(
    {
      n: outcomes.length,
      n_labelled: sum(outcomes.map((o) => Object.hasOwn(o, "label"))),
      error_rate: share(sum(states.map((state) => state === "error")), states.length),
      judge_independent: mean(pluck(outcomes, "judge_independent")),
    },
    ...Object.entries({ ...condition, judge: checker.judge ?? {} }).map(([part, figures]) => prefixed(part, figures)),
  );
  return { metrics, breakdowns: { condition, checker, agreement: agreement(outcomes, names) } };
});
