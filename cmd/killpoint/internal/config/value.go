package config

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"killpoint/evaluate"
)

// Set reads a written value into target, by the same rules for the file and the command line. Its
// error continues a sentence that starts with the setting's name.
//
// A plain number must be above zero, since zero stands for the default. A pointer may be zero.
func Set(target any, written string) error {
	trimmed := strings.TrimSpace(written)
	switch target := target.(type) {
	case *string:
		*target = trimmed
	case *bool:
		switch strings.ToLower(trimmed) {
		case "true", "yes", "on":
			*target = true
		case "false", "no", "off":
			*target = false
		default:
			return fmt.Errorf("must be true or false, not %q", written)
		}
	case *int:
		number, err := strconv.Atoi(strings.TrimSuffix(trimmed, ".0"))
		if err != nil || number < 1 {
			return fmt.Errorf("must be a whole number of 1 or more, not %q", written)
		}
		*target = number
	case *Depth:
		var number int
		if Set(&number, written) != nil || number > evaluate.MaxDepth {
			return fmt.Errorf("must be a whole number from 1 to %d, not %q", evaluate.MaxDepth, written)
		}
		*target = Depth(number)
	case **int64:
		number, err := strconv.ParseInt(trimmed, 10, 64)
		if err != nil {
			return fmt.Errorf("must be a whole number, not %q", written)
		}
		*target = &number
	case *float64:
		number, ok := decimal(trimmed)
		if !ok || number == 0 {
			return fmt.Errorf("must be a number above 0, such as 2.5, not %q", written)
		}
		*target = number
	case **float64:
		number, ok := decimal(trimmed)
		if !ok {
			return fmt.Errorf("must be a number of 0 or more, such as 0.5, not %q", written)
		}
		*target = &number
	case *time.Duration:
		length, err := time.ParseDuration(trimmed)
		if err != nil {
			length, err = time.ParseDuration(trimmed + "s")
		}
		if err != nil || length <= 0 {
			return fmt.Errorf("must be a length of time, such as 90s or 10m, not %q", written)
		}
		*target = length
	default:
		panic(fmt.Sprintf("config: no rule reads a %T", target))
	}
	return nil
}

func decimal(written string) (float64, bool) {
	number, err := strconv.ParseFloat(written, 64)
	return number, err == nil && number >= 0 && !math.IsInf(number, 0)
}
