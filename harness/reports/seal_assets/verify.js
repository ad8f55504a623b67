// The two verdicts of harness/trust/verification.py and the proof of proof.py, with the same codes for faults.

const FRESH_DAYS = 90;
const CLOCK_SKEW = 5 * 60 * 1000;
const DAY = 24 * 60 * 60 * 1000;
const TOLERANCE = 1e-9;
const SHOWN_AS = {
  enforced: { A: "enforced", B: "surfaced", C: "observed" },
  advisory: { A: "advisory", B: "advisory", C: "observed" },
  observed: { A: "observed", B: "observed", C: "observed" },
};

async function sha256(text) {
  const digest = new Uint8Array(await crypto.subtle.digest("SHA-256", toBytes(text)));
  return Array.from(digest, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

async function importKey(pem) {
  const body = /-----BEGIN PUBLIC KEY-----([^-]+)-----END PUBLIC KEY-----/.exec(pem)[1];
  return crypto.subtle.importKey("spki", fromBase64(body.replace(/\s/g, "")), "Ed25519", false, ["verify"]);
}

async function signatureHolds(envelope, key) {
  const payload = fromBase64(envelope.payload);
  const header = `DSSEv1 ${toBytes(envelope.payloadType).length} ${envelope.payloadType} ${payload.length} `;
  const signed = await new Blob([header, payload]).arrayBuffer();
  const holds = async ({ sig }) => crypto.subtle.verify("Ed25519", key, fromBase64(sig), signed);
  return (await Promise.allSettled(envelope.signatures.map(holds))).some((tried) => tried.value === true);
}

async function inauthentic({ envelope, statement }, key, at) {
  const faults = [];
  const date = statement.predicate.sealed_at;
  const age = at - new Date(date);
  const day = at.toISOString().slice(0, 10);
  if (!key || !(await signatureHolds(envelope, key))) {
    faults.push({ code: "signature", detail: "No signature holds under the key that you supplied." });
  }
  if (-age > CLOCK_SKEW) faults.push({ code: "future", detail: `The seal is dated ${date}, which is after ${day}.` });
  if (age > FRESH_DAYS * DAY) {
    faults.push({ code: "expired", detail: `The seal is dated ${date}, more than ${FRESH_DAYS} days before ${day}.` });
  }
  return faults;
}

function unbound({ statement, report, line }, ours) {
  const design = ours["design.json"];
  const ties = [
    ["subject", "The sealed subject's digest", statement.subject[0].digest.sha256, design],
    ["config_sha256", "The report's config_sha256", report.config_sha256, design],
    ["dataset", "The report's dataset digest", report.dataset_sha256, line.dataset_sha256],
    ["protocol", "The report's protocol digest", report.protocol_sha256, ours["protocol.json"]],
    ["outcomes", "The report's digest of the outcomes", report.outcomes_sha256, ours["outcomes.jsonl"]],
    ["ledger", "The signed digest of the ledger's line", statement.predicate.ledger_ref, ours["ledger.jsonl"]],
    ...RUN_FILES.map((name) => ["ledger", `The ledger's digest of ${name}`, line.files[name] ?? "absent", ours[name]]),
    ...statement.predicate.checks.flatMap((check) => [
      ["config_ref", "The signed check's config_ref", check.config_ref, design],
      ["report", "The signed check's report_ref", check.report_ref, ours["record.json"]],
      ["dataset", "The signed check's dataset_ref", check.dataset_ref, line.dataset_sha256],
      ["protocol", "The signed check's protocol_ref", check.protocol_ref, ours["protocol.json"]],
    ]),
  ];
  return ties
    .filter(([, , found, expected]) => found !== expected)
    .map(([code, what, found, expected]) => ({ code, detail: `${what} is ${found}, but the evidence gives ${expected}.` }));
}

function firstDifference(reported, measured, place) {
  if (isObject(reported) && isObject(measured)) {
    const at = (object, key) => (Object.hasOwn(object, key) ? object[key] : "absent");
    for (const key of [...new Set([...Object.keys(reported), ...Object.keys(measured)])].sort()) {
      const found = firstDifference(at(reported, key), at(measured, key), `${place}.${key}`);
      if (found) return found;
    }
    return null;
  }
  const close = NUMBER(reported) && NUMBER(measured) && Math.abs(reported - measured) <= TOLERANCE;
  if (close || reported === measured) return null;
  return `The report gives ${place} as ${JSON.stringify(reported)}, but the outcomes give ${JSON.stringify(measured)}.`;
}

function misreported(report, measured) {
  return [["metrics", "metrics"], ["metrics", "breakdowns"], ["gates", "gates"]]
    .map(([code, part]) => ({ code, detail: firstDifference(report[part], measured[part], part) }))
    .filter((fault) => fault.detail);
}

function unpassed(checks, measured) {
  const gates = Object.entries(measured?.gates ?? {});
  const empty = !checks.length || (measured && !gates.length);
  return [
    ...(empty ? [{ code: "no_checks", detail: "The seal holds no check or no gate, and that is not a pass." }] : []),
    ...checks
      .filter((check) => check.status !== "passed")
      .map((check) => ({ code: "not_passed", detail: `The check '${check.name}' is sealed as ${check.status}.` })),
    ...gates.filter(([, ok]) => !ok).map(([gate]) => ({ code: "gate_failed", detail: `The gate on ${gate} fails.` })),
  ];
}

async function verify(bytes, key, at) {
  let opened;
  try {
    opened = openSeal(bytes);
  } catch (error) {
    if (!(error instanceof Unreadable)) throw error;
    return { authentic: false, checksPassed: false, faults: [error.fault] };
  }
  const { report, evidence, statement } = opened;
  const ours = Object.fromEntries(await Promise.all(EVIDENCE.map(async (name) => [name, await sha256(evidence[name])])));
  const authenticity = await inauthentic(opened, key, at);
  const proof = unbound(opened, ours);
  let measured = null;
  try {
    measured = measure(report.study, opened.outcomes, opened.protocol);
    proof.push(...misreported(report, measured));
  } catch (error) {
    proof.push({ code: "unmeasured", detail: `The figures cannot be computed again: ${error.message}` });
  }
  let best = report.blind && !report.spent ? "B" : "A";
  if (proof.length || authenticity.some((fault) => fault.code === "signature")) best = "C";
  const checks = statement.predicate.checks.map((check) => {
    const grade = check.grade > best ? check.grade : best;
    return { ...check, grade, shownAs: SHOWN_AS[check.binding][grade] };
  });
  const results = unpassed(checks, measured);
  return {
    authentic: !authenticity.length,
    checksPassed: !proof.length && !results.length,
    resolved: !proof.length,
    faults: [...authenticity, ...proof, ...results],
    checks,
    measured,
    opened,
    ours,
  };
}
