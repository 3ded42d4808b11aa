package evaluate

import (
	"context"
	"fmt"
	"path"
	"strings"

	"killpoint/evaluate/internal/probe"
	"killpoint/packets"
	"killpoint/sandbox"
)

func isPython(file string) bool { return path.Ext(file) == ".py" }

func languageOf(p *packets.Packet) *probe.Language {
	if isPython(p.Main) {
		return probe.Python
	}
	return probe.Node
}

func (g *Grader) recordVersion(v *Verdict, version string) {
	if g.language == probe.Python {
		v.PythonVersion = version
	} else {
		v.NodeVersion = version
	}
}

// pythonCaveat is for a Python that is older than the prompt allows.
func pythonCaveat(oldest, found string) []string {
	if probe.AtLeast(found, oldest) {
		return nil
	}
	return versionCaveat("Python", oldest+" or later", found)
}

// versionCaveat names both versions if a language's is not the one that the prompt states.
// Only as many parts count as are stated: "20" admits "v20.20.2".
func versionCaveat(language, stated, found string) []string {
	found = strings.TrimPrefix(found, "v")
	if stated == "" || found == "" || strings.HasPrefix(found+".", stated+".") {
		return nil
	}
	return []string{fmt.Sprintf("this verdict was reached on %s %s, but the prompt says %[1]s %[3]s", language, found, stated)}
}

// findVersion asks the image of a packet with no referee for its version of the language. It may have none.
func (g *Grader) findVersion(ctx context.Context) error {
	ask := "node --version"
	if g.language == probe.Python {
		ask = "python3 --version"
	}
	ran, err := g.image.Run(ctx, sandbox.Job{Command: []string{"sh", "-c", ask}, Limits: g.sandboxLimits()})
	if err != nil {
		return fmt.Errorf("the %s sandbox cannot run %s: %w", g.box.Kind(), g.packet.ID, err)
	}
	g.version = strings.TrimPrefix(lastLine(string(ran.Stdout)), "Python ")
	return nil
}
