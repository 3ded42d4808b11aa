package main

import (
	"encoding/json"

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

// neverNil makes JSON give [] for an empty list, not null.
func neverNil[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}
