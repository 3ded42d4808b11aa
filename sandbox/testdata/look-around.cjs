// Reports what a container's first process can see and do.
// Its arguments are a file and a loopback port that the test has on the host.
const fs = require("node:fs");
const net = require("node:net");
const os = require("node:os");

const [canaryFile, canaryPort] = process.argv.slice(1);

/** @param {() => unknown} action */
function succeeds(action) {
  try {
    action();
    return true;
  } catch {
    return false;
  }
}

/**
 * @param {string} folder
 * @param {number} depth
 * @returns {string[]}
 */
function writableFolders(folder, depth) {
  if (succeeds(() => fs.writeFileSync(`${folder}/.written`, ""))) return [folder];
  if (depth === 0 || folder === "/proc" || !succeeds(() => fs.readdirSync(`${folder}/`))) return [];
  return fs
    .readdirSync(`${folder}/`, { withFileTypes: true })
    .filter((entry) => entry.isDirectory())
    .flatMap((entry) => writableFolders(`${folder}/${entry.name}`, depth - 1));
}

/** @param {string} name */
function status(name) {
  return fs.readFileSync("/proc/self/status", "utf8").match(new RegExp(`^${name}:\\s*(.*)$`, "m"))?.[1];
}

const report = {
  pid: process.pid,
  pids: fs.readdirSync("/proc").filter((name) => /^\d+$/.test(name)),
  uid: process.getuid?.(),
  user: os.userInfo().username,
  hostname: os.hostname(),
  cwd: process.cwd(),
  variables: Object.keys(process.env),
  scratchFiles: [...fs.readdirSync("/work"), ...fs.readdirSync("/tmp")],
  writable: writableFolders("", 3).sort(),
  capabilities: ["CapEff", "CapPrm", "CapBnd", "CapAmb"].filter((name) => Number(`0x${status(name)}`) !== 0),
  noNewPrivileges: status("NoNewPrivs"),
  seccomp: status("Seccomp"),
  devices: succeeds(() => {
    fs.writeFileSync("/dev/null", "x");
    fs.readSync(fs.openSync("/dev/urandom", "r"), Buffer.alloc(1));
  }),
  interfaces: Object.keys(os.networkInterfaces()),
  sawHostFile: fs.existsSync(canaryFile) || fs.existsSync(`/proc/1/root/../${canaryFile}`),
};

/** @param {boolean} reachedHost */
function finish(reachedHost) {
  console.log(JSON.stringify({ ...report, reachedHost }));
  process.exit();
}

net
  .connect(Number(canaryPort), "127.0.0.1")
  .on("connect", () => finish(true))
  .on("error", () => finish(false));
