// Fills each scratch folder, with bytes and then with empty files, and reports how far it got.
const fs = require("node:fs");

/** @param {(count: number) => void} step */
function repeatUntilRefused(step) {
  for (let count = 0; ; count++) {
    try {
      step(count);
    } catch (error) {
      return `${count} ${/** @type {NodeJS.ErrnoException} */ (error).code}`;
    }
  }
}

const megabyte = Buffer.alloc(1 << 20, 1);
for (const folder of ["/work", "/tmp"]) {
  console.log(repeatUntilRefused(() => fs.appendFileSync(`${folder}/big`, megabyte)));
}
console.log(repeatUntilRefused(() => fs.truncateSync("/work/big", 2 ** 40)));
console.log(repeatUntilRefused((count) => fs.writeFileSync(`/work/empty-${count}`, "")));
