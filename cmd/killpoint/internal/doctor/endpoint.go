package doctor

import (
	"context"
	"slices"
	"strings"

	"killpoint/cmd/killpoint/internal/config"
	"killpoint/prompts"
)

// anyModel stands in where there is an address to check and no model to look for.
const anyModel = "(any model)"

// Models chooses whose endpoints to check: the models among the named candidates or, with none named, among
// the config's. With no model it checks the address alone, if one is given or is in the environment.
func Models(file config.Config, named []string, hasAddress bool) []string {
	names := slices.Clone(named)
	if len(names) == 0 {
		for _, candidate := range file.Candidates {
			names = append(names, candidate.Name)
		}
	}
	names = slices.DeleteFunc(names, func(name string) bool { return !file.Candidate(name).IsModel() })
	if len(names) == 0 && (hasAddress || file.Candidate(anyModel).WithDefaultURL().BaseURL != "") {
		return []string{anyModel}
	}
	return names
}

// Endpoints asks the endpoint of each of Models for its list of models.
func Endpoints(ctx context.Context, models []string, open func(model string) (*prompts.Endpoint, error), report func(Check)) {
	if len(models) == 0 {
		report(Check{"endpoint", Skipped, "none is set; to check one, pass --base-url or set OPENAI_BASE_URL", ""})
	}
	for _, model := range models {
		name := strings.TrimSuffix("endpoint "+model, " "+anyModel)
		endpoint, err := open(model)
		var found string
		if err == nil {
			found, err = endpoint.Check(ctx)
		}
		if err != nil {
			report(fault(name, err, "mend the setting, or set the variable"))
			continue
		}
		found = strings.Replace(found, ", but does not list "+anyModel, "", 1)
		status := OK
		// Endpoint.Check words each doubt as "answers, but ...".
		if strings.Contains(found, ", but ") {
			status = Warning
		}
		report(Check{name, status, endpoint.BaseURL() + " " + found, ""})
	}
}
