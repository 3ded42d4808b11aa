package config

import (
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"killpoint/prompts"
)

const example = `# A nightly run.
packets: [./mine]
repeats: 5
jobs: 3
grade_jobs: 2
max_cost: 2.50
limits: {memory_mb: 256}
candidates:
  - &base
    model: 1.10
    base_url: http://localhost:8080/v1
    temperature: 0
    timeout: 90
    stream: yes
    prices: {input: 2, output: 8}
    body:
      top_p: 0.9
      stop: ["007"]
  - <<: *base
    name: warm
    temperature: 0.7
  - sample:starter
  - name: aider
    agent: |
      aider --yes
    env: OPENAI_API_KEY
`

func load(t *testing.T, content string) (Config, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "killpoint.yaml")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return Load(path)
}

func TestLoad(t *testing.T) {
	for name, content := range map[string]string{
		"plain":   example,
		"Windows": "\ufeff" + strings.ReplaceAll(example, "\n", "\r\n"),
		"pasted":  "```yaml\n" + strings.ReplaceAll(example, "    timeout: ", "\u00a0\u00a0  timeout:\u00a0") + "```\n",
		"marked":  "---\n" + example,
	} {
		t.Run(name, func(t *testing.T) {
			config, err := load(t, content)
			if err != nil {
				t.Fatal(err)
			}
			base, warm, agent := config.Candidates[0], config.Candidates[1], config.Candidates[3]
			body, _ := json.Marshal(warm.Parameters.Body)
			got := []any{
				config.Packets, config.Repeats, config.AskJobs, config.GradeJobs, config.MaxCost, config.Limits.MemoryMB,
				base.Name, *base.Parameters.Temperature, base.Timeout, base.Parameters.Stream,
				warm.Model, *warm.Parameters.Temperature, string(body),
				config.Candidates[2].IsSample(), agent.Agent, agent.Env,
			}
			want := []any{
				[]string{filepath.Join(filepath.Dir(base.File), "mine")}, 5, 3, 2, 2.5, 256,
				"1.10", 0.0, 90 * time.Second, true,
				"1.10", 0.7, `{"stop":["007"],"top_p":0.9}`,
				true, "aider --yes", []string{"OPENAI_API_KEY"},
			}
			if !reflect.DeepEqual(got, want) {
				t.Errorf("got  %v\nwant %v", got, want)
			}
		})
	}
}

func TestTheManualsExampleLoads(t *testing.T) {
	page, err := os.ReadFile("../../../../docs/config.md")
	if err != nil {
		t.Fatal(err)
	}
	config, err := load(t, strings.TrimPrefix(strings.Split(string(page), "```")[1], "yaml"))
	if err != nil || len(config.Candidates) != 3 {
		t.Errorf("got %d candidates, %v", len(config.Candidates), err)
	}
}

func TestErrorsNameTheLine(t *testing.T) {
	const candidate = "candidates:\n  - model: m\n"
	for content, want := range map[string]string{
		"\nrepeets: 2":                              `:2: unknown key "repeets"; did you mean "repeats"?`,
		"models: [a]":                               `:1: unknown key "models"; did you mean "candidates"?`,
		"temperature: 0":                            `it belongs to an item of "candidates"`,
		"repeats: 2.5":                              `:1: repeats must be a whole number`,
		"limits:\n\tseconds: 1":                     `indent with spaces, not tabs`,
		"depth: 0":                                  `:1: depth must be a whole number from 1 to 5`,
		"depth: 6":                                  `:1: depth must be a whole number from 1 to 5`,
		"candidates: [caf\xe9]":                     `:1: the text here is not UTF-8`,
		"repeats: 0":                                `:1: repeats must be a whole number of 1 or more`,
		"repeats: 1\nrepeats: 2":                    `:2: not valid YAML`,
		"repeats: 1\n---\nrepeats: 2":               `:3: a second YAML document`,
		"candidates:\n  a: {model: m}":              `:2: candidates must be a list`,
		"candidates: [m, m]":                        `two candidates are called "m"`,
		"candidates: [{name: a}]":                   `needs a model or an agent`,
		"candidates: &a [{<<: *a}]":                 `:1:`,
		candidate + "    temprature: 1":             `:3: unknown key "temprature"; did you mean "temperature"?`,
		candidate + "    parameters: {seed: 1}":     `:3: unknown key "parameters"; write each parameter`,
		candidate + "    temperature: 0,7":          `:3: temperature must be a number`,
		candidate + "    prices: {input: 1}":        `need both input and output`,
		candidate + "    api_key: sk-hidden":        `:3: unknown key "api_key"; did you mean "api_key_env"?`,
		candidate + "    api_key_env: sk-hidden":    `must be the name of a variable`,
		candidate + "    headers: {A: \"sk-hidden}": `not valid YAML`,
	} {
		_, err := load(t, content)
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "sk-hidden") {
			t.Errorf("%q: got %v, want %s", content, err, want)
		}
	}
}

