package owner

import (
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"testing"
)

func TestCheck(t *testing.T) {
	ended := exec.Command(os.Args[0], "-test.run=^$")
	if err := ended.Run(); err != nil {
		t.Fatal(err)
	}
	cases := map[string]State{
		Self(): Alive,
		fmt.Sprintf("%s.%d.1", pidSpace(), ended.Process.Pid): Dead,
		fmt.Sprintf("elsewhere.%d.1", ended.Process.Pid):      Unknown,
		pidSpace() + ".-1.1": Unknown,
		"":                   Unknown,
	}
	if runtime.GOOS == "linux" {
		cases[fmt.Sprintf("%s.%d.1", pidSpace(), os.Getpid())] = Dead // an earlier process with this pid
	}
	for name, want := range cases {
		if got := Check(name); got != want {
			t.Errorf("%q is %d, want %d", name, got, want)
		}
	}
}
