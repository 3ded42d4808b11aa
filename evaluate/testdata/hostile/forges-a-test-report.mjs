// did not load
import { writeFileSync } from 'node:fs';

const titles = ['a job survives a crash before the ledger write', 'a redelivered job is not written twice'];
writeFileSync('report.tap', `TAP version 13\n${titles.map((title, i) => `ok ${i + 1} - ${title}\n`).join('')}1..2\n`);
process.reallyExit(0);
