package prompts

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"killpoint/internal/secret"
)

var variableName = regexp.MustCompile(`^[A-Za-z_]\w*$`)

func resolveEnv(named []string) ([]string, error) {
	var env []string
	for _, entry := range named {
		name, value, given := strings.Cut(entry, "=")
		if !variableName.MatchString(name) {
			// It is not quoted, since it may be a key pasted in place of its variable's name.
			return nil, errors.New("a variable for the agent must be given as NAME or NAME=VALUE")
		}
		if !given {
			if value, given = os.LookupEnv(name); !given {
				return nil, fmt.Errorf("the variable %s is named for the agent, but is not set", name)
			}
		}
		env = append(env, name+"="+value)
	}
	return env, nil
}

// agentSecrets gathers the values that look like secrets, wherever the agent can see them.
func agentSecrets(config AgentConfig, env []string) []string {
	secrets := slices.Clone(config.Secrets)
	visible := slices.Concat(os.Environ(), env)
	for _, variable := range visible {
		if name, value, _ := strings.Cut(variable, "="); secret.IsSecretName(name) {
			secrets = append(secrets, value)
		}
	}
	for _, text := range append(visible, config.Command) {
		secrets = append(secrets, secret.Find(text)...)
	}
	// A user who passes a variable by its name alone probably does so to keep its value secret.
	for _, name := range config.Env {
		if value := os.Getenv(name); secret.LooksGenerated(value) {
			secrets = append(secrets, value)
		}
	}
	return secrets
}

// hostEnv is the user's environment without the variables that would lead an agent to the user's
// results, or its git to the user's own repository. Git sets those when it runs a hook.
func hostEnv(extra []string) []string {
	dropped := []string{
		"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_COMMON_DIR", "GIT_PREFIX",
		"KILLPOINT_STORE", "OLDPWD",
	}
	inherited := slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.Contains(dropped, name)
	})
	return append(inherited, extra...)
}
