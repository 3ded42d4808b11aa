package reexec

import (
	"errors"
	"fmt"
	"os"
	"testing"
)

const (
	describing Role = "describing"
	failing    Role = "failing"
)

func init() {
	describing.Dispatch(func() error {
		_, err := fmt.Printf("%q %q %q", os.Args, os.Getenv("GIVEN"), os.Getenv("WITHHELD")+os.Getenv(variable))
		return err
	})
	failing.Dispatch(func() error { return errors.New("it went wrong") })
}

func TestARoleSeesOnlyWhatItIsGiven(t *testing.T) {
	t.Setenv("WITHHELD", "secret")
	output, err := describing.Command(t.Context(), []string{"GIVEN=1"}, "a b").Output()
	if want := `["describing" "a b"] "1" ""`; err != nil || string(output) != want {
		t.Errorf("got %s and %v, want %s", output, err, want)
	}
}

func TestARolesErrorEndsItsProcess(t *testing.T) {
	command := failing.Command(t.Context(), nil)
	output, _ := command.CombinedOutput()
	if code := command.ProcessState.ExitCode(); code != 1 || string(output) != "it went wrong\n" {
		t.Errorf("exit %d after %q", code, output)
	}
}
