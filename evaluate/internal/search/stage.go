package search

import "bytes"

// Stage is a mishap that belongs to a phase's plain run, and so does not count towards the depth. It lets the
// program's own code set the scene, such as a lock whose holder is dead or stands still.
type Stage struct {
	// Kind is Kill, PowerCut or LongHold. The first two restart no process, and the power cut loses nothing.
	Kind Kind
	// Before is a file in the data folder. The mishap comes once, before the first operation that would alter its bytes.
	Before string
}

// dueStage returns the phase's stage if it comes at this call.
func (w *World) dueStage(m move) *Stage {
	stage, it := w.Scenario.Phases[w.Phase].Stage, w.itemAt(m)
	if stage == nil || w.staged || it.request.op == nil || (stage.Kind == LongHold && it.heldAt != 0) {
		return nil
	}
	// An operation that breaks a limit leaves the disk as it was, and is reported when it takes effect.
	next, _, _ := w.Disk.Apply(m.process, it.request.op, w.Now)
	before, _ := w.Disk.File(stage.Before)
	if after, _ := next.File(stage.Before); bytes.Equal(before, after) {
		return nil
	}
	return stage
}

func (p *player) playStage(kind Kind, m move) {
	p.staged = true
	step := Step{Lane: programLane, Action: "killed", Detail: "before " + p.callAt(m), Departure: string(kind), Killed: true}
	switch kind {
	case LongHold:
		p.hold(m, LongHold)
	case PowerCut:
		step.Action = "power cut"
		p.log(-1, step)
		for process := range p.Processes {
			p.remove(process)
		}
		states, _ := p.Disk.PowerCut(1)
		p.reboot(states[0].Disk)
	default:
		p.log(m.process, step)
		p.remove(m.process)
	}
	p.noteProgress()
}
