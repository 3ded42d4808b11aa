package evaluate

import (
	"path"
	"slices"

	"killpoint/packets"
)

// fixedWorkers is in every test command's environment. Left alone, these runtimes and runners start a worker
// for each core, and so break the container's limits on a large machine. V8's and libuv's pools are fixed already.
var fixedWorkers = []string{
	"GOMAXPROCS=2",
	"VITEST_MAX_THREADS=1", "VITEST_MAX_FORKS=1", "VITEST_MAX_WORKERS=1",
	"OMP_NUM_THREADS=2", "PYTHON_CPU_COUNT=2", "PYTEST_XDIST_AUTO_NUM_WORKERS=2",
	"CARGO_BUILD_JOBS=2", "RUST_TEST_THREADS=2", "RAYON_NUM_THREADS=2", "TOKIO_WORKER_THREADS=2",
	"JAVA_TOOL_OPTIONS=-XX:ActiveProcessorCount=2",
}

// commandOf does the same for node --test, which has no such variable. A packet's own flag comes later, and wins.
func commandOf(test packets.Test) []string {
	if path.Base(test.Run[0]) == "node" && slices.Contains(test.Run, "--test") {
		return slices.Concat(test.Run[:1], []string{"--test-concurrency=1"}, test.Run[1:])
	}
	return test.Run
}
