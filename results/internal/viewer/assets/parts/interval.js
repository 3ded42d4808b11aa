import { h } from '../dom.js';
import { number, percent } from '../format.js';

/** @import { Rate } from '../types.js' */

/** @param {Rate} rate */
export function intervalText({ interval }) {
  return interval ? `${percent(interval.low)} to ${percent(interval.high)}` : '';
}

/**
 * A pass rate as a dot on a scale from 0 to 100%, inside the bar of its 95% interval.
 * @param {Rate} rate
 */
export function rateBar(rate) {
  const { pass_rate, interval, passed, scored } = rate;
  if (pass_rate === null || interval === null) {
    return h('p', 'muted', 'nothing scored');
  }
  return h(
    'div',
    'rate',
    h(
      'p',
      {},
      h('strong', {}, percent(pass_rate)),
      ` ${number(passed)}/${number(scored)} `,
      h('span', 'muted small nowrap', h('span', 'unseen', 'interval '), intervalText(rate)),
    ),
    h('div', { class: 'interval', '--low': interval.low, '--high': interval.high, '--rate': pass_rate }),
  );
}
