package search

import (
	"bytes"

	"killpoint/evaluate/internal/disk"
)

// Stage is a mishap that belongs to a phase's plain run, and so does not count towards the depth. It lets the
// program's own code set the scene, such as a lock whose holder is dead or stands still.
type Stage struct {
	// Kind is Kill, Hold or LongHold. The process is not restarted after the kill.
	Kind Kind
	// Before is a file in the data folder. The mishap comes once, before the first operation that would alter its bytes.
	// If it is empty, that is the first to remove or alter anything which was there when the phase began.
	Before string
}

// dueStage returns the phase's stage if it comes at this call.
func (w *World) dueStage(m move) *Stage {
	stage, it := w.Scenario.Phases[w.Phase].Stage, w.itemAt(m)
	if w.stageFrom == nil || it.request.op == nil || (it.heldAt != 0 && stage.Kind != Kill) {
		return nil
	}
	// An operation that breaks a limit leaves the disk as it was, and is reported when it takes effect.
	next, result, _ := w.Disk.Apply(m.process, it.request.op, w.Now)
	if result.Changed && stage.isDisturbed(w.stageFrom, next) {
		return stage
	}
	return nil
}

func (s *Stage) isDisturbed(was, is *disk.Disk) bool {
	if s.Before == "" {
		return !is.Keeps(was)
	}
	before, _ := was.File(s.Before)
	after, _ := is.File(s.Before)
	return !bytes.Equal(before, after)
}

func (p *player) playStage(kind Kind, m move) {
	if p.stageFrom = nil; kind == Kill {
		p.log(m.process, Step{Lane: programLane, Action: "killed", Detail: "before " + p.callAt(m), Departure: string(Kill), Killed: true})
		p.remove(m.process)
	} else {
		p.hold(m, kind)
	}
	p.noteProgress()
}
