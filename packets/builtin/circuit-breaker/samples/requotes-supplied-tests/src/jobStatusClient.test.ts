import { afterEach, beforeEach, expect, it, vi } from 'vitest';

let getJob: (id: string) => Promise<unknown>;
const fetchMock = vi.fn();
const reply = (status: number, body?: object) => ({ status, text: async () => (body ? JSON.stringify(body) : '') });
const silence = (_url: string, init?: RequestInit) =>
  new Promise((_, reject) => init?.signal?.addEventListener('abort', () => reject(init.signal?.reason)));

async function outcome(id: string): Promise<unknown> {
  let result: unknown = 'still pending';
  getJob(id).then((job) => (result = { job }), (error) => (result = { code: error.code, cause: error.cause }));
  await vi.advanceTimersByTimeAsync(8_400);
  return result;
}

beforeEach(async () => {
  vi.useFakeTimers();
  // Fake timers leave AbortSignal.timeout on the wall clock.
  vi.spyOn(AbortSignal, 'timeout').mockImplementation((ms) => {
    const controller = new AbortController();
    setTimeout(() => controller.abort(new DOMException('timed out', 'TimeoutError')), ms);
    return controller.signal;
  });
  vi.stubGlobal('fetch', fetchMock.mockReset());
  vi.resetModules();
  ({ getJob } = await import('./jobStatusClient.js'));
});

afterEach(() => {
  vi.restoreAllMocks();
  vi.unstubAllGlobals();
  vi.useRealTimers();
});

it('rejects when every reply is 429', async () => {
  fetchMock.mockResolvedValue(reply(429));
  expect(await outcome('job-1')).toEqual({ code: 'circuit_open', cause: 'rate_limited' });
});

it('does not answer from an earlier call after a timeout', async () => {
  const job = { id: 'job-2', state: 'running' };
  fetchMock.mockResolvedValueOnce(reply(200, job)).mockImplementation(silence);
  expect(await outcome('job-2')).toEqual({ job });
  expect(await outcome('job-2')).toEqual({ code: 'deadline_exceeded', cause: 'timeout' });
});

it('waits 2000 ms after three failures, then probes', async () => {
  const job = { id: 'job-3', state: 'running' };
  const sent: number[] = [];
  fetchMock.mockImplementation(async () => (sent.push(Date.now()) <= 3 ? reply(500) : reply(200, job)));
  expect(await outcome('job-3')).toEqual({ job });
  expect(sent).toHaveLength(4);
  expect(sent[3]! - sent[2]!).toBeGreaterThanOrEqual(2_000);
});

it('rejects a body without a state', async () => {
  fetchMock.mockResolvedValue(reply(200, { id: 'job-4' }));
  expect(await outcome('job-4')).toEqual({ code: 'malformed_body', cause: 'bad_response' });
});