func TestCost(t *testing.T) {
	prices := Prices{Input: new(2.0), CachedInput: new(0.5), Output: new(8.0)}
	usage := prompts.Usage{Input: new(int64(1_000_000)), Cached: new(int64(500_000)), Output: new(int64(250_000))}
	if cost := prices.Cost(usage); cost == nil || *cost != 1+0.25+2 {
		t.Errorf("got %v", cost)
	}
	usage.CacheWrite = new(int64(250_000))
	asInput := *prices.Cost(usage)
	prices.CacheWrite = new(4.0)
	if cost := *prices.Cost(usage); asInput != 1+0.25+2 || cost != 0.5+0.25+1+2 {
		t.Errorf("with cache writes: %v at the price of input, and %v at their own", asInput, cost)
	}
	if prices.Cost(prompts.Usage{}) != nil || (Prices{}).Cost(usage) != nil {
		t.Error("an unknown cost was given a value")
	}
}

// placesFor puts a secret everywhere that one is met.
func placesFor(secret string) map[string]Candidate {
	header := func(name, value string) Candidate {
		return Candidate{Parameters: prompts.Parameters{Headers: map[string]string{name: value, "X-Team": "blue"}}}
	}
	return map[string]Candidate{
		"password":   {BaseURL: "http://me:" + secret + "@localhost/v1"},
		"query":      {BaseURL: "http://localhost/v1?api-version=2024-10-21&k=" + secret},
		"bare query": {BaseURL: "http://localhost/v1?" + secret},
		"bearer":     header("Authorization", "Bearer "+secret),
		"odd header": header("X-Gateway", secret),
		"body":       {Parameters: prompts.Parameters{Body: map[string]any{"litellm": map[string]any{"api_key": secret}}}},
		"flag":       {Agent: "agent --api-key " + secret + ` "${HOME}"`},
		"assignment": {Agent: "MY_TOKEN='" + secret + "' agent"},
		"env":        {Agent: "agent", Env: []string{"PATH", "MY_KEY=" + secret}},
	}
}

func TestSealKeepsTheVariablesName(t *testing.T) {
	const secret = "f00d-1234-cafe"
	t.Setenv("GATEWAY", secret)
	for name, candidate := range placesFor(secret) {
		sealed := candidate.Seal()
		stored, _ := json.Marshal(sealed)
		if strings.Contains(string(stored), secret) || sealed.Withheld() != "" {
			t.Errorf("%s: stored as %s", name, stored)
		}
		if expanded, err := sealed.Expand(); err != nil || !reflect.DeepEqual(expanded, candidate) {
			t.Errorf("%s: came back as %+v, %v", name, expanded, err)
		}
	}
}

func TestSealWithholdsWhatNoVariableHolds(t *testing.T) {
	const secret = "f00d-1234-cafe"
	for name, candidate := range placesFor(secret) {
		sealed := candidate.Seal()
		stored, _ := json.Marshal(sealed)
		if strings.Contains(string(stored), secret) || sealed.Withheld() == "" {
			t.Errorf("%s: stored as %s", name, stored)
		}
		if restored := sealed.Restore(candidate); !reflect.DeepEqual(restored, candidate) {
			t.Errorf("%s: came back as %+v", name, restored)
		}
	}
}

func TestRestoreRefusesAnEditedText(t *testing.T) {
	sealed := Candidate{Agent: "agent --token f00d-1234-cafe"}.Seal()
	if sealed.Restore(Candidate{Agent: "other --token f00d-1234-cafe"}).Withheld() != "--agent" {
		t.Error("another command was taken for the planned one")
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(example))
	f.Fuzz(func(t *testing.T, data []byte) {
		config, err := parse("killpoint.yaml", data)
		if err != nil {
			return
		}
		for _, candidate := range config.Candidates {
			if _, err := json.Marshal(candidate.Seal()); err != nil {
				t.Errorf("an accepted candidate cannot be stored: %v", err)
			}
		}
	})
}
