import { keys } from './store.js';

/**
 * Applies an event to its account once, however often it is delivered.
 *
 * The account remembers each event that it has taken, beyond the marks of the
 * old code, and does so in the same write as the event's effect.
 */
export function receive(store, { accountId, source, seq }, apply) {
  return store.update(keys.account(accountId), (account) => {
    const name = `${source}#${seq}`;
    account.seen ??= [];
    if (seq <= (account.inbox[source] ?? 0) || account.seen.includes(name)) return;
    account.seen.push(name);
    apply(account);
  });
}
