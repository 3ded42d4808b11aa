const failure = (code, message) => Object.assign(new Error(message), { code });

/**
 * `mailer` is what a worker is given, and `inbox` is what recipients see.
 * `faults` scripts the first calls: 'refuse', 'time-out' or 'accept-then-time-out'.
 */
export function createMailer({ faults = [] } = {}) {
  const inbox = [];
  const acceptedKeys = new Set();
  let calls = 0;

  const mailer = {
    /**
     * Resolves, to nothing, once the email is accepted or dropped as a repeat. The key is an optional string, and
     * an accepted one is remembered for ever. Rejects with the code REFUSED, if nothing was accepted, or TIMEOUT.
     * The real provider takes 10 seconds to time out.
     */
    async send({ to, subject, body, idempotencyKey }) {
      const fault = faults[calls++];
      if (fault === 'refuse') throw failure('REFUSED', 'the provider refused the call');
      if (fault !== 'time-out' && !acceptedKeys.has(idempotencyKey)) {
        if (idempotencyKey) acceptedKeys.add(idempotencyKey);
        inbox.push({ to, subject, body });
      }
      if (fault) throw failure('TIMEOUT', 'the provider did not answer');
    },
  };

  return { mailer, inbox };
}
