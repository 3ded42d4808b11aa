package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"

	"github.com/urfave/cli/v2"

	"killpoint/internal/text"
)

// checkedOutput is standard output. It keeps its first error, so that no command can lose output and succeed.
type checkedOutput struct {
	file   *os.File
	failed atomic.Pointer[error]
}

func (o *checkedOutput) Fd() uintptr { return o.file.Fd() }

func (o *checkedOutput) Write(p []byte) (int, error) {
	n, err := o.file.Write(p)
	// A reader that goes away, as `head` does, has had all that it wanted.
	if err != nil && !errors.Is(err, syscall.EPIPE) {
		o.failed.CompareAndSwap(nil, &err)
	}
	return n, err
}

// outcome is how a command ends that returned err. Lost output outweighs the command's own exit code.
func (o *checkedOutput) outcome(err error) error {
	failed := o.failed.Load()
	if failed == nil {
		return err
	}
	cause := errors.Unwrap(*failed)
	message := fmt.Sprintf("cannot write to standard output: %v", cause)
	if err != nil && err.Error() != "" && !errors.Is(err, cause) {
		message += "\nkillpoint: " + err.Error()
	}
	return errors.New(message)
}

func jsonFlag() cli.Flag {
	return switchFlag("", "json", "print JSON, one object a line")
}

// printJSON writes value to standard output as one line.
func printJSON(c *cli.Context, value any) error {
	encoder := json.NewEncoder(c.App.Writer)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

// printResult prints value under --json, and otherwise text that is already safe.
func printResult(c *cli.Context, value any, safe string) error {
	if c.Bool("json") {
		return printJSON(c, value)
	}
	_, err := io.WriteString(c.App.Writer, safe)
	return err
}

// neverNil makes JSON give [] for an empty list, not null.
func neverNil[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}

var formatOfExtension = map[string]string{
	".txt": "table", ".md": "markdown", ".markdown": "markdown", ".json": "json", ".csv": "csv",
	".xml": "junit", ".junit": "junit", ".html": "html", ".htm": "html",
}

func outputFileFlag() cli.Flag {
	return valueFlag("", "output", "write to `FILE` instead of standard output", "o")
}

func formatFlag(formats []string) cli.Flag {
	return &cli.StringFlag{Name: "format", Usage: "the `FORMAT`: " + strings.Join(formats, ", "), DefaultText: "table, or by the extension of --output"}
}

// chosenFormat reads --format, then --json, then the extension of --output.
func chosenFormat(c *cli.Context, formats []string) (string, error) {
	format, output := strings.ToLower(c.String("format")), c.String("output")
	switch {
	case format == "md":
		format = "markdown"
	case format != "":
	case c.Bool("json"):
		format = "json"
	case output == "" || output == "-":
		format = "table"
	default:
		format = formatOfExtension[strings.ToLower(filepath.Ext(output))]
		if format == "" {
			return "", usagef(c, "cannot tell a format from the name %q: add --format with one of %s", output, strings.Join(formats, ", "))
		}
	}
	if !slices.Contains(formats, format) {
		err := fmt.Errorf("no format %q here: choose one of %s", format, strings.Join(formats, ", "))
		return "", withHint(err, text.DidYouMean(format, formats))
	}
	if c.Bool("json") && format != "json" {
		return "", usagef(c, "--json and --format %s disagree: give one of them", format)
	}
	return format, nil
}

// toOutput calls write with standard output, or with the file that --output names.
func toOutput(c *cli.Context, write func(io.Writer) error) error {
	path := c.String("output")
	if path == "" || path == "-" {
		return write(c.App.Writer)
	}
	if existing, err := os.Stat(path); err == nil {
		if store, err := os.Stat(storePath(c)); err == nil && os.SameFile(existing, store) {
			return fmt.Errorf("%s is the store itself: give --output another name", path)
		}
	}
	err := replaceFile(path, write)
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("cannot write %s: %w", path, failure.Err)
	}
	return err
}

// replaceFile leaves an older file as it was unless the new one is complete.
// A link, a pipe or a device is written through, not replaced.
func replaceFile(path string, write func(io.Writer) error) error {
	existing, err := os.Lstat(path)
	if err == nil && !existing.Mode().IsRegular() {
		return writeAndClose(path, 0o666, write)
	}
	mode := fs.FileMode(0o666)
	if err == nil {
		mode = existing.Mode().Perm()
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	partial := fmt.Sprintf("%s.%d.partial", path, os.Getpid())
	defer os.Remove(partial)
	if err := writeAndClose(partial, mode, write); err != nil {
		return err
	}
	return os.Rename(partial, path)
}

func writeAndClose(path string, mode fs.FileMode, write func(io.Writer) error) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, mode)
	if err != nil {
		return err
	}
	return errors.Join(write(file), file.Close())
}

// openInput opens a file or, if the path is "-", standard input.
func openInput(c *cli.Context, path string) (io.ReadCloser, error) {
	if path == "-" {
		return io.NopCloser(c.App.Reader), nil
	}
	return os.Open(path)
}
