package probe

import (
	"os/exec"
	"testing"

	"killpoint/internal/testenv"
)

// A process that counted as asleep would be charged real time, which a busy machine stretches.
func TestAProcessIsAwakeWhileAnyThreadComputes(t *testing.T) {
	const script = `
const { spawn } = require('node:child_process');
const { isAwake } = require('./js/watchdog.cjs');
const spin = "require('node:fs').writeSync(1, 'spinning'); for (;;);";
const child = spawn(process.execPath, ['-e', 'new worker_threads.Worker(process.argv[1], { eval: true })', spin]);
child.stdout.once('data', () => setTimeout(() => {
  console.log(isAwake(child.pid));
  child.kill('SIGKILL');
}, 50));`
	out, err := exec.CommandContext(t.Context(), testenv.NeedProgram(t, "node"), "-e", script).CombinedOutput()
	if err != nil || string(out) != "true\n" {
		t.Errorf("got %q, %v", out, err)
	}
}
