package yamlfile

import (
	"fmt"
	"reflect"
	"strconv"
	"strings"

	"killpoint/internal/text"
)

// packetRules read text, whole numbers and booleans, and start each problem with the field's path.
type packetRules struct{}

func (r packetRules) Set(at Place, target any, written string) error {
	value := reflect.ValueOf(target).Elem()
	switch value.Kind() {
	case reflect.String:
		value.SetString(written)
	case reflect.Bool:
		switch strings.ToLower(written) {
		case "true", "yes":
			value.SetBool(true)
		case "false", "no":
			value.SetBool(false)
		default:
			return r.WrongKind(at, reflect.Bool, quote(written))
		}
	default:
		number, err := strconv.ParseInt(written, 10, value.Type().Bits())
		if err != nil {
			return r.WrongKind(at, value.Kind(), quote(written))
		}
		value.SetInt(number)
	}
	return nil
}

func (packetRules) WrongKind(at Place, want reflect.Kind, got string) error {
	switch want {
	case reflect.Map:
		return fieldError(at.Path, "want keys with values, got %s", got)
	case reflect.Slice:
		return fieldError(at.Path, "want a list such as [a, b], got %s", got)
	case reflect.String:
		return fieldError(at.Path, `want text, got %s; text that holds ": " needs quotes`, got)
	case reflect.Bool:
		return fieldError(at.Path, "want true or false, got %s", got)
	}
	return fieldError(at.Path, "want a whole number, got %s", got)
}

func (packetRules) UnknownKey(in Place, key string, known []string) error {
	return fieldError(in.Path, "unknown key %q; %s", key, text.Hint(key, known))
}

// UnknownAlias most often meets a glob such as *.js.
func (packetRules) UnknownAlias(at Place, name string) error {
	return fieldError(at.Path, "YAML reads %q as an alias; put it in quotes", "*"+name)
}

func fieldError(path, format string, args ...any) error {
	if path == "" {
		return fmt.Errorf(format, args...)
	}
	return fmt.Errorf("%s: %s", path, fmt.Sprintf(format, args...))
}
