package evaluate

import (
	"context"
	"fmt"
	"strings"

	"killpoint/sandbox"
)

// versionCaveat names both versions if a language's is not the one that the prompt states.
// Only as many parts count as are stated: "20" admits "v20.20.2".
func versionCaveat(language, stated, found string) []string {
	found = strings.TrimPrefix(found, "v")
	if stated == "" || found == "" || strings.HasPrefix(found+".", stated+".") {
		return nil
	}
	return []string{fmt.Sprintf("this verdict was reached on %s %s, but the prompt says %[1]s %[3]s", language, found, stated)}
}

// findNode asks the image of a packet with no referee for its version of Node. It may have none.
func (g *Grader) findNode(ctx context.Context) error {
	ran, err := g.image.Run(ctx, sandbox.Job{Command: []string{"sh", "-c", "node --version"}, Limits: g.sandboxLimits()})
	if err != nil {
		return fmt.Errorf("the %s sandbox cannot run %s: %w", g.box.Kind(), g.packet.ID, err)
	}
	g.nodeVersion = lastLine(string(ran.Stdout))
	return nil
}
