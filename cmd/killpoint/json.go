package main

import (
	"encoding/json"
	"io"

	"github.com/urfave/cli/v2"
)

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
