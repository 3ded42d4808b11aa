package search

import "testing"

func TestAKilledProcessCanStayDead(t *testing.T) {
	written := judge{atEnd: func(v view) string { return unless(v.get("a") == 1) }}
	for _, staysDead := range []bool{false, true} {
		scenario := scenarioOf(1, allowed{AnyCall: {Kill}})
		scenario.StaysDead = staysDead
		if h := firstBreach(mustSearch(t, scenario, written, func(p *toy) { p.put("a", 1) }, Options{Depth: 1})); (h != nil) != staysDead {
			t.Errorf("stays dead %t: got %+v", staysDead, h)
		}
	}
}

func TestAPhaseCanOvertakeALateCall(t *testing.T) {
	writeID := func(p *toy) { p.put("last", p.id()) }
	auditIsLast := judge{atEnd: func(v view) string { return unless(v.get("last") == 3) }}
	for _, overtakes := range []bool{false, true} {
		scenario := scenarioOf(2, allowed{"db.put": {LandsLate}})
		scenario.Phases[0].Spared = []string{"A"}
		scenario.Phases = append(scenario.Phases, Phase{Processes: []string{"audit"}, Calm: true, Overtakes: overtakes})
		h := firstBreach(mustSearch(t, scenario, auditIsLast, writeID, Options{Depth: 1}))
		if (h != nil) != overtakes {
			t.Fatalf("overtakes %t: got %+v", overtakes, h)
		}
		if h == nil {
			continue
		}
		if played, _, err := Play(&scenario, h.Schedule, auditIsLast, program(writeID)); err != nil || !h.Agrees(played) {
			t.Errorf("played again, it gives %+v, %v", played, err)
		}
	}
}
