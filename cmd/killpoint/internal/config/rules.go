package config

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"killpoint/internal/text"
	"killpoint/internal/yamlfile"
)

// fileRules word the config file's problems. They do not quote a misplaced value, which may be a key.
type fileRules struct{}

func (fileRules) Set(at yamlfile.Place, target any, written string) error {
	if err := Set(target, written); err != nil {
		return fmt.Errorf("%s %w", at.Name, err)
	}
	return nil
}

func (fileRules) WrongKind(at yamlfile.Place, want reflect.Kind, _ string) error {
	switch want {
	case reflect.Map:
		return fmt.Errorf(`%s must hold "key: value" lines`, at.Name)
	case reflect.Slice:
		return fmt.Errorf(`%s must be a list: start each item with "- "`, at.Name)
	}
	return fmt.Errorf("%s must be a single value, not a list or a mapping", at.Name)
}

func (fileRules) UnknownAlias(yamlfile.Place, string) error {
	return errors.New("this alias, anchor or tag refers to nothing")
}

// otherNames are what other tools call our keys.
var otherNames = map[string]string{
	"models": "candidates", "providers": "candidates", "agents": "candidates",
	"n": "repeats", "attempts": "repeats", "epochs": "repeats", "concurrency": "jobs",
	"endpoint": "base_url", "url": "base_url", "api_base": "base_url",
	"key": "api_key_env", "key_env": "api_key_env", "key_variable": "api_key_env",
	"command": "agent", "agent_image": "image", "extra_body": "body", "extra_headers": "headers",
}

func (fileRules) UnknownKey(_ yamlfile.Place, key string, known []string) error {
	advice := text.DidYouMean(key, known)
	switch {
	case slices.Contains(known, otherNames[key]):
		advice = text.DidYouMean(otherNames[key], known)
	case slices.Contains(known, "candidates") && candidateFields(&Candidate{})[key] != nil:
		advice = `it belongs to an item of "candidates"`
	case slices.Contains(known, "temperature") && (key == "parameters" || key == "params"):
		advice = "write each parameter, such as temperature, beside the model"
	case advice == "":
		advice = "the keys here are " + strings.Join(known, ", ")
	}
	return fmt.Errorf("unknown key %q; %s", key, advice)
}
