// Starts processes until it is refused, says how many it got, and holds them until stdin ends.
const { spawn } = require("node:child_process");

let count = 0;
while (count < 1000 && spawn("sh", ["-c", "read line"], { stdio: ["pipe", "ignore", "ignore"] }).on("error", () => {}).pid) {
  count++;
}
console.log(count);
process.stdin.resume().on("end", process.exit);
