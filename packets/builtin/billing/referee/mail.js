// The mailer, and guarantees 12 and 13.
const { textOf } = require('killpoint');

/**
 * @typedef {import('./world.js').World} World
 * @typedef {{ template: string, to: string, invoiceId: string }} Mail
 * @typedef {Mail & { least: number, most: number, cause: string }} Due
 */

const TEMPLATES = ['receipt', 'refund', 'payment_failed', 'cancellation'];

const mailer = {
  /** @type {(world: World, request: any) => void} */
  send(world, request) {
    const template = textOf(request?.template);
    /** @type {Mail} */
    const mail = { template, to: textOf(request?.to), invoiceId: template === 'cancellation' ? '' : textOf(request?.data?.invoiceId) };
    const sent = world.table('mails').insertIfAbsent(request?.key, mail);
    world.say('send', `${describe(mail)}, key ${textOf(request?.key)}${sent ? '' : ': sent before'}`);
  },
};

/** @param {Mail} mail */
const describe = ({ template, to, invoiceId }) => `${template}${invoiceId ? ` for ${invoiceId}` : ''} to ${to}`;

/**
 * @param {World} world
 * @param {import('./audit.js').Books} books
 * @returns {Due[]}
 */
function mailsDue(world, { email: to, status, invoices }) {
  const cancelled = Number(status === 'cancelled');
  const due = [{ template: 'cancellation', to, invoiceId: '', least: cancelled, most: cancelled, cause: `the subscription is ${status}` }];
  for (const { id: invoiceId, status, refunds, declines } of invoices) {
    const paid = Number(status === 'paid');
    // The provider records no attempt on an unknown card, so those have no upper count. One made by the last passes may await its mail.
    const unknown = Boolean(world.table('unknown cards').get(invoiceId));
    const least = Math.max(world.state.declinedBefore.filter((id) => id === invoiceId).length, Number(unknown && status === 'overdue'));
    due.push(
      { template: 'receipt', to, invoiceId, least: paid, most: paid, cause: `it is ${status}` },
      { template: 'refund', to, invoiceId, least: refunds.length, most: refunds.length, cause: `the provider's refunds number ${refunds.length}` },
      { template: 'payment_failed', to, invoiceId, least, most: unknown ? Infinity : declines, cause: unknown ? 'its card was unknown' : `the provider's declines number ${declines}` },
    );
  }
  return due;
}

/** @type {(world: World, accounts: import('./audit.js').Books[]) => void} */
function judgeMail(world, accounts) {
  const sent = world.table('mails').list().filter(({ value }) => TEMPLATES.includes(value.template)).map(({ value }) => describe(value));
  const due = accounts.flatMap((books) => mailsDue(world, books));
  const names = due.map(describe);
  const stray = sent.find((name) => !names.includes(name));
  if (stray) world.fail('mail', `a ${stray} fits no account's address and issued invoices`);
  due.forEach(({ least, most, cause }, i) => {
    const count = sent.filter((name) => name === names[i]).length;
    if (count >= least && count <= most) return;
    const times = ['is never sent', 'is sent once'][count] ?? `is sent ${count} times`;
    world.fail('mail', `the ${names[i]} ${times}, and ${cause}`, { finding: count < least ? 'mail-missing' : 'mail-too-many' });
  });
}

module.exports = { judgeMail, mailer };
