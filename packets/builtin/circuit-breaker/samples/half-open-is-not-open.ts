export type Job = { id: string; state: "queued" | "running" | "done" };

type Cause = "rate_limited" | "server_error" | "timeout" | "network_error" | "bad_response";

const FAILURES_TO_OPEN = 3;
const OPEN_MS = 2000;
const BUDGET_MS = 8000;
const REQUEST_TIMEOUT_MS = 400;
const POLL_MS = 50;

let failures = 0;
let openUntil: number | undefined;
let probing = false;
let latestCause: Cause | undefined;

const sleep = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms));
const rejection = (code: string) => Object.assign(new Error(code), { code, cause: latestCause });

function toJob(id: string, text: string): Job | Cause {
  try {
    const body = JSON.parse(text);
    if (body.id === id && ["queued", "running", "done"].includes(body.state)) return { id, state: body.state };
  } catch {
    // Not a JSON object.
  }
  return "bad_response";
}

async function request(id: string): Promise<Job | Cause> {
  const signal = AbortSignal.timeout(REQUEST_TIMEOUT_MS);
  try {
    const response = await fetch(`/jobs/${id}`, { signal });
    if (response.status === 429) return "rate_limited";
    if (response.status >= 500) return "server_error";
    return response.status === 200 ? toJob(id, await response.text()) : "bad_response";
  } catch {
    return signal.aborted ? "timeout" : "network_error";
  }
}

function record(outcome: Job | Cause, isProbe: boolean): void {
  if (typeof outcome === "string") latestCause = outcome;
  if (isProbe) probing = false;
  else if (openUntil !== undefined) return;

  failures = typeof outcome === "string" ? failures + 1 : 0;
  openUntil = failures >= FAILURES_TO_OPEN ? Date.now() + OPEN_MS : undefined;
}

export async function getJob(id: string): Promise<Job> {
  const deadline = Date.now() + BUDGET_MS;
  while (Date.now() < deadline) {
    const isProbe = openUntil !== undefined;
    if (openUntil !== undefined && (probing || Date.now() < openUntil)) {
      await sleep(POLL_MS);
      continue;
    }
    if (isProbe) probing = true;
    const outcome = await request(id);
    record(outcome, isProbe);
    if (typeof outcome !== "string") return outcome;
    if (outcome === "bad_response") throw rejection("malformed_body");
  }
  const refused = latestCause === "rate_limited" || latestCause === "server_error";
  throw rejection(openUntil !== undefined && !probing && refused ? "circuit_open" : "deadline_exceeded");
}
