starter: {outcome: fail, must_fail: [counts-once]}
reference: {outcome: pass}
