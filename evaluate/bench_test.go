package evaluate

import (
	"testing"

	"killpoint/packets"
	"killpoint/sandbox"
)

func BenchmarkGradeReference(b *testing.B) {
	for _, id := range packets.Builtin() {
		for _, kind := range []string{sandbox.Native, sandbox.Docker} {
			b.Run(id+"/"+kind, func(b *testing.B) {
				p := loadPacket(b, id)
				grader, reference := newTestGrader(b, p, kind, Options{}), sampleOf(b, p, "reference")
				for b.Loop() {
					if v := grader.Grade(b.Context(), reference); v.Outcome != Pass {
						b.Fatal(explain(v))
					}
				}
			})
		}
	}
}
